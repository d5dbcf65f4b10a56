package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A trial does random things to one Mind through two long-lived Apps.
type trial struct {
	*rand.Rand
	t      *testing.T
	now    time.Time
	apps   [2]*App
	export bytes.Buffer
}

var trialKeys = []string{"a", "b", "c", "d", "e"}

func (r *trial) open(path string) *App {
	return must(Open(r.t.Context(), Options{State: path, Actor: mind.Human, Now: func() time.Time { return r.now }}))(r.t)
}

func (r *trial) pick(options ...string) string { return options[r.IntN(len(options))] }

func (r *trial) sentence() string {
	return fmt.Sprintf("The %s %s %s %d%%.", r.pick("Paybridge card", "Coinlane ferry"), r.pick("fee", "discount"), r.pick("rises to", "stays at"), r.IntN(6))
}

func (r *trial) holding() Holding {
	h := Holding{Kind: mind.Belief, Key: r.pick(trialKeys...), Draft: mind.Draft{
		Value: new(r.sentence()), Alternatives: []string{"not so", "too early to say"}, Confidence: new(0.55 + 0.2*float64(r.IntN(3))),
	}}
	switch r.IntN(6) {
	case 0, 1:
		h.Draft.RestsOn = []string{r.pick(trialKeys...)}
	case 2:
		h.Draft.IfNumber, h.Draft.RestsOn = []string{"fee > 3%"}, []string{}
	case 3:
		h.Draft.Expects = []mind.Expectation{{Party: r.pick("ann@example.org", "cy@example.org"), By: r.now.Add(48 * time.Hour)}}
	}
	return h
}

// step does one thing, which may be refused, and names it.
func (r *trial) step(ctx context.Context, a *App) (name string, err error) {
	key, item := r.pick(trialKeys...), fmt.Sprint(1+r.IntN(6))
	switch name = r.pick("hold", "hold", "hold", "ingest", "ingest", "ingest", "respond", "respond", "judge", "judge", "undo", "wait", "wait", "rare", "rare"); name {
	case "hold":
		_, err = a.Hold(ctx, r.holding())
	case "ingest": // an id that comes again is a new version
		ingestLines(r.t, a, map[string]string{"id": fmt.Sprint(r.IntN(40)), "author": r.pick("ann@example.org", "bo@example.org"), "text": r.sentence()})
	case "respond":
		action := mind.Action(r.pick("keep", "snooze", "snooze", "dismiss", "dismiss", "retire", "settle"))
		_, err = a.Respond(ctx, Response{Action: action, Key: key, Reason: "so", Until: r.now.Add(24 * time.Hour)})
	case "judge":
		if why, _ := a.Why(ctx, key); len(why.Evidence) > 0 {
			item = fmt.Sprint(why.Evidence[r.IntN(len(why.Evidence))].Item)
		}
		_, err = a.Judge(ctx, Judgement{Key: key, Item: item, Label: mind.Label(r.pick("supported", "challenged", "unrelated"))})
	case "undo":
		_, err = a.Undo(ctx)
	case "wait":
		r.now = r.now.Add([]time.Duration{-72, 1, 24, 48, 14 * 24, 20 * 24}[r.IntN(6)] * time.Hour)
	default:
		return r.rareStep(ctx, a, item)
	}
	return name, err
}

func (r *trial) rareStep(ctx context.Context, a *App, item string) (name string, err error) {
	switch name = r.pick("forget", "allow", "allow", "configure", "restore", "roll back"); name {
	case "forget":
		_, err = a.Forget(ctx, Forgetting{Items: []string{item}})
	case "allow":
		_, err = a.Allow(ctx, EverySource, r.IntN(2) == 0)
	case "configure":
		_, err = a.Configure(ctx, "review.belief_days", r.pick("1", "14"))
	case "restore":
		earlier := bytes.Clone(r.export.Bytes())
		r.export.Reset()
		must(a.Export(ctx, "jsonl", &r.export))(r.t)
		if len(earlier) > 0 {
			if r.IntN(2) == 0 {
				err = a.Reset(ctx)
			}
			_, failed := a.Import(ctx, bytes.NewReader(earlier))
			err = errors.Join(err, failed)
		}
	case "roll back": // and then its numbers are given out again
		h := r.holding()
		_, _ = write(ctx, a, func(tx *store.Tx) (mind.State, error) {
			_, _ = a.apply(tx, mind.Change{Action: mind.Hold, Kind: h.Kind, Key: h.Key, Draft: h.Draft, Origin: a.caller.Origin}, nil, nil)
			return must(a.state(tx))(r.t), errors.New("the disk is full")
		})
		_, err = a.Hold(ctx, r.holding())
	}
	return name, err
}

