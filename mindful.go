// Package mindful opens a Mind from Go: the same one that the mindful-harness
// command uses, under the same locks. What it writes has the origin "human".
package mindful

import (
	"cmp"
	"context"
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Mind holds beliefs and decisions, and watches what it reads for evidence
// against them. It is safe for many goroutines, and many processes may open one.
type Mind struct {
	app    *app.App
	judges bool
}

// Open opens the Mind at path, creating it on first use. An empty path means
// the one that the command uses: $MINDFUL_HARNESS_STATE, or ~/.mindful-harness/mind.db.
// A postgres:// address may stand for the path, and $MINDFUL_HARNESS_MIND says which of the Minds there.
func Open(ctx context.Context, path string) (*Mind, error) { return OpenWith(ctx, path, Options{}) }

// Options change how a Mind is opened.
type Options struct {
	// LocalJudge has the local models judge what is read, so that a plain sentence raises alerts
	// with no tripwire. They need `mindful-harness meaning fetch`, and about 1.7 GB of memory.
	LocalJudge bool
}

// OpenWith is Open with options.
func OpenWith(ctx context.Context, path string, o Options) (*Mind, error) {
	a, err := app.Open(ctx, app.Options{State: path, Actor: mind.Human, WordsOnly: !o.LocalJudge})
	if err != nil {
		return nil, err
	}
	if o.LocalJudge {
		if set, on, err := a.MeaningSet(ctx); err != nil || !on || !set.Installed() {
			return nil, errors.Join(cmp.Or(err, errors.New("the local models are turned off or not downloaded; run `mindful-harness meaning fetch`")), a.Close())
		}
	}
	return &Mind{a, o.LocalJudge}, nil
}

// Close releases the Mind.
func (m *Mind) Close() error { return m.app.Close() }

func each[From, To any](all []From, convert func(From) To) (converted []To) {
	for _, one := range all {
		converted = append(converted, convert(one))
	}
	return converted
}
