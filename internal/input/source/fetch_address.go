package source

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

var addressScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?i:feed:)?[A-Za-z][A-Za-z0-9+.-]+://`) })

func isAddress(location string) bool { return addressScheme().MatchString(location) }

// webAddress puts an address as it was typed in the form that is fetched.
func webAddress(typed string) (*url.URL, error) {
	typed = strings.TrimSpace(typed)
	if strings.HasPrefix(typed, "feed:http") {
		typed = typed[len("feed:"):]
	}
	u, err := url.Parse(typed)
	if err != nil { // whose words would repeat the address
		return nil, fault.Invalid("the address cannot be read", "copy it again, with no password in it")
	}
	switch u.Scheme {
	case "webcal", "webcals", "feed":
		if u.Scheme != "webcals" && netaddr.Loopback(u.Hostname()) {
			u.Scheme = "http"
		} else {
			u.Scheme = "https"
		}
	}
	switch {
	case u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, fault.Invalid("only http, https and webcal addresses are fetched", "give one such as https://example.org/feed.xml")
	case u.User != nil:
		return nil, fault.Invalid("the address has a user or password in it, which would be stored", "take it out, and use --user with --password-env or --password-command")
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), ""
	return u, nil
}

// settleFetched settles a feed or a calendar, at an address or in a file.
func settleFetched(s Spec) (Spec, error) {
	if !isAddress(s.Location) {
		settled, err := settlePath(s)
		if fault.CodeOf(err) == fault.CodeNotFound {
			return s, fault.NotFound("there is no such file", "check the path, or start an address with https://")
		}
		if err == nil {
			err = checkPlainFile(settled.Location)
		}
		return settled, err
	}
	u, err := webAddress(s.Location)
	if err != nil {
		return s, err
	}
	switch hasPassword := s.Password != (credential.Ref{}); {
	case hasPassword && !keepsSecrets(u):
		return s, errPlainPassword
	case hasPassword && s.User == "" && !s.OAuth:
		return s, fault.Invalid("a password needs an account", "add --user, or --oauth if it is a bearer token")
	case !hasPassword && (s.User != "" || s.OAuth):
		return s, fault.Invalid("this source needs a password", "add --password-env VARIABLE or --password-command COMMAND")
	}
	s.Location, s.Name = u.String(), cmp.Or(s.Name, strings.TrimPrefix(u.Hostname(), "www."))
	_, err = fetchTLS(s.CAFile)
	return s, err
}

var errPlainPassword = fault.Invalid("a password is never sent over plain http", "use the https address")

func keepsSecrets(u *url.URL) bool { return u.Scheme == "https" || netaddr.Loopback(u.Hostname()) }

func sameServer(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// sameService also allows another https server of one owner, as iCloud keeps each account's calendars on a host of its own.
func sameService(a, b *url.URL) bool {
	owner := func(u *url.URL) string {
		domain, _ := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(u.Hostname())) // empty if there is none
		if u.Scheme != "https" || net.ParseIP(u.Hostname()) != nil {
			return ""
		}
		return domain
	}
	return sameServer(a, b) || owner(a) != "" && owner(a) == owner(b)
}

var (
	// plainSegment matches up to four short words or numbers, which a random token seldom is.
	plainSegment = sync.OnceValue(func() *regexp.Regexp {
		const word = `([A-Z]?[a-z]{1,12}\d?|[A-Z]{1,5}|\d{1,4})`
		return regexp.MustCompile(`^[.@~]?(` + word + `([-_.]` + word + `){0,3})?$`)
	})
	secretSegment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)private|secret|token|key`) })
)

// Shown returns a location without the parts that may be secret, for logs and messages.
func Shown(location string) string {
	if !isAddress(location) {
		return location
	}
	u, err := url.Parse(strings.TrimSpace(location))
	if err != nil {
		return addressScheme().FindString(location) + "…"
	}
	segments, secret := strings.Split(u.EscapedPath(), "/"), false
	for i, segment := range segments {
		if secret = secret || secretSegment().MatchString(segment); secret || !plainSegment().MatchString(segment) {
			segments[i] = "…"
		}
	}
	shown := u.Scheme + "://" + u.Host + strings.Join(segments, "/")
	if u.RawQuery != "" {
		shown += "?…"
	}
	return shown
}
