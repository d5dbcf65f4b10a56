package app

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
)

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
			record := archive.Record{Key: "payments", Body: must(json.Marshal(must(handShelf.All(tx))(t)[0]))(t)}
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
