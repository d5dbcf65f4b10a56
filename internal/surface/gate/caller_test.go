package gate

import (
	"context"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func TestATokenThatCannotBeLookedUpIsNotStillAdmitted(t *testing.T) {
	for name, c := range map[string]struct {
		held *app.App
		err  error
		want bool
	}{"good": {&app.App{}, nil, true}, "revoked": {}, "unanswered": {err: context.Canceled}} {
		again := func(context.Context) (*app.App, error) { return c.held, c.err }
		if got := StillAdmitted(context.WithValue(t.Context(), callerKey{}, caller{again: again})); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
