package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// ErrNoModel is in the chain of the error for model work that has no model to do it.
var ErrNoModel = llm.ErrUnavailable

// Challenge has a Hand challenge an entry, and waits for it. With no model it
// queues nothing. If the model fails, the run is returned too, and stays queued.
func (a *App) Challenge(ctx context.Context, key, model string) (Hand, error) {
	if err := a.mayAsk(model, "start a Hand"); err != nil {
		return Hand{}, err
	}
	e, err := read(ctx, a, func(tx *store.Tx) (mind.Entry, error) { return liveEntry(tx, key) })
	if err == nil {
		err = checkClaims(key, e.Kind)
	}
	if err != nil {
		return Hand{}, err
	}
	return a.request(ctx, key, hands.Challenge, model)
}

// An Investigation is a question, and what was done about it.
type Investigation struct {
	Question  Entry    `json:"question"`
	ModelUsed bool     `json:"model_used"`
	Run       *Hand    `json:"run,omitempty"`
	Results   []Result `json:"results,omitempty"` // of a search, if no run finished
}

const searchedInstead = 5

// Investigate holds a question for the Hands, and waits for one to look into it.
// With no model it searches the Mind. It does so too if the model fails, and returns the cause.
func (a *App) Investigate(ctx context.Context, text, model string, noModel bool) (in Investigation, err error) {
	if err := a.mayAsk(model, "start a Hand"); err != nil {
		return in, err
	}
	held, err := a.Hold(ctx, Holding{Kind: mind.Question, Draft: mind.Draft{Value: &text, RoutedTo: new(mind.ToHands)}})
	if err != nil {
		return in, err
	}
	in.Question = held.Entry
	var failure error
	if !noModel {
		var run Hand
		if run, failure = a.request(ctx, held.Key, hands.Question, model); run.ID != "" {
			in.Run, in.ModelUsed = &run, failure == nil
		}
	}
	if in.ModelUsed {
		return in, nil
	}
	if errors.Is(failure, ErrNoModel) {
		failure = nil
	}
	found, err := a.Recall(ctx, held.Value, searchedInstead+1)
	found = without(found, func(r Result) bool { return r.ID == held.Key })
	in.Results = found[:min(len(found), searchedInstead)]
	return in, cmp.Or(failure, err)
}

func (a *App) request(ctx context.Context, key string, cause hands.Cause, model string) (Hand, error) {
	if _, err := a.model(ctx, model); err != nil {
		return Hand{}, a.failureTold(err)
	}
	id, err := write(ctx, a, func(tx *store.Tx) (string, error) { return a.queueRequested(tx, key, cause, model) })
	if err != nil {
		return Hand{}, err
	}
	worked, failure := a.Work(ctx, Shift{Run: id})
	run, err := a.Hand(ctx, id)
	if err != nil || run.State == HandDone {
		return run, err
	}
	return run, cmp.Or(failure, fault.Failed(cmp.Or(strings.Join(worked.Errors, "; "), run.Problem, "the run did not finish; `jobs` says why"), ""))
}

// queueRequested takes up a run that is already waiting, so that its finished calls are not paid for again.
func (a *App) queueRequested(tx *store.Tx, key string, cause hands.Cause, model string) (string, error) {
	waiting, err := handShelf.In(tx, HandWaiting)
	if err != nil {
		return "", err
	}
	for _, r := range waiting {
		if r.Key == key {
			return r.ID, r.enqueue(tx, model)
		}
	}
	s, err := a.state(tx)
	if err != nil {
		return "", err
	}
	e, ok := s.Entry(key)
	if !ok {
		return "", mind.NoSuchEntry(key)
	}
	r := handRecord{Hand: Hand{HandName: HandName{Cause: cause}, Key: key, Requested: true, Depth: 1}}
	for _, call := range callsFor(s, e) {
		r.Covers = append(r.Covers, call.id)
	}
	err = r.start(tx, model)
	return r.ID, err
}
