package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
)

// repeatWindow is how long a form that is sent again, with nothing in between, counts as the same press.
const repeatWindow = 10 * time.Second

// meantTwice are the forms whose second sending means something: to confirm, or to try again.
var meantTwice = []string{"/rhythm", "/rhythm/heart", "/sources/read", "/sources/test", "/settings/channel", "/settings/download", "/challenge"}

// repeats remembers the last form that each person sent.
type repeats struct {
	sync.Mutex
	last map[string]*sending // by login
}

type sending struct {
	digest [sha256.Size]byte
	done   chan struct{}
	// These are set when it is done. The header is nil unless it did something.
	header http.Header
	status int
	at     time.Time
}

// once answers a repeat as the first was answered, and does nothing again.
func (s *server) once(to route, w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.ContentLength < 0 || r.ContentLength > formLimit || slices.Contains(meantTwice, r.URL.Path) {
		to.handler(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if r.Body = io.NopCloser(bytes.NewReader(body)); err != nil {
		s.fail(w, r, errUnreadableForm)
		return
	}
	this := &sending{digest: sha256.Sum256(append([]byte(r.URL.RequestURI()+"\n"), body...)), done: make(chan struct{})}
	defer close(this.done)
	if before := s.repeats.swap(loginOf(r), this); before != nil && before.digest == this.digest {
		if <-before.done; before.header != nil && time.Since(before.at) < repeatWindow {
			this.header, this.status, this.at = before.header, before.status, before.at
			maps.Copy(w.Header(), before.header.Clone())
			w.WriteHeader(before.status)
			return
		}
	}
	if !bytes.Contains(body, []byte("preview=")) { // a browser gives up on the first of two presses, which must still finish
		r = r.WithContext(context.WithoutCancel(r.Context()))
	}
	to.handler(w, r)
	if w.Header().Get("Location") != "" {
		this.header, this.status, this.at = w.Header().Clone(), leavingStatus(r), time.Now()
	}
}

func (r *repeats) swap(login string, next *sending) *sending {
	r.Lock()
	defer r.Unlock()
	if r.last == nil {
		r.last = map[string]*sending{}
	}
	before := r.last[login]
	r.last[login] = next
	return before
}
