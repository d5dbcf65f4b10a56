package web

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

// A signIn is the operator's one sign-in to a mail account, which goes on while they are at the provider's page.
type signIn struct {
	sync.Mutex
	accountView
	cancel func()
	tries  int // so that one which was replaced says nothing
}

type accountView struct {
	User, Address, Code string // while one is waiting
	Problem, Back       string
}

func (accountView) Providers() []source.Provider { return source.Providers }

// Recipe leaves off the last step, which is about a flag.
func (accountView) Recipe(p source.Provider) string {
	recipe, _, _ := strings.Cut(p.Recipe, ", and give ")
	return recipe
}

func (s *signIn) view(back string) accountView {
	s.Lock()
	defer s.Unlock()
	v := s.accountView
	v.Back = back
	return v
}

func (s *server) addAccount(ctx context.Context, form url.Values) (string, error) {
	typed := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	kind, _ := source.KindFor(typed("address")) // Settle says what is wrong with it
	provider, known := source.ProviderNamed(cmp.Or(source.Kind(typed("provider")), kind))
	spec := source.Spec{Kind: source.IMAP, Location: typed("server"), User: typed("address")}
	var err error
	if known {
		spec, err = provider.Spec(source.Spec{Location: typed("address")}, typed("server"))
	} else if spec.Location == "" {
		err = fault.Invalid("it is not known who runs that address", "choose from the list, or give its IMAP server")
	}
	if spec.Password = credential.NewRef(); err == nil {
		_, err = source.Settle(spec)
	}
	switch {
	case err != nil:
		return "", err
	case typed("client_id") != "":
		attempt := credential.SignIn{Client: provider.Client(typed("client_id"), ""), Secret: typed("client_secret"), User: spec.User}
		if issuer := typed("issuer"); issuer != "" {
			scope := cmp.Or(attempt.Scope, "offline_access")
			if attempt.Client, err = credential.Discover(ctx, issuer); err != nil {
				return "", err
			}
			attempt.ID, attempt.Scope = typed("client_id"), scope
		} else if attempt.TokenURL == "" {
			return "", fault.Invalid("it is not known where this mailbox signs in", "give its sign-in server, or use a password")
		}
		return "Now follow the link to sign in.", s.signIn.start(context.WithoutCancel(ctx), mine(ctx), attempt, spec)
	case known && provider.AppPassword == "":
		return "", fault.Invalid(provider.Label+" takes no password", "give the ID of a client of your own")
	case form.Get("password") == "":
		return "", fault.Invalid("the password is blank", "type an app password, or give a client to sign in with")
	case spec.Password.Store(form.Get("password")) != nil:
		return "", errNoKeyring
	}
	added, err := mine(ctx).AddSourceKeepingOptions(ctx, spec)
	if err != nil {
		_ = spec.Password.Discard() // the refusal matters more
		return "", err
	}
	return addedNotice(added[0]), nil
}

var errNoKeyring = fault.Invalid("this computer’s keyring is missing or locked", "unlock it, and try again")

// start returns once there is an address to send the person to, or the sign-in has failed.
func (s *signIn) start(ctx context.Context, a *app.App, attempt credential.SignIn, spec source.Spec) error {
	ctx, cancel := context.WithCancel(ctx)
	s.Lock()
	if s.cancel != nil {
		s.cancel()
	}
	s.tries++
	s.cancel, s.accountView = cancel, accountView{}
	try := s.tries
	s.Unlock()
	show := func(v accountView) {
		s.Lock()
		defer s.Unlock()
		if s.tries == try {
			s.accountView = v
		}
	}
	began := make(chan error, 2)
	attempt.Send = func(address, code string) {
		show(accountView{User: spec.User, Address: address, Code: code})
		began <- nil
	}
	go func() {
		defer cancel()
		spec.Client, spec.OAuth = attempt.Client, true
		err := attempt.Run(ctx, spec.Password)
		if err == nil {
			_, err = a.AddSourceKeepingOptions(ctx, spec)
		}
		if show(accountView{}); err != nil {
			_ = spec.Password.Discard() // the failure matters more
			show(accountView{Problem: err.Error()})
		}
		began <- err
	}()
	return <-began
}
