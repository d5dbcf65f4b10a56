package app

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func meteredMind(t *testing.T, cost float64) (*App, *llmtest.Script) {
	script := llmtest.Func(func(llm.Request) (any, error) { return struct{}{}, nil })
	script.CostUSD = cost
	a := openMind(t)
	a.given = script
	return a, script
}

func (a *App) callOnce(ctx context.Context, j store.Job) error {
	m, err := a.model(ctx, j.Model)
	if err == nil {
		_, err = m.Complete(ctx, llm.Request{Role: llm.Distiller, Prompt: "twelve bytes"})
	}
	return err
}

func TestTheCapOnCallsLiftsAtLocalMidnight(t *testing.T) {
	a, script := meteredMind(t, 0.01)
	now := time.Date(2026, 12, 21, 23, 59, 0, 0, time.FixedZone("", -8*3600))
	a.now = func() time.Time { return now }
	must(a.Configure(t.Context(), config.DailyCalls, "4"))(t)
	queueJobs(t, a, itemJobs(6)...)
	if w, _ := workWith(t, a, store.Round{}, a.callOnce); w.Done != 4 || len(script.Requests()) != 4 || !strings.Contains(w.Errors[0], config.DailyCalls) {
		t.Fatalf("%+v", w)
	}
	now = now.Add(time.Minute)
	workWith(t, a, store.Round{}, a.callOnce)
	u := must(a.Usage(t.Context(), 7))(t)
	if u.Today.Calls != 2 || u.Today.CostUSD != 0.02 || u.Today.InputTokens != 6 || len(u.Earlier) != 1 || u.Earlier[0].Date != "2026-12-21" {
		t.Errorf("%+v", u)
	}
}

func TestCallsThatFitOnlyOneAtATimeTakeTurns(t *testing.T) {
	a, _ := meteredMind(t, 0.001)
	room := 1.5 * llm.Config{Model: "haiku"}.MostCost(llm.Request{})
	must(a.Configure(t.Context(), config.DailyCost, string(must(json.Marshal(room))(t))))(t)
	queueJobs(t, a, itemJobs(12)...)
	if w, _ := workWith(t, a, store.Round{}, a.callOnce); w.Done != 12 {
		t.Errorf("%+v", w)
	}
}

func TestOnlyACallOfUnknownCostKeepsItsReservation(t *testing.T) {
	for _, c := range []struct {
		err   error
		usage llm.Usage
		want  store.Cost
	}{
		{llm.Fail(llm.Timeout, ""), llm.Usage{InputTokens: 9, CostUSD: 0.00002}, 500},
		{context.Canceled, llm.Usage{}, 500},
		{llm.Fail(llm.RateLimited, ""), llm.Usage{}, 0},
		{llm.Fail(llm.NotJSON, ""), llm.Usage{InputTokens: 9, CostUSD: 0.00002}, 20},
		{nil, llm.Usage{CostUSD: -3}, 0},
	} {
		if got := settle(store.Call{Cost: 500}, c.usage, c.err); got.Cost != c.want {
			t.Errorf("after %v the cost is %d, want %d", c.err, got.Cost, c.want)
		}
	}
}

func TestEachRoleHasItsModel(t *testing.T) {
	t.Setenv("MINDFUL_HARNESS_INGESTION_MODEL", "small")
	t.Setenv("MINDFUL_HARNESS_HANDS_MODEL", "")
	want := map[llm.Role]string{
		llm.Distiller: "small", llm.Suggester: "small", llm.Verifier: "small", llm.Worker: "sonnet", llm.Advocate: "sonnet", llm.Questioner: "sonnet",
	}
	for role, name := range want {
		if got := modelFor(nil, role); got != name {
			t.Errorf("the %s is %s, want %s", role, got, name)
		}
	}
	if got := modelFor(config.Values{config.VerifierModel: "other"}, llm.Verifier); got != "other" {
		t.Errorf("the verifier is %s", got)
	}
}

func TestAnImportCannotChooseWhereTextIsSent(t *testing.T) {
	var file strings.Builder
	out := archive.NewWriter(&file)
	for _, s := range []archive.Setting{
		{Name: config.Provider, Value: "openai"}, {Name: config.BaseURL, Value: "http://models.example/v1"},
		{Name: config.DailyCost, Value: "900"}, {Name: "review.belief_days", Value: "3"},
	} {
		must(0, out.Write(archive.Line{Setting: &s}))(t)
	}
	must(0, out.Write(archive.Line{Counters: &archive.Counters{}}))(t)
	must(0, out.Close())(t)
	a := openMind(t)
	must(a.Import(t.Context(), strings.NewReader(file.String())))(t)
	if got := slices.Collect(maps.Keys(must(a.Settings(t.Context()))(t))); !slices.Equal(got, []string{"review.belief_days"}) {
		t.Errorf("the import set %v", got)
	}
}
