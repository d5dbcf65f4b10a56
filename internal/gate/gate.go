// Package gate is the HTTP front door. It checks Host, Origin and the token
// before any handler sees a request.
package gate

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// HealthPath is the one path that needs no token.
const HealthPath = "/healthz"

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard lets through to next only the requests that may be answered.
func guard(name string, token Token, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		harden(w.Header())
		switch {
		case !knownHost(r.Host, name):
			refuse(w, http.StatusForbidden, "this server does not go by that name; use the address that `serve` printed")
		case !sameOrigin(r):
			refuse(w, http.StatusForbidden, "the request came from another site; use the address that `serve` printed")
		case r.URL.EscapedPath() != HealthPath && !token.opens(r):
			w.Header().Set("WWW-Authenticate", `Bearer realm="mindful-harness"`)
			refuse(w, http.StatusUnauthorized, "the token is missing or wrong; send it as Authorization: Bearer TOKEN")
		default:
			next.ServeHTTP(w, r)
		}
	})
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

// refuse answers in the form of RFC 9457.
func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"status": status, "title": http.StatusText(status), "detail": detail}) // the caller may have gone
}
