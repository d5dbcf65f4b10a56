package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// offerModels downloads the Mind's local models if they are missing and a
// person is watching. Whatever happens, the command can go on: it must use the
// context that is returned, since Ctrl-C here stops only the download.
func (c *cli) offerModels(ctx context.Context, a *app.App) context.Context {
	_, typing := terminal(c.stdin)
	_, watching := terminal(c.stderr)
	if !typing || !watching || c.json || c.caller != nil || ctx.Err() != nil {
		return ctx
	}
	set, on, err := a.MeaningSet(ctx)
	if err != nil || !on || set.Installed() {
		return ctx // judging reports a bad setting
	}
	c.warn(fmt.Sprintf("downloading the local models that read for meaning, once (%s); Ctrl-C skips that for now, "+
		"and `mindful-harness config meaning off` for good", megabytes(set.Size())))

	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	err = c.fetchModels(ctx, set, "")
	signal.Stop(interrupts)
	switch {
	case err == nil:
	case ctx.Err() == nil:
		c.warn("warning: going on with words only: " + err.Error())
	case len(interrupts) > 0: // and not a request to terminate
		c.warn("warning: going on with words only; `mindful-harness meaning fetch` carries the download on")
		return untilNextSignal(ctx)
	}
	return ctx
}

// untilNextSignal revives a context that a signal ended. As in main, the next
// signal asks for a clean stop, and the one after that ends the process.
func untilNextSignal(ctx context.Context) context.Context {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
