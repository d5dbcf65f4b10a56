package gate

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const (
	loginPath  = "/login"
	logoutPath = "/logout"
	linkLife   = 5 * time.Minute
	cookieLife = 90 * 24 * time.Hour
	mostForm   = 4 << 10
)

// A LinkKey signs login links. Each endpoint has a new one, so no link outlasts the record of its use.
type LinkKey string

// Link returns an address that logs one browser in at the endpoint with this URL, if it is used soon.
func (k LinkKey) Link(endpoint string) string {
	return endpoint + loginPath + "?ticket=" + issue([]byte(k), time.Now().Add(linkLife))
}

// issue returns a pass: its end, a random part, and a signature of both.
func issue(key []byte, until time.Time) string {
	return signed(key, fmt.Sprintf("%d.%s", until.Unix(), rand.Text()))
}

func signed(key []byte, text string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return text + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func valid(key []byte, pass string) bool {
	until, rest, _ := strings.Cut(pass, ".")
	random, _, _ := strings.Cut(rest, ".")
	end, err := strconv.ParseInt(until, 10, 64)
	return hmac.Equal([]byte(pass), []byte(signed(key, until+"."+random))) && err == nil && time.Now().Unix() < end
}

// logins remember which links have been used.
type logins struct {
	links LinkKey

	mu   sync.Mutex
	used map[string]bool
}

// cookieName holds the port, since a browser shares cookies between the ports of a host.
func cookieName(r *http.Request) string {
	return "mindful-harness-" + (&url.URL{Host: r.Host}).Port()
}

// OverTLS reports whether the browser used HTTPS, to this process or to a proxy.
// A sender who lies about it only makes their own cookies stricter.
func OverTLS(r *http.Request) bool {
	return r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") || strings.HasPrefix(r.Header.Get("Origin"), "https:")
}

// setCookie logs a browser in, or out, and sends it on.
func setCookie(w http.ResponseWriter, r *http.Request, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: OverTLS(r), SameSite: http.SameSiteLaxMode,
	})
	http.Redirect(w, r, OwnPath(r.URL.Query().Get("next")), http.StatusSeeOther)
}

// OwnPath returns an address if it is a path on this server, and otherwise the first page's.
func OwnPath(to string) string {
	if u, err := url.Parse(to); err != nil || !strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return to
}

// loginFormFor leads on to the page that was asked for.
func loginFormFor(r *http.Request) string {
	next := r.URL.Query().Get("next")
	if r.URL.Path != loginPath && r.Method == http.MethodGet {
		next = r.URL.RequestURI()
	}
	if next = OwnPath(next); next == "/" {
		return loginForm
	}
	return strings.Replace(loginForm, loginPath, loginPath+"?next="+url.QueryEscape(next), 1)
}

// ownersCookie is signed with the owner's token, so it outlasts a restart and ends when that changes.
func (k keys) ownersCookie() string { return issue(k.owner.digest[:], time.Now().Add(cookieLife)) }

func (l *logins) redeem(ticket string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.used, func(old string, _ bool) bool { return !valid([]byte(l.links), old) })
	if l.used[ticket] || !valid([]byte(l.links), ticket) {
		return false
	}
	l.used[ticket] = true
	return true
}

func (g *guard) logIn(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		g.logInByToken(w, r)
		return
	}
	ticket := r.URL.Query().Get("ticket")
	if r.Method == http.MethodGet && g.logins.redeem(ticket) {
		setCookie(w, r, g.ownersCookie(), cookieLife)
		return
	}
	switch c, err := g.browser(r); {
	case err != nil:
		g.unavailable(w, r, err)
	case c.app != nil:
		http.Redirect(w, r, OwnPath(r.URL.Query().Get("next")), http.StatusSeeOther)
	case ticket != "":
		g.refuseStranger(w, r, "That link has been used, or is too old.")
	default:
		g.refuseStranger(w, r, "")
	}
}

func (g *guard) logInByToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, mostForm)
	if _, long := errors.AsType[*http.MaxBytesError](r.ParseForm()); long {
		turnAway(w, r, http.StatusRequestEntityTooLarge, "that is far longer than a token", "go back, and paste the token alone")
		return
	}
	token := strings.TrimSpace(r.PostFormValue("token"))
	switch c, err := g.bearer(r.Context(), token); {
	case err != nil:
		g.unavailable(w, r, err)
	case c.app == nil:
		g.refuseStranger(w, r, "That is not the token, or it has been revoked.")
	case c.app.Caller().Role == app.Agent:
		g.refuseStranger(w, r, "That is an agent’s token, which opens no pages. Use one with the role reader, member or admin.")
	case c.app.Caller().IsOperator():
		setCookie(w, r, g.ownersCookie(), cookieLife)
	default:
		setCookie(w, r, app.CookieFor(token), cookieLife)
	}
}

const loginStyle = `:root{color-scheme:light dark}` +
	`body{font:1.05rem/1.55 system-ui,sans-serif;max-width:30rem;margin:16vh auto;padding:0 1.25rem;` +
	`background:light-dark(#faf8f4,#191816);color:light-dark(#24211d,#e9e5dd)}` +
	`h1{font:2rem/1.2 Charter,Georgia,serif}pre,input,button{padding:.6rem .9rem;border:1px solid #8888;border-radius:.4rem}` +
	`pre{white-space:pre-wrap}input,button{font:inherit}input{flex:1;min-width:0}form p{display:flex;gap:.5rem}` +
	`[role=alert]{color:light-dark(#a2341c,#f2a08c)}[role=alert]:empty{display:none}`

const ownPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · Mindful Harness</title>
<style>%s</style>
<main>
<h1>%s</h1>
<p role="alert">%s</p>
%s
</main>
</html>
`

const loginForm = `<form method="post" action="` + loginPath + `">
<label for="token">Paste your token. In a team, an admin makes one for you.</label>
<p><input id="token" name="token" type="password" autocomplete="current-password" required> <button>Log in</button></p>
</form>
<p>If you run this server, <code>serve</code> says where its token is kept. Or run this in a terminal, and it opens your Mind in the browser:</p>
<pre>mindful-harness serve --open</pre>`

// turnAway is Refuse, but with a page for a browser.
func turnAway(w http.ResponseWriter, r *http.Request, status int, cause, remedy string) {
	if forPrograms(r.URL.Path) || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		Refuse(w, status, cause, remedy)
		return
	}
	showPage(w, status, http.StatusText(status), "That could not be done", strings.ToUpper(cause[:1])+cause[1:]+"; "+remedy+".", "")
}

// showPage carries its own style, since a browser that sees it may fetch nothing else.
func showPage(w http.ResponseWriter, status int, title, heading, trouble, markup string) {
	digest := sha256.Sum256([]byte(loginStyle))
	style := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'", style, 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, ownPage, title, loginStyle, heading, html.EscapeString(trouble), markup)
}
