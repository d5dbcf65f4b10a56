package source

import (
	"cmp"
	"fmt"
	"net/mail"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// RecentDays is how far back a new mailbox is read, unless its owner says.
const RecentDays = 90

// A Provider is a mail service whose settings are known.
type Provider struct {
	Name, Label string
	host        string
	mailboxes   []string
	// AppPassword says where to make one. It is empty if the service takes none.
	AppPassword string
	// Recipe says how to register an OAuth client. It is empty if the service lets nobody do that.
	Recipe string
	client credential.Client
}

// Providers lists them.
var Providers = []Provider{
	{
		Name: "gmail", Label: "Gmail", host: "imap.gmail.com", mailboxes: []string{allMail},
		AppPassword: "https://myaccount.google.com/apppasswords, with 2-Step Verification on",
		Recipe: "at https://console.cloud.google.com/auth, make a project, publish its consent screen, " +
			"create a client of the type Desktop app, and give the JSON that it offers to --client-file",
		client: credential.Client{Scope: "https://mail.google.com/", AuthURL: "https://accounts.google.com/o/oauth2/v2/auth", TokenURL: "https://oauth2.googleapis.com/token"},
	},
	{
		Name: "outlook", Label: "Outlook or Microsoft 365", host: "outlook.office365.com", mailboxes: []string{inbox, archive},
		Recipe: "at https://entra.microsoft.com, under App registrations, register one for any account, with the desktop " +
			"redirect http://localhost and public client flows allowed, and give its Application ID to --client-id",
		client: credential.Client{
			Scope:   "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
			AuthURL: microsoft + "authorize", TokenURL: microsoft + "token", DeviceURL: microsoft + "devicecode",
		},
	},
	{Name: "fastmail", Label: "Fastmail", host: "imap.fastmail.com", mailboxes: []string{inbox, archive}, AppPassword: "Settings, Privacy & Security, with access to mail"},
	{Name: "icloud", Label: "iCloud", host: "imap.mail.me.com", mailboxes: []string{inbox, archive}, AppPassword: "https://account.apple.com, under App-Specific Passwords"},
}

const microsoft = "https://login.microsoftonline.com/common/oauth2/v2.0/"

// ProviderNamed returns the provider that is typed in place of a kind.
func ProviderNamed(kind Kind) (Provider, bool) {
	i := slices.IndexFunc(Providers, func(p Provider) bool { return p.Name == string(kind) })
	if i < 0 {
		return Provider{}, false
	}
	return Providers[i], true
}

// Spec turns a Spec whose location is a mail address into an IMAP one. server, if given, takes the place of the provider's.
func (p Provider) Spec(typed Spec, server string) (Spec, error) {
	address, err := mail.ParseAddress(typed.Location)
	if err != nil {
		return typed, fault.Invalid(fmt.Sprintf("%s needs your mail address", p.Name), fmt.Sprintf("write it like `source add %s ana@example.org`", p.Name))
	}
	typed.Kind, typed.Location, typed.User, typed.UsualName = IMAP, cmp.Or(server, p.host), cmp.Or(typed.User, address.Address), p.Name
	if len(typed.Mailboxes) == 0 {
		typed.Mailboxes = p.mailboxes
	}
	return typed, nil
}

// Client returns where a client with an id signs in. A tenant is one organisation at Microsoft.
func (p Provider) Client(id, tenant string) credential.Client {
	c := p.client
	for _, address := range []*string{&c.AuthURL, &c.TokenURL, &c.DeviceURL} {
		*address = strings.Replace(*address, "/common/", "/"+url.PathEscape(cmp.Or(tenant, "common"))+"/", 1)
	}
	c.ID = id
	return c
}

// Recent returns the Spec of a mailbox that is read only from some weeks back.
func (s Spec) Recent(now time.Time) Spec {
	if s.Kind == IMAP && s.Since.IsZero() && !s.AllMail {
		s.ReceivedSince = now.AddDate(0, 0, -RecentDays)
	}
	return s
}

// Resumes reports whether a cursor that was made under an earlier Spec has passed over nothing that s would read.
func (s Spec) Resumes(earlier Spec) bool {
	return s.Kind == earlier.Kind && s.Location == earlier.Location && s.User == earlier.User && s.Select == earlier.Select &&
		!s.Since.Before(earlier.Since) && (earlier.ReceivedSince.IsZero() || !s.earliest().Before(earlier.ReceivedSince)) &&
		(earlier.WithJunk || !s.WithJunk) && slices.Equal(s.Ignore, earlier.Ignore) && s.PublicOnly == earlier.PublicOnly
}

// earliest is the time of the oldest mail to ask a server for.
func (s Spec) earliest() time.Time { return cmp.Or(s.Since, s.ReceivedSince) }

// KindFor says what kind of source a path or a mail address is. It is IMAP for an address at an unknown provider.
func KindFor(typed string) (Kind, error) {
	settled, _ := settlePath(Spec{Location: typed}) // it may be an address
	path := cmp.Or(settled.Location, typed)
	info, err := os.Stat(path)
	_, domain, isMail := strings.Cut(strings.ToLower(typed), "@")
	switch name, _, _ := strings.Cut(domain, "."); {
	case err == nil && !info.IsDir():
		return Mbox, nil
	case err == nil && format.IsMaildir(path):
		return Maildir, nil
	case err == nil:
		return Folder, nil
	case !isMail || strings.ContainsAny(typed, `/\`):
		return "", pathFault(path, err)
	default:
		return cmp.Or(map[string]Kind{
			"gmail": "gmail", "googlemail": "gmail", "outlook": "outlook", "hotmail": "outlook", "live": "outlook",
			"fastmail": "fastmail", "icloud": "icloud", "me": "icloud", "mac": "icloud",
		}[name], IMAP), nil
	}
}
