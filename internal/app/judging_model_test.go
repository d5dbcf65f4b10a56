package app

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/model/modeljudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

const mooringRise = "From March the mooring costs 95 a month."

// mooringMind has one belief, paired with a rise and then with so many harmless notes.
func mooringMind(t *testing.T, notes int) *App {
	a := openMind(t)
	believe(t, a, "mooring", "The mooring costs 80 a month", mind.Draft{})
	texts := []string{mooringRise}
	for i := range notes {
		texts = append(texts, fmt.Sprintf("Berth %d has been swept.", i))
	}
	pairWithMooring(t, a, "email", texts...)
	return a
}

// pairWithMooring stores items, and pairs each with the belief. The earlier are the likelier.
func pairWithMooring(t *testing.T, a *App, source string, texts ...string) {
	t.Helper()
	var lines []map[string]string
	for _, text := range texts {
		lines = append(lines, map[string]string{"source": source, "text": text})
	}
	ingestLines(t, a, lines...)
	must(write(t.Context(), a, func(tx *store.Tx) (bool, error) {
		e, first := must(liveEntry(tx, "mooring"))(t), tx.Counters().Items-len(texts)+1
		for i, text := range texts {
			pair := mind.Verdict{Wording: e.Wording(), Likelihood: 0.5 + 0.5/float64(first+i)}
			pair.Key, pair.Item, pair.Quote = e.Key, int64(first+i), text
			must(0, tx.AddPair(pair))(t)
		}
		return true, nil
	}))(t)
}

// doubterOfRises calls before, which may be nil, and then answers truly unless that fails.
func doubterOfRises(before func(llm.Request) error) *llmtest.Script {
	return llmtest.Func(func(r llm.Request) (any, error) {
		if before != nil {
			if err := before(r); err != nil {
				return nil, err
			}
		}
		return llmtest.Doubting(r, mooringRise), nil
	})
}

func consult(t *testing.T, a *App, m llm.Model, asked bool) (Consulted, string) {
	t.Helper()
	r := &judgingRun{App: a.WithModel(m)}
	failures := must(r.consultModel(t.Context(), asked))(t)
	return r.consulted, strings.Join(failures, "\n")
}

func setModel(t *testing.T, a *App, key, value string) {
	t.Helper()
	must(0, a.store.Write(t.Context(), testNow, func(tx *store.Tx) error { return tx.SetSetting(key, value) }))(t)
}

func mooringChallenges(t *testing.T, a *App) []mind.Evidence {
	t.Helper()
	all := must(read(t.Context(), a, func(tx *store.Tx) ([]mind.Evidence, error) { return tx.Evidence("mooring") }))(t)
	return without(all, func(ev mind.Evidence) bool { return ev.Label != mind.Challenged })
}

func passagesIn(r llm.Request) (n int) {
	for _, e := range llmtest.EntriesShown(r) {
		n += len(e.Passages)
	}
	return n
}

func TestTheModelJudgesInBatchesAndChangesNoEntry(t *testing.T) {
	a, model := mooringMind(t, 99), doubterOfRises(nil)
	entry := func() mind.Entry {
		return must(read(t.Context(), a, func(tx *store.Tx) (mind.Entry, error) { return liveEntry(tx, "mooring") }))(t)
	}
	before := entry()
	if consult(t, a, model, false); len(model.Requests()) != 0 {
		t.Fatal("a model was called with the setting off")
	}
	setModel(t, a, config.ModelJudge, "on")
	if did, failures := consult(t, a, model, false); did != (Consulted{Judged: 100}) || failures != "" {
		t.Errorf("%+v, %s", did, failures)
	}
	consult(t, a, model, true)
	var calls []string
	for _, r := range model.Requests() {
		calls = append(calls, fmt.Sprint(r.Role, " ", passagesIn(r)))
	}
	if got := strings.Join(calls, ", "); got != "judge 80, verifier 1, judge 20" {
		t.Errorf("the calls were %s", got)
	}
	if found := mooringChallenges(t, a); len(found) != 1 || found[0].Quote != mooringRise || found[0].Judge.Name != "scripted" {
		t.Errorf("%+v", found)
	}
	if jobs := must(a.Jobs(t.Context()))(t); len(jobs) != 0 || !reflect.DeepEqual(entry(), before) {
		t.Errorf("jobs %+v, entry %+v", jobs, entry())
	}
}

