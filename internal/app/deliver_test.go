package app

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

// A chatRoom is a Mind with a webhook on loopback and a clock that a test moves.
type chatRoom struct {
	*App
	t     testing.TB
	clock time.Time

	mu     sync.Mutex
	posts  []string
	refuse int
}

func openChatRoom(t testing.TB, takes string) *chatRoom {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	r := &chatRoom{App: openMind(t), t: t, clock: time.Date(2026, 12, 7, 9, 0, 0, 0, time.FixedZone("", -5*3600))}
	r.now = func() time.Time { return r.clock }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		var post struct{ Text string }
		if err := json.NewDecoder(req.Body).Decode(&post); err != nil || r.refuse != 0 {
			w.WriteHeader(r.refuse)
			return
		}
		r.posts = append(r.posts, post.Text)
	}))
	t.Cleanup(server.Close)
	must(r.AddChannel(t.Context(), "", takes, notify.Channel{Kind: notify.Webhook, Target: server.URL + "/hook"}))(t)
	return r
}

func (r *chatRoom) later(d time.Duration) { r.clock = r.clock.Add(d) }

func (r *chatRoom) watch(key string) {
	believe(r.t, r.App, key, "All is well with "+key, mind.Draft{Rules: tripwire.Rules{IfMentions: []string{key + " outage"}}})
}

func (r *chatRoom) trip(key, where string) {
	ingestLines(r.t, r.App, map[string]string{"text": "There is a " + key + " outage in " + where + "."})
}

// expect runs a round, which must send one message with the words, or none if there are none.
func (r *chatRoom) expect(words ...string) Delivered {
	r.t.Helper()
	round := must(r.Deliver(r.t.Context()))(r.t)
	r.mu.Lock()
	defer r.mu.Unlock()
	if want := min(len(words), 1); len(r.posts) != want || round.Sent != want {
		r.t.Fatalf("got %q (%+v), want %q", r.posts, round, words)
	}
	for _, word := range words {
		if !strings.Contains(r.posts[0], word) {
			r.t.Errorf("no %q in %q", word, r.posts[0])
		}
	}
	r.posts = nil
	return round
}

func (r *chatRoom) stored() storedChannel {
	return must(read(r.t.Context(), r.App, channelRecords.All))(r.t)[0]
}

func TestAnAlertIsSentOnceUntilItIsAnswered(t *testing.T) {
	r := openChatRoom(t, takesAlerts)
	r.watch("acme")
	believe(t, r.App, "margin", "Margins hold", mind.Draft{RestsOn: []string{"acme"}})
	believe(t, r.App, "sure", "Nothing can go wrong", mind.Draft{Confidence: new(0.99)})
	r.expect()
	r.trip("acme", "Leeds")
	r.expect("1 thing needs you (acme)", "outage in Leeds", "Resting on it: Margins hold")
	r.trip("acme", "every warehouse north of the river")
	before := must(r.Version(t.Context()))(t)
	if r.expect(); must(r.Version(t.Context()))(t) != before {
		t.Error("a round with nothing new wrote to the store")
	}
	if record := fmt.Sprint(r.stored()); strings.Contains(record, "Leeds") || strings.Contains(record, "acme") {
		t.Errorf("the record holds text: %s", record)
	}
	must(r.Respond(t.Context(), Response{Action: mind.Keep, Key: "acme"}))(t)
	r.trip("acme", "the Glasgow depot since Tuesday")
	r.expect("Glasgow")
	must(r.Respond(t.Context(), Response{Action: mind.Snooze, Key: "acme", Until: r.clock.Add(time.Hour)}))(t)
	r.expect()
	r.later(2 * time.Hour)
	r.expect("Glasgow")
	must(r.Respond(t.Context(), Response{Action: mind.Keep, Key: "acme"}))(t)
	r.expect()
	r.later(60 * 24 * time.Hour) // all three drift
	if r.expect(); len(r.stored().Ledger.Told) != 0 {
		t.Errorf("not pruned: %v", r.stored().Ledger.Told)
	}
}