// readings returns, a line each, what a person and an agent are told.
func readings(ctx context.Context, person *App) (lines []string) {
	note := func(answer any, err error) {
		encoded, failed := json.Marshal(answer)
		lines = append(lines, fmt.Sprint(string(encoded), err, failed))
	}
	agent := *person
	agent.caller.Origin.Kind = mind.Agent
	for _, a := range []*App{person, &agent} {
		note(a.Recall(ctx, "ferry discount", 50)) // first, so that a fresh App reads every entry
		note(a.Status(ctx))
		note(a.Alerts(ctx))
		note(a.List(ctx, Filter{}))
		note(a.Vitals(ctx))
		note(a.Brief(ctx, testNow))
		note(a.Why(ctx, "a"))
	}
	note(person.AsOf(testNow).Alerts(ctx))
	return lines
}

func TestALongLivedAppReadsWhatAFreshOneDoes(t *testing.T) {
	t.Parallel()
	done := map[string]bool{}
	for seed := range uint64(4) {
		r := &trial{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, now: testNow}
		path := openMind(t).Path()
		r.apps = [2]*App{r.open(path), r.open(path)}
		var steps []string
		for range 90 {
			name, err := r.step(t.Context(), r.apps[r.IntN(2)])
			if err != nil {
				continue
			}
			done[name], steps = true, append(steps, name)
			fresh := r.open(path)
			want := readings(t.Context(), fresh)
			_ = fresh.Close()
			// The second App reads less often, so it has several changes to catch up with.
			for _, a := range r.apps[:1+r.IntN(4)/3] {
				for i, got := range readings(t.Context(), a) {
					if got != want[i] {
						t.Fatalf("seed %d, reading %d, after %s:\n got %s\nwant %s", seed, i, strings.Join(steps, ", "), got, want[i])
					}
				}
			}
		}
		_, _ = r.apps[0].Close(), r.apps[1].Close()
	}
	if len(done) != 11 {
		t.Errorf("some kind of step never succeeded: %v", done)
	}
}

func TestGoroutinesSeeTheirOwnWritesWhileOthersRead(t *testing.T) {
	t.Parallel()
	a := openMind(t)
	var group sync.WaitGroup
	for _, key := range trialKeys {
		group.Go(func() {
			r := &trial{Rand: rand.New(rand.NewPCG(1, uint64(key[0]))), now: testNow}
			for i := range 6 {
				h := r.holding()
				h.Key, h.Draft.RestsOn, h.Draft.Framing = key, nil, new(fmt.Sprint("round ", i))
				_, err := a.Hold(t.Context(), h)
				readings(t.Context(), a)
				if why, failed := a.Why(t.Context(), key); err != nil || failed != nil || why.Framing != *h.Draft.Framing {
					t.Errorf("%s in round %d has %q: %v, %v", key, i, why.Framing, err, failed)
				}
			}
		})
	}
	group.Wait()
}

func TestBrowseGivesAPageOfTheNewestAndTheTotal(t *testing.T) {
	t.Parallel()
	a := openMind(t)
	for _, key := range trialKeys {
		believe(t, a, key, "The ferry runs on day "+key, mind.Draft{})
	}
	must(a.Respond(t.Context(), Response{Action: mind.Retire, Key: "d", Reason: "gone"}))(t)
	page, total, err := a.Browse(t.Context(), Filter{OpenOnly: true}, 1, 2)
	if err != nil || total != 4 || len(page) != 2 || page[0].Key != "c" || page[1].Key != "b" {
		t.Fatalf("got %+v of %d, %v", page, total, err)
	}
	page[0].Content.Alternatives[0] = "scribbled on"
	if why := must(a.Why(t.Context(), "c"))(t); why.Alternatives[0] != "not so" {
		t.Errorf("a caller changed what the App keeps: %q", why.Alternatives)
	}
}
