package app

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An earlierCall is a reply that has been paid for.
type earlierCall struct {
	Request string          `json:"request"` // a digest
	Model   string          `json:"model"`
	Reply   json.RawMessage `json:"reply"`
}

// A handTry is one attempt at a run. As a Model, it replays what earlier attempts were told.
type handTry struct {
	*handLibrary
	run     handRecord
	task    hands.Task
	subject mind.Entry
	high    bool // its stakes

	model      llm.Model
	modelName  string
	replies    []earlierCall
	callFailed bool
}

func (a *App) runHand(ctx context.Context, j job) error {
	t, err := write(ctx, a, func(tx *store.Tx) (*handTry, error) { return a.takeUp(tx, j.Run) })
	if t == nil || err != nil {
		return err
	}
	if t.model, err = a.model(ctx, j.Model); err != nil {
		return err
	}
	t.modelName = j.Model
	reviewed, err := hands.Run(ctx, t, t.handLibrary, t.task)
	if err == nil {
		err = t.update(ctx, func(tx *store.Tx, r *handRecord) error { return t.apply(tx, r, reviewed) })
	}
	if err != nil && ctx.Err() == nil {
		if !t.callFailed && len(t.replies) > 0 {
			t.replies = t.replies[:len(t.replies)-1] // replaying it would only fail again
		}
		_ = t.save(ctx, err.Error()) // the run's own error is the one to report
	}
	return err
}

// takeUp returns nil for a run that has nothing left to do.
func (a *App) takeUp(tx *store.Tx, id string) (*handTry, error) {
	r, err := handShelf.Get(tx, id)
	if r == nil || r.State != HandWaiting {
		return nil, err
	}
	hand := *a
	hand.origin = r.origin()
	s, err := hand.state(tx)
	if err != nil {
		return nil, err
	}
	e, ok := s.Entry(r.Key)
	if !ok || (e.Status != mind.Open && !r.Requested) {
		r.State, r.Replies = HandDropped, nil
		return nil, r.put(tx)
	}
	stakes := s.Stakes(e)
	return &handTry{
		handLibrary: &handLibrary{app: &hand, items: map[int64]bool{}, entries: map[string]mind.Entry{}},
		run:         *r, subject: e, high: len(stakes.High) > 0,
		task: hands.Task{Cause: r.Cause, Key: e.Key, Value: e.Value, Stakes: stakes.String(), Date: tx.Now.Format(time.DateOnly)},
	}, nil
}

func (t *handTry) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	request := digestOf(t.modelName, r.Role, r.System, r.Prompt)
	if n := len(t.replies); n < len(t.run.Replies) && t.run.Replies[n].Request == request {
		earlier := t.run.Replies[n]
		t.replies = append(t.replies, earlier)
		return llm.Reply{JSON: earlier.Reply, Usage: llm.Usage{Model: earlier.Model}}, nil
	}
	reply, err := t.model.Complete(ctx, r)
	if t.callFailed = err != nil || !json.Valid(reply.JSON); t.callFailed {
		return reply, err
	}
	t.replies = append(t.replies, earlierCall{Request: request, Model: reply.Model, Reply: secret.MaskAll(reply.JSON)})
	return reply, t.save(ctx, "")
}

func (t *handTry) save(ctx context.Context, problem string) error {
	return t.update(ctx, func(_ *store.Tx, r *handRecord) error {
		r.Replies, r.Problem = t.replies, problem
		return nil
	})
}

// update changes a run that is still waiting, unless something that it read has been forgotten since.
func (t *handTry) update(ctx context.Context, change func(*store.Tx, *handRecord) error) error {
	_, err := write(ctx, t.app, func(tx *store.Tx) (none struct{}, err error) {
		r, err := handShelf.Get(tx, t.run.ID)
		if r == nil || r.State != HandWaiting {
			return none, err
		}
		r.Items = slices.Sorted(maps.Keys(t.items))
		for _, id := range r.Items {
			if it, err := tx.Item(id); err != nil {
				return none, err
			} else if it == nil {
				return none, fault.Failed("an item was forgotten while a Hand was reading it", "the next try starts afresh")
			}
		}
		if err := change(tx, r); err != nil {
			return none, err
		}
		return none, r.put(tx)
	})
	return err
}