func TestJudgingWaitsAtACapAndCarriesOn(t *testing.T) {
	a, model := mooringMind(t, 99), doubterOfRises(nil)
	setModel(t, a, config.ModelJudge, "on")
	setModel(t, a, config.DailyCalls, "2")
	if did, failures := consult(t, a, model, false); did != (Consulted{Judged: 80, Left: 20}) || !strings.Contains(failures, "daily cap") {
		t.Fatalf("%+v, %s", did, failures)
	}
	setModel(t, a, config.DailyCalls, "9")
	if did, _ := consult(t, a, model, false); did.Judged != 0 {
		t.Error("it did not wait out its back-off")
	}
	later := *a
	later.now = func() time.Time { return testNow.Add(jobs.JudgeRest) }
	if did, _ := consult(t, &later, model, false); did != (Consulted{Judged: 20}) || len(model.Requests()) != 3 {
		t.Errorf("%+v after %d calls", did, len(model.Requests()))
	}
}

func TestAWaitingJobSendsNothingOnceTheJudgeIsOff(t *testing.T) {
	a, model := mooringMind(t, 1), doubterOfRises(nil)
	setModel(t, a, config.ModelJudge, "on")
	consult(t, a, llmtest.Failing(llm.Overloaded), false)
	setModel(t, a, config.ModelJudge, "off")
	if w, _ := workWith(t, a, store.Round{}, a.WithModel(model).judgeByModel); w.Done != 1 || len(model.Requests()) != 0 {
		t.Errorf("%+v after %d calls", w, len(model.Requests()))
	}
}

func TestAnInterruptedRunKeepsItsBatchesAndAlertsOnce(t *testing.T) {
	a := mooringMind(t, 99)
	ctx, interrupt := context.WithCancel(t.Context())
	dying := doubterOfRises(func(r llm.Request) error {
		if r.Role == llm.Verifier {
			interrupt()
		}
		return ctx.Err()
	})
	if _, err := (&judgingRun{App: a.WithModel(dying)}).consultModel(ctx, true); err == nil || len(mooringChallenges(t, a)) != 0 {
		t.Fatalf("an alert that nobody verified, or no error: %v", err)
	}
	// As a killed process leaves it: running, under a lease that is free.
	lease := must(a.store.TakeLease(t.Context(), false))(t)
	must(write(t.Context(), a, func(tx *store.Tx) (bool, error) {
		return true, tx.Claim(must(tx.JobOfRun(jobs.Judge, allPassages))(t), lease)
	}))(t)
	lease.End()
	if did, _ := consult(t, a, doubterOfRises(nil), true); did != (Consulted{Judged: 21}) || len(mooringChallenges(t, a)) != 1 {
		t.Errorf("%+v, %+v", did, mooringChallenges(t, a))
	}
}

func TestABrokenModelJudgesNothingAndIsParked(t *testing.T) {
	a := mooringMind(t, 99)
	for range jobs.MostFailures {
		broken := llmtest.Failing(llm.NotJSON)
		if did, failures := consult(t, a, broken, true); did != (Consulted{Left: 100}) || failures == "" || len(broken.Requests()) != mostStrikes {
			t.Fatalf("%+v after %d calls: %s", did, len(broken.Requests()), failures)
		}
	}
	if jobs := must(a.Jobs(t.Context()))(t); len(jobs) != 1 || jobs[0].State != store.JobParked {
		t.Errorf("%+v", jobs)
	}
	if did, _ := consult(t, a, doubterOfRises(nil), true); did != (Consulted{Judged: 100}) {
		t.Errorf("asking did not free it: %+v", did)
	}
}

