// Package app has the product's operations, one typed method each. Surfaces
// call them and hold no rules of their own.
package app

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Options say which Mind to open, and for whom.
type Options struct {
	State string           // empty for the environment's or the default
	Mind  string           // which of the Minds there; empty for the environment's or the default
	Actor mind.Actor       // set by the surface, never by an input
	Name  string           // which agent or member that is, if known
	Now   func() time.Time // nil for Clock

	WordsOnly bool // use no local models, whatever the settings say
}

// An App is an open Mind, as one actor uses it. It is safe for many goroutines.
type App struct {
	store      *store.Store
	caller     Caller
	now        func() time.Time
	asOf       time.Time
	repository string // where an agent works
	memory     *memory
	minds      *minds
	local      *localModels

	home *time.Location // the server's zone, if now is in a caller's

	given     llm.Model // nil for the configured provider
	distiller *string   // the model that ingests queue items for, or nil for none
	adopted   *Adoption
}

// Open opens a Mind, creating it on first use, from a Python mind.json if there is one.
func Open(ctx context.Context, o Options) (*App, error) {
	named, err := namedState(o.State)
	if err != nil {
		return nil, err
	}
	path := databaseFor(named)
	if o.Now == nil {
		if o.Now, err = Clock(); err != nil {
			return nil, err
		}
	}
	name, err := ChosenMind(o.Mind)
	if err != nil {
		return nil, err
	}
	source, err := findLegacy(named, path)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	a := &App{store: s, caller: Caller{Role: Operator, Origin: mind.Origin{Kind: o.Actor, Name: o.Name}}, now: o.Now, memory: &memory{}}
	a.minds = mindsAround(a)
	if !o.WordsOnly {
		a.local = &processModels
	}
	if name != store.DefaultMind {
		a, err = a.Beside(ctx, name)
	} else if source != nil {
		a.adopted, err = a.adopt(ctx, source)
	}
	if err != nil {
		_ = s.Close() // the first error is the one to report
		return nil, err
	}
	return a, nil
}

// Close releases the Mind.
func (a *App) Close() error { return a.store.Close() }

// Now returns the time, which is the chosen moment for a view made by AsOf.
func (a *App) Now() time.Time {
	if a.asOf.IsZero() {
		return a.now()
	}
	return a.asOf
}

// AsOf returns a view, for reading, of the Mind as it stood at a moment.
func (a *App) AsOf(at time.Time) *App {
	past := *a
	past.asOf = at
	return &past
}

// Clock returns the wall clock, or the fixed one that MINDFUL_HARNESS_NOW sets.
func Clock() (func() time.Time, error) {
	fixed := os.Getenv("MINDFUL_HARNESS_NOW")
	if fixed == "" {
		// The store compares times in microseconds.
		return func() time.Time { return time.Now().Truncate(time.Microsecond) }, nil
	}
	at, err := time.Parse(time.RFC3339, fixed)
	if err != nil {
		return nil, fault.Invalid(fmt.Sprintf("MINDFUL_HARNESS_NOW is %q, which is not a time", fixed), "write it like 2026-12-21T09:00:00+01:00")
	}
	return func() time.Time { return at }, nil
}

func read[T any](ctx context.Context, a *App, do func(*store.Tx) (T, error)) (result T, err error) {
	if err := a.caller.Needs(ReadMind); err != nil {
		return result, err
	}
	err = a.store.Read(ctx, a.Now(), func(tx *store.Tx) error {
		result, err = do(tx)
		return err
	})
	return result, err
}

func write[T any](ctx context.Context, a *App, do func(*store.Tx) (T, error)) (result T, err error) {
	if err := a.caller.Needs(ChangeMind); err != nil {
		return result, err
	}
	if !a.asOf.IsZero() {
		return result, fault.Invalid("the past cannot be changed", "leave out --as-of")
	}
	err = a.store.Write(ctx, a.now(), func(tx *store.Tx) error {
		result, err = do(tx)
		return err
	})
	return result, err
}