func TestManyDeliverersSendOnce(t *testing.T) {
	r := openChatRoom(t, takesAlerts)
	r.watch("acme")
	r.trip("acme", "Leeds")
	var all sync.WaitGroup
	for range 6 {
		other := must(Open(t.Context(), Options{State: r.Path(), Actor: mind.Human, Now: r.now}))(t)
		all.Go(func() {
			defer other.Close()
			if _, err := other.Deliver(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	if all.Wait(); len(r.posts) != 1 {
		t.Errorf("sent %q", r.posts)
	}
}

func TestADeadClaimAndAFailedSendAreTriedAgain(t *testing.T) {
	r := openChatRoom(t, takesAlerts)
	r.watch("acme")
	r.trip("acme", "Leeds")
	must(write(t.Context(), r.App, r.claimRound))(t)
	r.expect()
	r.later(notify.Lease)
	r.refuse = http.StatusBadGateway
	for _, wait := range []time.Duration{30 * time.Second, time.Minute, 2 * time.Minute} {
		if round := r.expect(); len(round.Errors) != 1 || !strings.Contains(must(r.Channels(t.Context()))(t)[0].Cause, "502") {
			t.Fatalf("the failure is not shown: %+v", round)
		}
		if r.later(wait - time.Second); len(r.expect().Errors) != 0 {
			t.Fatalf("tried again within %v", wait)
		}
		r.later(time.Second)
	}
	r.refuse = 0
	r.expect("Leeds")
	r.expect()
}

func TestATrickleOfAlertsGathersIntoADigest(t *testing.T) {
	r := openChatRoom(t, takesAlerts)
	for i := range 15 {
		key := fmt.Sprintf("firm%c", 'a'+i)
		r.watch(key)
		if r.trip(key, "Leeds"); i < 5 {
			r.expect(key)
		} else {
			r.expect()
		}
	}
	r.later(5 * time.Minute)
	r.expect("10 things need you", "Also waiting")
	r.later(time.Hour)
	r.expect()
}

func TestQuietHoursAndALiveModeHoldAlerts(t *testing.T) {
	r := openChatRoom(t, takesAlerts)
	rhythm := must(vibe.Open(vibe.Options{Now: r.now}))(t)
	for _, key := range []string{"acme", "bolt", "crate", "dyno"} {
		r.watch(key)
	}
	must(r.Configure(t.Context(), config.QuietHours, "08:30-10:00"))(t)
	r.trip("acme", "Leeds")
	r.trip("bolt", "York")
	if held := r.expect().Held; held != 2 {
		t.Errorf("held %d", held)
	}
	must(r.Respond(t.Context(), Response{Action: mind.Keep, Key: "bolt"}))(t)
	r.later(time.Hour)
	r.expect("1 thing needs you (acme)")

	r.breakSource()
	r.expect()
	r.later(brokenAWhile)
	must(rhythm.SetMode("build", ""))(t)
	r.trip("crate", "Hull")
	r.expect("1 thing needs you (crate)")
	must(rhythm.SetMode("cool-off", ""))(t)
	r.trip("dyno", "Bath")
	r.expect()
	r.later(5 * time.Hour)
	r.expect("2 things need you", "Bath", "Broken source: work")
	r.later(48 * time.Hour)
	r.expect()
}

func (r *chatRoom) breakSource() {
	broken := storedSource{Spec: source.Spec{Name: "work", Kind: source.Folder}, Health: Health{Failures: 1, Cause: "it is gone", BrokenSince: r.clock}}
	must(write(r.t.Context(), r.App, func(tx *store.Tx) (bool, error) { return true, broken.put(tx) }))(r.t)
}

func TestTheDailyBriefGoesOnceOnADayWithNews(t *testing.T) {
	r := openChatRoom(t, takesBrief)
	r.watch("acme")
	r.later(23 * time.Hour)
	r.expect() // 08:00 on a quiet day
	r.trip("acme", "Leeds")
	r.later(23 * time.Hour)
	r.expect()
	r.later(time.Hour)
	r.expect("Wed 9 Dec: 1 thing needs you (daily brief)", "Leeds")
	r.later(time.Hour)
	r.expect()
	r.later(80 * time.Hour) // asleep
	r.expect("Sat 12 Dec")
	r.expect()
	if since := must(r.Brief(t.Context(), time.Time{}))(t).Since; !since.IsZero() {
		t.Errorf("the person's first brief starts at %v", since)
	}
	must(r.Configure(t.Context(), config.BriefTime, "off"))(t)
	r.later(24 * time.Hour)
	r.expect()
}

func BenchmarkDeliverNothingNew(b *testing.B) {
	for _, beliefs := range []int{100, 1000} {
		r := openChatRoom(b, takesBoth)
		for i := range beliefs {
			r.watch(fmt.Sprint("firm", i))
		}
		b.Run(fmt.Sprint(beliefs), func(b *testing.B) {
			for b.Loop() {
				must(r.Deliver(b.Context()))(b)
			}
		})
	}
}
