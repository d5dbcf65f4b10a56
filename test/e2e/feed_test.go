//go:build slow && unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// A feedSite answers as it was last told to, and counts its requests.
type feedSite struct {
	url      string
	answer   atomic.Value
	requests atomic.Int32
}

func newFeedSite(t *testing.T) *feedSite {
	s := &feedSite{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.requests.Add(1)
		s.answer.Load().(func(http.ResponseWriter))(w)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *feedSite) publishes(site string, entries ...string) {
	s.answer.Store(func(w http.ResponseWriter) {
		fmt.Fprintf(w, `<rss version="2.0"><channel><title>News of %s</title><link>https://%[1]s/</link><item>%s</item></channel></rss>`,
			site, strings.Join(entries, "</item><item>"))
	})
}

func (s *feedSite) refuses(status int, header, value string) {
	s.answer.Store(func(w http.ResponseWriter) {
		w.Header().Set(header, value)
		w.WriteHeader(status)
	})
}

func (u user) syncsTo(items int) {
	u.t.Helper()
	u.run("sync")
	u.has(items, "items")
}

func TestAStoryIsOneItemAcrossFetchesAndAMove(t *testing.T) {
	u, old, next := newUser(t), newFeedSite(t), newFeedSite(t)
	story := func(guid string) string {
		return "<guid>" + guid + "</guid><title>The quarry reopens</title><description>It has no date.</description>"
	}
	linked := func(site string) string {
		return "<guid>7</guid><title>Prices</title><link>https://" + site + "/prices</link>"
	}
	var sharing []string
	for i := range 10 {
		sharing = append([]string{fmt.Sprintf("<guid>same</guid><title>Blast %d</title>", i)}, sharing...)
	}
	u.run("source", "add", "feed", old.url+"/feed")
	old.publishes("a.example", story("first"), linked("a.example"), sharing[9])
	u.syncsTo(3)
	old.publishes("a.example", append(sharing, story("second"), linked("a.example"))...)
	u.syncsTo(12)

	old.refuses(http.StatusMovedPermanently, "Location", next.url+"/feed")
	next.publishes("b.example", append(sharing, story("third"), linked("b.example"))...)
	u.syncsTo(12)
	next.publishes("b.example", story("fourth"), "<title>New at last</title>")
	u.syncsTo(13)
	listed := printed[struct{ Sources []app.Source }](u.run("source", "list")).Sources
	if listed[0].Location != next.url+"/feed" || old.requests.Load() != 3 {
		t.Errorf("the source is at %s, and the old address had %d requests", listed[0].Location, old.requests.Load())
	}
}

func TestAFeedIsLeftAloneWhenItAsks(t *testing.T) {
	u, busy, gone := newUser(t), newFeedSite(t), newFeedSite(t)
	at := func(clock string) user { return u.with("MINDFUL_HARNESS_NOW=2027-03-01T" + clock + ":00Z") }
	busy.refuses(http.StatusTooManyRequests, "Retry-After", "600")
	gone.refuses(http.StatusGone, "Retry-After", "1")
	at("09:00").run("source", "add", "feed", busy.url, "--name", "busy", "--since", "2027-02-01")
	at("09:00").run("source", "add", "feed", gone.url, "--name", "gone")
	at("09:00").start("sync", "busy").exits(1).says("HTTP 429", "10m")
	at("09:00").start("sync", "gone").exits(1).says("HTTP 410")
	busy.publishes("a.example", "<title>New</title><pubDate>20 Feb 2027 10:00 GMT</pubDate>",
		"<title>Old</title><pubDate>20 Jan 2027 10:00 GMT</pubDate>", "<title>Undated</title>")
	at("09:09").start("sync").exits(1)
	u.has(0, "items")
	at("09:11").start("sync").exits(1)
	if u.has(2, "items"); busy.requests.Load() != 2 || gone.requests.Load() != 1 {
		t.Errorf("%d and %d requests, want 2 and 1", busy.requests.Load(), gone.requests.Load())
	}
}
