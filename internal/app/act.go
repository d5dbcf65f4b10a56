package app

import (
	"context"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Act records an action, unless it has become a habit that needs approval first.
func (a *App) Act(ctx context.Context, signature, situation string, approve bool) (mind.Habit, error) {
	return write(ctx, a, func(tx *store.Tx) (mind.Habit, error) {
		act := mind.Act{
			Signature: secret.Mask(strings.TrimSpace(signature)), Context: secret.Mask(strings.TrimSpace(situation)),
			Approved: approve, Actor: a.caller.Origin.Kind, At: tx.Now,
		}
		repeats, err := tx.Repeats(act)
		if err != nil {
			return mind.Habit{}, err
		}
		habit, err := mind.Gate(act, repeats)
		if err != nil {
			return habit, err
		}
		return habit, tx.AddAct(act)
	})
}
