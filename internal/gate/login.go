package gate

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	loginPath  = "/login"
	linkLife   = 5 * time.Minute
	cookieLife = 90 * 24 * time.Hour
	mostForm   = 4 << 10
)

// A LinkKey signs login links. Each door has a new one, so no link outlasts the record of its use.
type LinkKey string

// Link returns an address that logs one browser in at the door with this URL, if it is used soon.
func (k LinkKey) Link(door string) string {
	return door + loginPath + "?ticket=" + issue([]byte(k), time.Now().Add(linkLife))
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

// logins lets browsers in. Their cookies are signed with the token, so they
// outlast a restart and end when the token changes.
type logins struct {
	token Token
	links LinkKey

	mu   sync.Mutex
	used map[string]bool
}

// cookieName holds the port, since a browser shares cookies between the ports of a host.
func cookieName(r *http.Request) string {
	return "mindful-harness-" + (&url.URL{Host: r.Host}).Port()
}

func (l *logins) knows(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		if valid(l.token.digest[:], cookie.Value) {
			return true
		}
	}
	return false
}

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

func (l *logins) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, mostForm)
	posted, ticket := r.Method == http.MethodPost, r.URL.Query().Get("ticket")
	switch {
	case posted && l.token.is(r.PostFormValue("token")), r.Method == http.MethodGet && l.redeem(ticket):
		http.SetCookie(w, &http.Cookie{ // the daemon speaks no TLS, so the cookie cannot be Secure
			Name: cookieName(r), Value: issue(l.token.digest[:], time.Now().Add(cookieLife)), Path: "/",
			MaxAge: int(cookieLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case posted:
		askForLogin(w, "That is not the token.")
	case l.knows(r):
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case ticket != "":
		askForLogin(w, "That link has been used, or is too old.")
	default:
		askForLogin(w, "")
	}
}
