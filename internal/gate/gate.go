// Package gate is the HTTP front door. It checks Host, Origin, and the token
// or a browser's login, before any handler sees a request.
package gate

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// HealthPath is the one path that needs no token.
const HealthPath = "/healthz"

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const challenge = `Bearer realm="mindful-harness"`

// guard lets through to next only the requests that may be answered.
func guard(name string, token Token, links LinkKey, next http.Handler) http.Handler {
	const remedy = "use the address that `serve` printed"
	browsers, forms := &logins{token: token, links: links, used: map[string]bool{}}, http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		harden(w.Header())
		switch {
		case !knownHost(r.Host, name):
			Refuse(w, http.StatusForbidden, "this server does not go by that name", remedy)
		case !sameOrigin(r) || forms.Check(r) != nil:
			Refuse(w, http.StatusForbidden, "the request came from another site", remedy)
		case r.URL.Path == loginPath:
			browsers.ServeHTTP(w, r)
		case r.URL.EscapedPath() == HealthPath || token.opens(r):
			next.ServeHTTP(w, r)
		case forPrograms(r.URL.Path):
			w.Header().Set("WWW-Authenticate", challenge)
			Refuse(w, http.StatusUnauthorized, "the token is missing or wrong", "send it as Authorization: Bearer TOKEN")
		case browsers.knows(r):
			next.ServeHTTP(w, r)
		default:
			askForLogin(w, "")
		}
	})
}

// forPrograms reports whether a path is closed to a browser's cookie. The path
// is not cleaned, since the router does not take an escaped ".." for a step up.
func forPrograms(path string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(path, "/"), "/")
	return first == "api" || first == "mcp" || first == "metrics"
}

func harden(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin") // no-referrer would make our own forms send "Origin: null"
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// knownHost admits any numeric address, since DNS rebinding needs a name, and
// any port, so that a tunnel works.
func knownHost(header, name string) bool {
	host := (&url.URL{Host: header}).Hostname()
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	return host != "" && (strings.EqualFold(host, "localhost") || strings.EqualFold(host, name))
}

func sameOrigin(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return false
		}
	}
	return true
}
