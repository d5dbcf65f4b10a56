package web

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// formLimit leaves room for the largest entry with every byte escaped.
const formLimit = 256 << 10

// parseForm fills r.PostForm. If it cannot, it answers the request and returns false.
func (s *server) parseForm(w http.ResponseWriter, r *http.Request) bool {
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= formLimit {
		r.Body = http.MaxBytesReader(w, r.Body, formLimit)
		err = r.ParseForm()
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		s.fail(w, r, fault.TooLarge("the form holds more than 256 KiB", "go back and shorten it"))
	} else if err != nil {
		s.fail(w, r, fault.Invalid("the form could not be read", "go back and send it again"))
	}
	return err == nil
}

// entryURL puts the key in the query, where slashes and dots mean nothing.
func entryURL(key string) string { return "/entry?key=" + url.QueryEscape(key) }

func reviseURL(key string) string { return "/revise?key=" + url.QueryEscape(key) }

func itemRef(id int64) string { return strconv.FormatInt(id, 10) }

// itemURL opens an item at a quote, which may be empty.
func itemURL(id int64, quote string) string {
	address := "/item/" + itemRef(id)
	if quote == "" {
		return address
	}
	const longest = 1500 // bytes, so that the address stays within common limits
	return address + "?quote=" + url.QueryEscape(strings.ToValidUTF8(quote[:min(len(quote), longest)], "")) + "#quote"
}

// A notice says, once, what a form did.
type notice struct {
	Text string
	Undo string // names the change that Undo would reverse, if any
}

const (
	noticeCookie = "mindful_notice"
	// refreshHeader marks the script's own fetch of a page, which must not use up another tab's notice.
	refreshHeader = "Live-Refresh"
)

// redirect sends the browser to a page of ours, which shows the message once.
func (s *server) redirect(w http.ResponseWriter, r *http.Request, to, message string) {
	leave(w, r, to, url.Values{"text": {display.Short(message, 240)}})
}

// changed is redirect after a change to an entry: the notice offers Undo.
func (s *server) changed(w http.ResponseWriter, r *http.Request, to, message string) {
	change, err := mine(r.Context()).LastChange(r.Context())
	if err != nil {
		s.redirect(w, r, to, message)
		return
	}
	leave(w, r, to, url.Values{"text": {display.Short(message, 240)}, "undo": {strconv.FormatInt(change, 10)}})
}

func leave(w http.ResponseWriter, r *http.Request, to string, n url.Values) {
	if u, err := url.Parse(to); err != nil || !strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//") || strings.Contains(u.Path, `\`) {
		to = "/"
	}
	setNotice(w, r, n.Encode(), 60)
	http.Redirect(w, r, to, http.StatusSeeOther) //nolint:gosec // checked above to be a path of ours
}

func setNotice(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // loopback has no TLS
		Name: noticeCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: gate.OverTLS(r), SameSite: http.SameSiteStrictMode,
	})
}

func takeNotice(w http.ResponseWriter, r *http.Request) *notice {
	cookie, err := r.Cookie(noticeCookie)
	if err != nil || r.Header.Get(refreshHeader) != "" {
		return nil
	}
	setNotice(w, r, "", -1)
	n, err := url.ParseQuery(cookie.Value)
	if err != nil || n.Get("text") == "" {
		return nil
	}
	return &notice{Text: n.Get("text"), Undo: n.Get("undo")}
}
