package app

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// trippedDecision opens a Mind with a held, high-stakes decision that item 1 has tripped.
func trippedDecision(t *testing.T) *App {
	t.Helper()
	a := openMind(t)
	must(a.Hold(t.Context(), Holding{Kind: mind.Decision, Key: "payments", Draft: mind.Draft{
		Value: new("Use Paybridge"), Alternatives: []string{"Coinlane", "in-house"}, Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%"}},
		Next: new("sign"), Confidence: new(0.95), Stakes: []string{"money"},
	}}))(t)
	ingestLines(t, a, map[string]string{"source": "email", "text": "Under Project Marmot the fee rises to 2.9%."}, map[string]string{"source": "email", "text": "Lunch is at noon."})
	return a
}

// marmotResult carries a word of item 1 into all that a Hand can write.
func marmotResult() hands.Result {
	r := handstest.Sound()
	r.Reasoning = "Marmot could raise the cost."
	r.Evidence = []hands.Citation{{Item: 1, Quote: "Under Project  Marmot the fee rises", Bearing: "against"}}
	r.Proposals = []hands.Proposal{{Entry: "payments", Value: "Leave before Marmot", Alternatives: []string{"stay", "build"}, Confidence: 0.6, Reason: "Marmot"}}
	r.Questions = []hands.OpenQuestion{{Text: "When does Marmot start?", RoutedTo: mind.ToHands}}
	return r
}

func playing(a *App, play func(llm.Request) (any, error)) *llmtest.Script {
	model := llmtest.Func(play)
	a.given = model
	return model
}

func startDue(t *testing.T, a *App) int {
	t.Helper()
	return must(write(t.Context(), a, a.startDueHands))(t)
}

func workAll(t *testing.T, a *App) {
	t.Helper()
	if w := must(a.Work(t.Context(), JobFilter{}))(t); len(w.Errors) > 0 {
		t.Fatal(w.Errors)
	}
}

func mentionsMarmot(t *testing.T, values ...any) bool {
	t.Helper()
	return strings.Contains(string(must(json.Marshal(values))(t)), "Marmot")
}

func TestAHandProposesAndExaminesButChangesNothing(t *testing.T) {
	a, ctx := trippedDecision(t), t.Context()
	model := playing(a, handstest.Play(marmotResult(), hands.Lookup{Tool: "item", What: "2"}, hands.Lookup{Tool: "entry", What: "none"}))
	run := must(a.Challenge(ctx, "payments", ""))(t)
	calls := len(model.Requests())
	if !strings.Contains(model.Requests()[1].Prompt, "Lunch is at noon") || run.Trail.Result.Evidence[0].Quote != "Under Project Marmot the fee rises" {
		t.Errorf("the worker's reading: %+v", run.Trail)
	}
	if err := a.runHand(ctx, store.Job{Run: run.ID}); err != nil || len(model.Requests()) != calls {
		t.Errorf("a second run called the model (%v)", err)
	}
	why := must(a.Why(ctx, "payments"))(t)
	if why.Value != "Use Paybridge" || why.Origin.Kind != mind.Human || why.Overconfident || why.Alert != mind.AlertTripped || len(why.Revisions) != 2 || len(why.Hands) != 1 {
		t.Errorf("%+v", why)
	}
	if q := must(a.Why(ctx, run.Questions[0].Key))(t); q.Origin.Kind != mind.Model {
		t.Errorf("%+v", q.Origin)
	}
	if got := must(a.Accept(ctx, "payments", "", nil))(t); got.Value != "Leave before Marmot" || len(got.Tripwires) != 1 {
		t.Errorf("%+v", got)
	}
	if !must(a.Hold(ctx, Holding{Kind: mind.Decision, Key: "payments", Draft: mind.Draft{Confidence: new(0.99)}}))(t).Overconfident {
		t.Error("the examination outlived its revision")
	}
}

func TestOnlyAReviewedResultIsStored(t *testing.T) {
	a, ctx := trippedDecision(t), t.Context()
	if _, err := write(ctx, a, func(tx *store.Tx) (bool, error) { return true, new(handTry).apply(tx, &handRecord{}, hands.Reviewed{}) }); err == nil {
		t.Error("a value that no run made was applied")
	}
	if _, err := a.Respond(ctx, Response{Action: mind.Examine, Key: "payments"}); err == nil {
		t.Error("something other than a Hand examined an entry")
	}
	lacking := marmotResult()
	lacking.ReverseIf = nil
	playing(a, handstest.Play(lacking))
	run, err := a.Challenge(ctx, "payments", "")
	if why := must(a.Why(ctx, "payments"))(t); err == nil || run.Trail != nil || !why.Overconfident || len(why.Evidence) != 1 {
		t.Errorf("%v: %+v", err, why)
	}
	for range jobs.MostFailures { // past parking
		_, _ = a.Challenge(ctx, "payments", "")
	}
	playing(a, handstest.Play(marmotResult()))
	if again := must(a.Challenge(ctx, "payments", ""))(t); again.ID != run.ID || again.Problem != "" {
		t.Errorf("%+v", again)
	}
}

