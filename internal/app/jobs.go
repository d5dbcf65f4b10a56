package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The kinds of job.
const (
	distilJob = "distil"
	handJob   = "hand"
)

// A job is one piece of model work. It holds no text from an item, and its
// handler must be safe to run twice.
type job struct {
	Kind    string `json:"kind"`
	Item    int64  `json:"item,omitempty"`
	Version int    `json:"version,omitempty"`
	Run     string `json:"run,omitempty"`   // of a Hand
	Model   string `json:"model,omitempty"` // overrides the configured one
	Why     string `json:"why,omitempty"`   // it was worth a call
	Urgent  bool   `json:"urgent,omitempty"`
}

// enqueue adds a job in the caller's transaction, unless the same work is already waiting.
func enqueue(tx *store.Tx, j job) error { return nil }

func (a *App) handle(ctx context.Context, j job) error {
	if j.Kind == handJob {
		return a.runHand(ctx, j)
	}
	return a.distil(ctx, j)
}

// A Shift says which jobs to work through.
type Shift struct {
	Item     int64  // only this item's, and the Hands that they start
	Run      string // only this Hand's
	Progress func(Worked)
}

// Worked says what a shift did.
type Worked struct {
	Done    int      `json:"done"`
	Waiting int      `json:"waiting"`
	Parked  int      `json:"parked"`
	Errors  []string `json:"errors"` // each distinct cause once
}

// Work runs waiting jobs, trying each at most once, and returns when none is left to try.
func (a *App) Work(ctx context.Context, s Shift) (Worked, error) { return Worked{}, nil }

// model returns the configured model, which records each call and keeps to the
// daily caps. It picks the model's name by each request's role, unless name is given.
func (a *App) model(ctx context.Context, name string) (llm.Model, error) { return nil, nil }
