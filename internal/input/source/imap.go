package source

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

const inbox = "INBOX"

var imapPorts = map[string]string{"imaps": "993", "imap": "143"}

type imapReader struct {
	Spec
	around Surroundings
	dial   dialFunc
	// patience is how long a server may be silent when it owes an answer.
	patience time.Duration
	// renewal is how long an IDLE lasts. Ending one shows whether the server is still there.
	renewal time.Duration
}

func openIMAP(s Spec, around Surroundings) Reader {
	const patience = 30 * time.Second
	dialer := net.Dialer{Timeout: patience}
	return &imapReader{Spec: s, around: around, dial: dialer.DialContext, patience: patience, renewal: 4 * time.Minute}
}

func settleIMAP(s Spec) (Spec, error) {
	u, err := parseIMAP(s.Location)
	if err != nil {
		return s, err
	}
	named := u.User.Username()
	switch s.User = cmp.Or(strings.TrimSpace(s.User), named); {
	case s.User == "":
		return s, fault.Invalid("a mail server needs an account to log in as", "add --user, which is usually your mail address")
	case named != "" && named != s.User:
		return s, fault.Invalid("the address and --user name different accounts", "give only one")
	case s.Password == credential.Ref{}:
		return s, fault.Invalid("a mail server needs a password", "add --password-env VARIABLE or --password-command COMMAND")
	}
	if _, err := fetchTLS(s.CAFile); err != nil {
		return s, err
	}
	u.User, u.Path = nil, strings.TrimRight(u.Path, "/")
	s.Mailboxes = mailboxList(append([]string{strings.TrimPrefix(u.Path, "/")}, s.Mailboxes...))
	s.Location, s.Name = u.String(), cmp.Or(s.Name, u.Hostname())
	return s, nil
}

// parseIMAP never quotes the address in an error, since it may hold a password.
func parseIMAP(location string) (*url.URL, error) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(location), "://")
	if !found {
		scheme, rest = "imaps", scheme
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.Contains(rest[:at], ":") {
		return nil, fault.Invalid("the address holds a password, which would be stored",
			"take it out and use --password-env or --password-command, and clear it from your shell's history")
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || imapPorts[u.Scheme] == "" || u.Hostname() == "" || strings.ContainsAny(rest, "?#") {
		return nil, fault.Invalid("that is not the address of an IMAP server", "write it as imaps://imap.example.org, and name mailboxes with --mailbox")
	}
	if !found && u.Port() == imapPorts["imap"] {
		u.Scheme = "imap"
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), ":"+imapPorts[u.Scheme])
	return u, nil
}

func mailboxList(typed []string) (names []string) {
	for _, name := range typed {
		if strings.EqualFold(name, inbox) {
			name = inbox
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{inbox}
	}
	return names
}
