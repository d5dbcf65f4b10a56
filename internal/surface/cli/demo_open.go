package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
)

// showDemo serves a replayed Mind on a free port, with the clock stopped at morning.
func (c *cli) showDemo(ctx context.Context, state, rhythmFolder string, morning time.Time) error {
	clock := func() time.Time { return morning }
	a, err := app.Open(ctx, app.Options{State: state, Actor: mind.Human, Now: clock})
	if err != nil {
		return err
	}
	options := daemon.Options{Listen: "127.0.0.1:0", Login: true, Log: slog.New(slog.DiscardHandler), Ready: func(s daemon.Started) error {
		if c.json {
			return c.serving(s)
		}
		_, err := fmt.Fprintf(c.stdout, "Showing an invented Mind at %s until you press Ctrl-C. Your own is not touched.\n", s.URL)
		c.logIn(s)
		return err
	}}
	options.Mount = c.surfaces(a, vibe.Options{Dir: rhythmFolder, Now: clock}, false)
	return errors.Join(daemon.Run(ctx, a, options), a.Close())
}
