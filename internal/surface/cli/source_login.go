package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pkg/browser"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

const clientSecretVariable = "MINDFUL_HARNESS_CLIENT_SECRET"

// A login is how `source add` was told to get into an account.
type login struct {
	provider source.Provider // empty unless one was named

	server, clientID, clientFile, tenant, issuer, scope, tokenFile string
	byDevice                                                       bool
}

func (l *login) addFlags(f *pflag.FlagSet) {
	f.StringVar(&l.server, "server", "", "an IMAP `address` in place of the provider's")
	f.StringVar(&l.clientID, "client-id", "", "sign in by OAuth, with the `id` of your own client")
	f.StringVar(&l.clientFile, "client-file", "", "the same, with the JSON `file` of a Google client")
	f.BoolVar(&l.byDevice, "device-code", false, "sign in on another device, by typing a code")
	f.StringVar(&l.tenant, "tenant", "", "the Microsoft `organisation` that the client belongs to, if only one")
	f.StringVar(&l.issuer, "oauth-server", "", "the `address` of another OpenID server to sign in at")
	f.StringVar(&l.scope, "oauth-scope", "", "the `scopes` to ask that server for")
	f.StringVar(&l.tokenFile, "token-file", "", "keep the sign-in in this `file`, where there is no keyring")
}

// getLogin gets what a source needs and has not been given, and keeps it. It reports whether it has kept anything.
func (c *cli) getLogin(ctx context.Context, spec *source.Spec, l login) (kept bool, err error) {
	byOAuth := l.clientID != "" || l.clientFile != ""
	switch {
	case !byOAuth && (l.byDevice || l.tenant+l.issuer+l.scope+l.tokenFile != ""):
		return false, fault.Invalid("signing in needs your own client", cmp.Or(l.provider.Recipe, "add --client-id"))
	case byOAuth && (spec.Kind != source.IMAP || spec.Password != credential.Ref{}):
		return false, fault.Invalid("only a mailbox signs in by OAuth, and it then takes no password", "leave out one or the other")
	case c.caller != nil || spec.Password != (credential.Ref{}) || spec.User == "" && spec.Kind != source.IMAP:
		return false, nil
	case !byOAuth && l.provider.Name != "" && l.provider.AppPassword == "":
		return false, fault.Invalid(l.provider.Label+" takes no password, so you sign in with a client of your own", l.provider.Recipe)
	}
	spec.Password = credential.NewRef()
	if _, err := source.Settle(*spec); err != nil {
		return false, err // before anything is typed
	}
	if byOAuth {
		err = c.signIn(ctx, spec, l)
	} else {
		err = c.askPassword(spec.Password, l.provider)
	}
	return err == nil, err
}

func (c *cli) askPassword(keep credential.Ref, p source.Provider) error {
	if !c.interactive() {
		remedy := "add --password-env VARIABLE or --password-command COMMAND, or run this on a terminal"
		if p.AppPassword != "" {
			return fault.Invalid(p.Label+" needs an app password, from "+p.AppPassword, remedy)
		}
		return fault.Invalid("this source needs a password", remedy)
	}
	if p.AppPassword != "" {
		fmt.Fprintf(c.stderr, "%s needs an app password, and not your usual one. Make it at %s.\n", p.Label, p.AppPassword)
	}
	password, err := c.askSecret("Password")
	if err != nil {
		return err
	}
	return keep.Store(password)
}

func (c *cli) askSecret(name string) (string, error) {
	fmt.Fprint(c.stderr, name+", to be kept in the OS keyring: ")
	fd, _ := terminal(c.stdin)
	typed, err := term.ReadPassword(fd)
	if fmt.Fprintln(c.stderr); err != nil {
		return "", context.Canceled
	}
	return string(typed), nil
}

func (c *cli) signIn(ctx context.Context, spec *source.Spec, l login) (err error) {
	s := credential.SignIn{User: spec.User, Secret: os.Getenv(clientSecretVariable), ByDevice: l.byDevice, Send: c.sendToSignIn}
	if l.clientFile != "" {
		data, err := os.ReadFile(l.clientFile)
		if err != nil {
			return fault.Invalid("--client-file cannot be read: "+err.Error(), "check the path")
		}
		if l.clientID, s.Secret, err = credential.ReadClientFile(data); err != nil {
			return err
		}
	}
	s.Client = l.provider.Client(l.clientID, l.tenant)
	if scope := cmp.Or(l.scope, s.Scope, "offline_access"); l.issuer != "" {
		if s.Client, err = credential.Discover(ctx, l.issuer); err != nil {
			return err
		}
		s.ID, s.Scope = l.clientID, scope
	} else if s.Scope = scope; s.TokenURL == "" {
		return fault.Invalid("it is not known where this mailbox signs in", "add --oauth-server, or use a password")
	}
	if l.tokenFile != "" {
		if spec.Password, err = tokenFile(l.tokenFile); err != nil {
			return err
		}
	}
	spec.Client, spec.OAuth = s.Client, true
	return s.Run(ctx, spec.Password)
}

func tokenFile(path string) (credential.Ref, error) {
	path, err := filepath.Abs(path)
	return credential.Ref{File: path}, err
}

func (c *cli) sendToSignIn(address, code string) {
	if code != "" {
		fmt.Fprintf(c.stderr, "On any device, open %s and type the code %s\n", address, code)
		return
	}
	fmt.Fprintf(c.stderr, "Sign in, in a browser on this machine:\n%s\n", address)
	if c.interactive() {
		go func() { _ = browser.OpenURL(address) }() // the address has been printed, and some openers wait for the browser to close
	}
}