func TestARunThatFailedLatePaysOnlyForWhatIsLeft(t *testing.T) {
	a := trippedDecision(t)
	playing(a, func(r llm.Request) (any, error) {
		if handstest.Stage(r) == handstest.Answer {
			return nil, llm.Fail(llm.Overloaded, "")
		}
		return handstest.Play(marmotResult())(r)
	})
	if _, err := a.Challenge(t.Context(), "payments", ""); !strings.Contains(fmt.Sprint(err), "overloaded") {
		t.Fatal(err)
	}
	model := playing(a, handstest.Play(marmotResult()))
	workAll(t, a)
	if runs := must(a.Hands(t.Context(), 5))(t); len(model.Requests()) != 1 || len(runs) != 1 || runs[0].State != HandDone {
		t.Errorf("%d calls: %+v", len(model.Requests()), runs)
	}
}

func TestARevisionDuringARunIsNeitherExaminedNorChallenged(t *testing.T) {
	a := trippedDecision(t)
	playing(a, func(r llm.Request) (any, error) {
		if r.Role == llm.Advocate {
			if _, err := a.Hold(t.Context(), Holding{Kind: mind.Decision, Key: "payments", Draft: mind.Draft{Value: new("Use both")}}); err != nil {
				return nil, err
			}
		}
		return handstest.Play(marmotResult())(r)
	})
	run := must(a.Challenge(t.Context(), "payments", ""))(t)
	if !must(a.Why(t.Context(), "payments"))(t).Overconfident || run.Proposals[0].NotMade == "" {
		t.Errorf("%+v", run)
	}
}

func TestAgentsSeeNothingThatAHandWrote(t *testing.T) {
	a, ctx := trippedDecision(t), t.Context()
	playing(a, handstest.Play(marmotResult()))
	run := must(a.Challenge(ctx, "payments", ""))(t)
	agent := *a
	agent.caller.Origin = mind.Origin{Kind: mind.Agent}
	seen := func(a *App) bool {
		return mentionsMarmot(t, must(a.Why(ctx, "payments"))(t), must(a.List(ctx, Filter{}))(t), must(a.Alerts(ctx))(t), must(a.Recall(ctx, "Marmot", 5))(t))
	}
	if _, err := agent.Hand(ctx, run.ID); err == nil || seen(&agent) || !seen(a) {
		t.Errorf("an agent can read it, or the person cannot (%v)", err)
	}
}

func TestForgettingReachesEveryRunThatDrewOnAnItem(t *testing.T) {
	a, ctx := trippedDecision(t), t.Context()
	stored := func() bool {
		return must(read(ctx, a, func(tx *store.Tx) (bool, error) {
			return mentionsMarmot(t, must(handRecords.All(tx))(t), must(tx.AllRevisions())(t), must(tx.Evidence("payments"))(t)), nil
		}))(t)
	}
	playing(a, handstest.Play(marmotResult()))
	must(a.Challenge(ctx, "payments", ""))(t)

	// The second Hand meets the word only in the first one's question, and the third fails with it in a reply.
	second := handstest.Sound()
	second.Questions = []hands.OpenQuestion{{Text: "Who runs Marmot?", RoutedTo: mind.ToFirehose}}
	playing(a, handstest.Play(second))
	startDue(t, a)
	workAll(t, a)
	playing(a, func(r llm.Request) (any, error) {
		if r.Role == llm.Advocate {
			return nil, llm.Fail(llm.Refusal, "")
		}
		return handstest.Play(marmotResult())(r)
	})
	_, _ = a.Challenge(ctx, "payments", "")

	if must(a.Forget(ctx, Forgetting{Items: []string{"2"}}))(t); !stored() || len(must(a.List(ctx, Filter{}))(t)) != 3 {
		t.Fatal("an item that no run read took something with it")
	}
	if done := must(a.Forget(ctx, Forgetting{Items: []string{"1"}}))(t); stored() || done.Entries != 2 {
		t.Errorf("the word is still stored, or %+v", done)
	}
	if why := must(a.Why(ctx, "payments"))(t); why.Hands[0].State != HandForgotten || why.Value != "Use Paybridge" {
		t.Errorf("%+v", why)
	}
}

func TestForgettingDuringARunStoresNothingOfIt(t *testing.T) {
	a := trippedDecision(t)
	playing(a, func(r llm.Request) (any, error) {
		if handstest.Stage(r) == handstest.Answer {
			if _, err := a.Forget(t.Context(), Forgetting{Items: []string{"1"}}); err != nil {
				return nil, err
			}
		}
		return handstest.Play(marmotResult())(r)
	})
	_, err := a.Challenge(t.Context(), "payments", "")
	if records := must(read(t.Context(), a, handRecords.All))(t); err == nil || mentionsMarmot(t, records) {
		t.Errorf("%v: %+v", err, records)
	}
}

func causesOf(runs []Hand) (causes []hands.Cause) {
	for _, run := range slices.Backward(runs) {
		causes = append(causes, run.Cause)
	}
	return causes
}

