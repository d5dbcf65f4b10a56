package web

import (
	"context"
	"errors"
	"fmt"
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

var errUnreadableForm = fault.Invalid("the form could not be read", "go back and send it again")

// parseForm fills r.PostForm. If it cannot, it answers the request and returns false.
func (s *server) parseForm(w http.ResponseWriter, r *http.Request) bool {
	return s.parseUpTo(formLimit, w, r)
}

func (s *server) parseUpTo(limit int64, w http.ResponseWriter, r *http.Request) bool {
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= limit {
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		if err = r.ParseForm(); err == nil && strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
			err = r.ParseMultipartForm(limit) // so all in memory, and never in a file that others might read
		}
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge && limit == formLimit:
		err = fault.TooLarge("the form holds more than 256 KiB", "go back and shorten it")
	case tooLarge:
		err = fault.TooLarge(fmt.Sprintf("that is more than %d MiB", limit>>20), "send less at a time")
	case err != nil:
		err = errUnreadableForm
	case r.PostForm.Has("login") && r.PostForm.Get("login") != loginOf(r):
		err = fault.Refused("this page was opened under another login, so nothing was done", "log in as before in another tab, or reload this one")
	default:
		return true
	}
	s.fail(w, r, err)
	return false
}

// loginOf tells one login from another. It is no secret.
func loginOf(r *http.Request) string {
	a := mine(r.Context())
	return idFor(a.MindName(), " ", a.Caller().IsOperator(), " ", strings.ToLower(a.Caller().Name))
}

// acting serves a form that does one thing, says so, and returns to the page that it names.
func (s *server) acting(do func(context.Context, url.Values) (said string, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.parseForm(w, r) {
			return
		}
		if said, err := do(r.Context(), r.PostForm); err != nil {
			s.fail(w, r, err)
		} else {
			s.redirect(w, r, r.PostForm.Get("back"), said)
		}
	}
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
	noticeCookie  = "mindful_notice"
	longestNotice = 600
	// submitHeader marks a form that the script sends. It is told where to go, and does not follow by itself.
	submitHeader = "Live-Submit"
	// refreshHeader marks the script's own fetch of a page, which must not use up another tab's notice.
	refreshHeader = "Live-Refresh"
)

// redirect sends the browser to a page of ours, which shows the message once.
func (s *server) redirect(w http.ResponseWriter, r *http.Request, to, message string) {
	leave(w, r, to, url.Values{"text": {display.Short(message, longestNotice)}})
}

// changed is redirect after a change to an entry: the notice offers Undo.
func (s *server) changed(w http.ResponseWriter, r *http.Request, to, message string) {
	change, err := mine(r.Context()).LastChange(r.Context())
	if err != nil {
		s.redirect(w, r, to, message)
		return
	}
	leave(w, r, to, url.Values{"text": {display.Short(message, longestNotice)}, "undo": {strconv.FormatInt(change, 10)}})
}

func leave(w http.ResponseWriter, r *http.Request, to string, n url.Values) {
	const cookieRoom = 3800
	for text := []rune(n.Get("text")); len(n.Encode()) > cookieRoom; n.Set("text", string(text)+"…") { // an escaped letter can take 12 bytes
		text = text[:len(text)*3/4]
	}
	setNotice(w, r, n.Encode(), 60)
	http.Redirect(w, r, gate.OwnPath(to), leavingStatus(r))
}

func leavingStatus(r *http.Request) int {
	if r.Header.Get(submitHeader) != "" {
		return http.StatusAccepted
	}
	return http.StatusSeeOther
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
