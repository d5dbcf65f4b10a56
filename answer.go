package mindful

import (
	"context"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Keep says that an entry still holds, and answers what its open alert names. The reason may be empty.
func (m *Mind) Keep(ctx context.Context, key, reason string) (Entry, error) {
	return changedEntry(m.app.Respond(ctx, app.Response{Action: mind.Keep, Key: key, Reason: reason}))
}

// Dismiss says that what an entry's open alert names is beside the point.
func (m *Mind) Dismiss(ctx context.Context, key, reason string) (Entry, error) {
	return changedEntry(m.app.Respond(ctx, app.Response{Action: mind.Dismiss, Key: key, Reason: reason}))
}

// Snooze puts off what an entry's open alert names. New evidence still comes through.
func (m *Mind) Snooze(ctx context.Context, key string, until time.Time) (Entry, error) {
	return changedEntry(m.app.Respond(ctx, app.Response{Action: mind.Snooze, Key: key, Until: until}))
}

// Retire stops holding an entry, and flags what rests on it.
func (m *Mind) Retire(ctx context.Context, key, reason string) (Entry, error) {
	return changedEntry(m.app.Respond(ctx, app.Response{Action: mind.Retire, Key: key, Reason: reason}))
}