func holdFor(t *testing.T, a *App, kind mind.Kind, value string, d mind.Draft) {
	t.Helper()
	d.Value = &value
	must(a.Hold(t.Context(), Holding{Kind: kind, Draft: d}))(t)
}

func TestHandsStartByStakesWithinTheDayAndOnceForEachCause(t *testing.T) {
	a, ctx := trippedDecision(t), t.Context()
	must(write(ctx, a, func(tx *store.Tx) (bool, error) { return true, tx.SetSetting(config.HandsDailyRuns, "3") }))(t)
	holdFor(t, a, mind.Interest, "the cat came twice", mind.Draft{})
	holdFor(t, a, mind.Question, "who sings?", mind.Draft{RoutedTo: new(mind.ToHands)})
	holdFor(t, a, mind.Question, "who hums?", mind.Draft{})
	holdFor(t, a, mind.Opportunity, "a free desk", mind.Draft{Enables: new("quiet")})
	holdFor(t, a, mind.Opportunity, "a bid", mind.Draft{Enables: new("an exit"), Stakes: []string{"high"}})
	believe(t, a, "tea", "tea is best", mind.Draft{Confidence: new(0.9)})
	playing(a, handstest.Play(handstest.Sound()))
	for day, want := range []int{3, 2, 0} {
		a.now = func() time.Time { return testNow.AddDate(0, 0, day) }
		first := startDue(t, a)
		workAll(t, a)
		if second := startDue(t, a); first != want || second != 0 {
			t.Errorf("day %d: started %d and then %d", day, first, second)
		}
	}
	got := causesOf(must(a.Hands(ctx, 9))(t))
	if slices.Sort(got[:3]); !slices.Equal(got[:3], []hands.Cause{hands.Certainty, hands.Opportunity, hands.Tripped}) || len(got) != 5 {
		t.Error(got)
	}
	must(a.Respond(ctx, Response{Action: mind.Keep, Key: "payments"}))(t)
	ingestLines(t, a, map[string]string{"text": "From May the fee is 3.4%."})
	if n := startDue(t, a); n != 1 {
		t.Errorf("a new trip started %d", n)
	}
	must(a.CancelJobs(ctx, nil))(t)
	if last := must(a.Hands(ctx, 1))(t)[0]; last.State != HandCancelled || startDue(t, a) != 0 {
		t.Errorf("after its job was cancelled: %+v", last)
	}
}

func TestAChainOfHandsEnds(t *testing.T) {
	a, asked := openMind(t), 0
	playing(a, func(r llm.Request) (any, error) {
		asked++
		result := handstest.Sound()
		result.Questions = []hands.OpenQuestion{{Text: fmt.Sprint("And why ", asked), RoutedTo: mind.ToHands}}
		return handstest.Play(result)(r)
	})
	first := must(a.Investigate(t.Context(), "Why?", "", false))(t).Run
	for range 3 {
		startDue(t, a)
		workAll(t, a)
	}
	if runs := must(a.Hands(t.Context(), 9))(t); len(runs) != 2 || runs[0].Parent != first.ID || runs[0].Questions[0].RoutedTo != mind.ToFirehose {
		t.Errorf("%+v", runs)
	}
}

func TestAnAnomalyReachesThePersonOnlyIfItMattersAndIsUnexplained(t *testing.T) {
	for _, stakes := range []string{"low", "high"} {
		for _, confidence := range []float64{0.3, 0.7} {
			for _, questions := range [][]hands.OpenQuestion{nil, {{Text: "Did you?", RoutedTo: mind.ToHuman}}} {
				a, result := openMind(t), handstest.Sound()
				result.Confidence, result.Questions = confidence, questions
				playing(a, handstest.Play(result))
				holdFor(t, a, mind.Interest, "the gate was open", mind.Draft{Stakes: []string{stakes}})
				startDue(t, a)
				workAll(t, a)
				asked := slices.ContainsFunc(must(a.List(t.Context(), Filter{}))(t), func(e Entry) bool { return e.RoutedTo == mind.ToHuman })
				if asked != (stakes == "high" && confidence < 0.5) {
					t.Errorf("%s stakes at %v with %v: asked is %t", stakes, confidence, questions, asked)
				}
			}
		}
	}
}

func TestARunFromAnotherMindFollowsItsItems(t *testing.T) {
	a := trippedDecision(t)
	playing(a, handstest.Play(marmotResult()))
	must(a.Challenge(t.Context(), "payments", ""))(t)
	for here, kept := range map[int64]bool{7: true, 0: false} {
		must(write(t.Context(), a, func(tx *store.Tx) (bool, error) {
			record := archive.Record{Key: "payments", Body: must(json.Marshal(must(handRecords.All(tx))(t)[0]))(t)}
			ok := (&merge{tx: tx, items: map[int64]int64{1: here}}).renumberHand(&record)
			var r handRecord
			err := json.Unmarshal(record.Body, &r)
			if !ok || mentionsMarmot(t, r) != kept || slices.Contains(r.Items, 7) != kept {
				t.Errorf("as item %d: %+v", here, r)
			}
			return ok, err
		}))(t)
	}
}