func TestAPassageThatTheModelRefusesIsLeftToThePerson(t *testing.T) {
	a := mooringMind(t, 20)
	did, failures := consult(t, a, doubterOfRises(func(r llm.Request) error {
		if strings.Contains(r.Prompt, mooringRise) {
			return llm.Fail(llm.Refusal, "")
		}
		return nil
	}), true)
	toRead := must(read(t.Context(), a, func(tx *store.Tx) ([]mind.Verdict, error) {
		return tx.OpenVerdicts(testNow, testNow, mind.WorthReading, 10)
	}))(t)
	if did != (Consulted{Judged: 21}) || failures != "" || len(toRead) != 1 || toRead[0].Quote != mooringRise {
		t.Errorf("%+v, %q, %+v", did, failures, toRead)
	}
}

func TestBatchesShrinkToFitASmallContext(t *testing.T) {
	a := mooringMind(t, 63)
	small := doubterOfRises(func(r llm.Request) error {
		if passagesIn(r) > 20 {
			return llm.Fail(llm.TooLong, "")
		}
		return nil
	})
	if did, _ := consult(t, a, small, true); did != (Consulted{Judged: 64}) || len(small.Requests()) != 8 {
		t.Errorf("%+v after %d calls", did, len(small.Requests()))
	}
}

func TestAFailedSecondCallDoesNotKeepBatchesSmall(t *testing.T) {
	a, failure := mooringMind(t, 199), error(llm.Fail(llm.TooLong, ""))
	model := doubterOfRises(func(r llm.Request) (err error) {
		if r.Role == llm.Verifier {
			err, failure = failure, nil
		}
		return err
	})
	did, _ := consult(t, a, model, true)
	if calls := model.Requests(); did != (Consulted{Judged: 200}) || passagesIn(calls[len(calls)-1]) <= modeljudge.MostCases/2 {
		t.Errorf("%+v after %d calls", did, len(calls))
	}
}

// wordy is a model for which each call is so many tokens.
type wordy struct {
	llm.Model
	tokens int
}

func (m wordy) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	reply, err := m.Model.Complete(ctx, r)
	reply.InputTokens = m.tokens
	return reply, err
}

func TestARunEndsWithItsRationAndTheNextCarriesOn(t *testing.T) {
	a, model := mooringMind(t, 99), wordy{doubterOfRises(nil), fewestItems * tokensPerItem / 2}
	for _, want := range []Consulted{{Judged: modeljudge.MostCases, Left: 20}, {Judged: 20}} {
		if did, failures := consult(t, a, model, true); did != want || failures != "" {
			t.Errorf("%+v, want %+v: %s", did, want, failures)
		}
	}
}

func TestPairsThatComeDuringACallAreJudgedToo(t *testing.T) {
	a := mooringMind(t, 0)
	model := doubterOfRises(func(r llm.Request) error {
		if r.Role == llm.Verifier {
			pairWithMooring(t, a, "email", "The slipway is closed.")
		}
		return nil
	})
	if did, _ := consult(t, a, model, true); did.Left != 0 || len(model.Requests()) != 3 {
		t.Errorf("%+v after %d calls", did, len(model.Requests()))
	}
}

func TestNothingOfAnItemForgottenDuringACallIsStored(t *testing.T) {
	a := mooringMind(t, 1)
	consult(t, a, doubterOfRises(func(r llm.Request) error {
		if r.Role != llm.Verifier {
			return nil
		}
		return a.store.Write(t.Context(), testNow, func(tx *store.Tx) error { return tx.ForgetItem(2) })
	}), true)
	if found := mooringChallenges(t, a); len(found) != 1 || found[0].Reason != "" {
		t.Errorf("a reason that was written beside the forgotten item is kept: %+v", found)
	}
}

func TestAnOpenSourceIsNeverJudgedBesideAClosedOne(t *testing.T) {
	a, model := mooringMind(t, 1), doubterOfRises(nil)
	pairWithMooring(t, a, "news", "The slipway is closed.")
	must(a.Allow(t.Context(), "news", true))(t)
	did, _ := consult(t, a, model, true)
	mixed := func(r llm.Request) bool { return strings.Contains(r.Prompt, "slipway") && passagesIn(r) > 1 }
	if did != (Consulted{Judged: 3}) || slices.ContainsFunc(model.Requests(), mixed) {
		t.Errorf("%+v: %+v", did, model.Requests())
	}
}
