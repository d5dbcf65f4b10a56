// Package gate is the HTTP front endpoint. It checks Host, Origin, and the token
// or a browser's login, before any handler sees a request.
package gate

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// HealthPath is the one path that needs no token.
const HealthPath = "/healthz"

// MindHeader lets a client say which Mind it means. Only the token chooses one, so this can only refuse.
const MindHeader = "Mindful-Mind"

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const challenge = `Bearer realm="mindful-harness"`

// A guard lets through to next only the requests that may be answered.
type guard struct {
	keys
	hosts        []string
	rates        rates
	strangers    rates
	tokenLookups tokenLookups
	logins       *logins
	forms        *http.CrossOriginProtection
	log          *slog.Logger
	next         http.Handler
}

func newGuard(o Options, k keys, links LinkKey, next http.Handler, log *slog.Logger) *guard {
	g := &guard{
		keys: k, hosts: o.Hosts, rates: newRates(o.Rate), tokenLookups: newTokenLookups(),
		logins: &logins{links: links, used: map[string]bool{}}, forms: http.NewCrossOriginProtection(), log: log, next: next,
	}
	if o.Rate > 0 {
		g.strangers = newRates(strangersRate)
	}
	return g
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	harden(w.Header())
	switch {
	case r.URL.EscapedPath() == HealthPath: // by any name, since a load balancer has its own
		g.next.ServeHTTP(w, r)
	case !knownHost(r.Host, g.hosts):
		Refuse(w, http.StatusForbidden, "this server does not go by that name", "use the address that `serve` printed, or give `serve` the name with --host")
	case !sameOrigin(r) || g.forms.Check(r) != nil:
		Refuse(w, http.StatusForbidden, "the request came from another site", "use the address that `serve` printed")
	case r.URL.Path == loginPath:
		g.logIn(w, r)
	case r.URL.Path == logoutPath && r.Method == http.MethodPost:
		setCookie(w, r, "", -time.Second)
	default:
		g.admit(w, r)
	}
}

func (g *guard) identify(r *http.Request) (c caller, err error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		c, err = g.bearer(r.Context(), token)
	}
	if c.app == nil && err == nil && !forPrograms(r.URL.Path) {
		return g.browser(r)
	}
	return c, err
}

func (g *guard) admit(w http.ResponseWriter, r *http.Request) {
	c, err := g.identify(r)
	switch meant := strings.TrimSpace(r.Header.Get(MindHeader)); {
	case err != nil:
		g.unavailable(w, r, err)
	case c.app == nil:
		g.refuseStranger(w, r, "")
	case meant != "" && !strings.EqualFold(meant, c.app.MindName()):
		turnAway(w, r, http.StatusForbidden, fmt.Sprintf("the token is for the Mind %q, not %.80q", c.app.MindName(), meant), "use a token that was made for that Mind")
	case c.app.Caller().Role == app.Agent && !forPrograms(r.URL.Path):
		turnAway(w, r, http.StatusForbidden, "an agent's token opens no pages", "use /api/v1 or /mcp")
	case g.withinRate(w, r, c.app):
		c.serve(g.next, w, r)
	}
}

// withinRate answers the request if it returns false. Styles and scripts are not counted, so a page is one request.
func (g *guard) withinRate(w http.ResponseWriter, r *http.Request, a *app.App) bool {
	if a.Caller().IsOperator() || strings.HasPrefix(r.URL.EscapedPath(), "/static/") {
		return true
	}
	wait := g.rates.spend(a.MindName()+" "+a.Caller().Token, time.Now())
	if wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(wait))
		turnAway(w, r, http.StatusTooManyRequests, fmt.Sprintf("the token has sent more than %d requests a minute", g.rates.perMinute),
			fmt.Sprintf("wait %d s, and send it again", wait))
	}
	return wait == 0
}

// unavailable keeps the reason for the log, since the sender is not known and it may name the database.
func (g *guard) unavailable(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		g.log.Warn("a token could not be checked", "error", err)
	}
	w.Header().Set("Retry-After", "5")
	turnAway(w, r, http.StatusServiceUnavailable, "the server's database does not answer, so the token cannot be checked", "try again in a moment")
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
func knownHost(header string, names []string) bool {
	host := (&url.URL{Host: header}).Hostname()
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	return host != "" && (strings.EqualFold(host, "localhost") || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(host, name) }))
}

func sameOrigin(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return false
		}
	}
	return true
}

// Options say how a endpoint is reached.
type Options struct {
	Hosts             []string // the names that it goes by, besides localhost and the one it listens on
	CertFile, KeyFile string   // PEM; both or neither
	Rate              int      // requests a minute for each stored token, or 0 for no limit on anyone
}

// settled leaves of each host only its name, since people paste whole addresses.
func (o Options) settled() (Options, error) {
	if o.Rate < 0 {
		return o, fault.Invalid("--rate is below zero", "give the requests a minute, or 0 for no limit")
	}
	given := o.Hosts
	o.Hosts = nil
	for _, text := range given {
		address := strings.TrimSpace(text)
		if !strings.Contains(address, "//") {
			address = "//" + address
		}
		u, err := url.Parse(address)
		if err != nil || u.Hostname() == "" || strings.ContainsAny(u.Host, "*,") || strings.Trim(u.Path, "/") != "" {
			return o, fault.Invalid(fmt.Sprintf("%.80q is not a host's name", text), "write it like --host mind.example.org, once for each name")
		}
		o.Hosts = append(o.Hosts, u.Hostname())
	}
	return o, nil
}

func (o Options) loadTLS() (*tls.Config, error) {
	if o.CertFile == "" && o.KeyFile == "" {
		return nil, nil
	}
	if o.CertFile == "" || o.KeyFile == "" {
		return nil, fault.Invalid("TLS needs a certificate and its key", "give both --tls-cert and --tls-key")
	}
	pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return nil, fault.Failed("the certificate cannot be loaded: "+err.Error(), "give --tls-cert the chain and --tls-key its key, both as PEM")
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// ProblemType is the media type of a Problem.
const ProblemType = "application/problem+json"

// A Problem is a refusal or failure in the form of RFC 9457.
type Problem struct {
	Status  int      `json:"status"`
	Title   string   `json:"title"`
	Detail  string   `json:"detail"`
	Cause   string   `json:"cause"`
	Remedy  string   `json:"remedy"`
	Missing []string `json:"missing,omitempty"` // the fields that would mend a broken lock
}

// Refuse answers with a Problem.
func Refuse(w http.ResponseWriter, status int, cause, remedy string, missing ...string) {
	w.Header().Set("Content-Type", ProblemType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Problem{status, http.StatusText(status), cause + "; " + remedy, cause, remedy, missing}) // the caller may have gone
}
