//go:build slow && unix

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// Dollars for a million tokens.
const inputPrice, outputPrice = 1, 0.01

// A till is a model that takes its time and keeps its own account, of every call that reaches it.
type till struct {
	mu      sync.Mutex
	dollars float64
	read    map[string]int // by lot, how often the distiller was asked
	calls   int            // to the distiller
}

var lotNumber = regexp.MustCompile(`Lot (\d+) is next`)

// lotText gives one lot in fifty news that makes the model propose a belief.
func lotText(n int) string {
	if n%50 == 0 {
		return fmt.Sprintf("Lot %d is next. %s", n, quarryNews)
	}
	return fmt.Sprintf("Lot %d is next.", n)
}

func (m *till) Complete(_ context.Context, r llm.Request) (llm.Reply, error) {
	lots := lotNumber.FindAllStringSubmatch(r.Prompt, -1)
	lot := lots[len(lots)-1] // earlier items come before the one to be read
	reply, err := llmtest.Func(func(r llm.Request) (any, error) {
		if r.Role == llm.Verifier || strings.Contains(r.Prompt, lot[0]+". "+quarryNews) {
			return readQuarryNews(r)
		}
		return json.RawMessage(`{"framework": "supply", "blind_spots": ["prices"], "distinctions": [], "verdicts": [], "answers": [], "proposals": []}`), nil
	}).Complete(context.Background(), r)
	m.mu.Lock()
	m.dollars += (float64(reply.InputTokens)*inputPrice + float64(reply.OutputTokens)*outputPrice) / 1e6
	if r.Role == llm.Distiller {
		m.read[lot[1]]++
		m.calls++
	}
	m.mu.Unlock()
	time.Sleep(100 * time.Millisecond) // so that a kill finds calls in flight
	return reply, err
}

func (m *till) account() (dollars float64, calls, lots int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.dollars, m.calls, len(m.read)
}

// An outpost is one Mind's slow feed, which notices two readers at once, and its webhook.
type outpost struct {
	user
	url string

	mu              sync.Mutex
	entries         []string
	reading         []context.Context
	polls, overlaps int
	told            []string
}

func newOutpost(t *testing.T, u user) *outpost {
	o, mux := &outpost{user: u}, http.NewServeMux()
	mux.HandleFunc("GET /feed", o.feed)
	mux.HandleFunc("POST /hook", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		o.with(func() { o.told = append(o.told, string(body)) })
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	o.url = server.URL
	return o
}

func (o *outpost) with(do func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	do()
}

func (o *outpost) feed(w http.ResponseWriter, r *http.Request) {
	reading, done := context.WithTimeout(r.Context(), 400*time.Millisecond) // or until its reader has gone
	defer done()
	var entries string
	o.with(func() {
		o.reading = append(slices.DeleteFunc(o.reading, func(c context.Context) bool { return c.Err() != nil }), reading)
		o.polls, o.overlaps, entries = o.polls+1, o.overlaps+len(o.reading)-1, strings.Join(o.entries, "")
	})
	<-reading.Done()
	fmt.Fprintf(w, `<rss version="2.0"><channel><title>News</title><link>https://news.example/</link>%s</channel></rss>`, entries)
}

func (o *outpost) publish(news string) {
	o.with(func() {
		o.entries = append(o.entries, fmt.Sprintf("<item><guid>%d</guid><title>%s</title><description>%[2]s</description></item>", len(o.entries), news))
	})
}

// toldOf counts the messages that name a key.
func (o *outpost) toldOf(key string) (times int) {
	o.with(func() {
		times = len(slices.DeleteFunc(slices.Clone(o.told), func(body string) bool { return !strings.Contains(body, key) }))
	})
	return times
}
