package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const findMindsEvery = 2 * time.Second

// keepAll runs the tasks of every Mind in a SQLite file, and of each that is made later, until ctx ends.
func (d *daemon) keepAll(ctx context.Context, withLLM bool) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	kept := map[string]bool{}
	chore{name: "listing the Minds", every: findMindsEvery, do: func(ctx context.Context) error {
		names, err := d.app.Minds(ctx)
		for _, name := range names {
			if kept[name] {
				continue
			}
			a, err := d.app.Beside(ctx, name)
			if err != nil {
				return err
			}
			kept[name] = true
			k := &keeper{app: a, log: d.logFor(name), tally: &d.tally}
			for _, task := range k.tasks(withLLM) {
				tasks.Go(func() { task(ctx) })
			}
		}
		return err
	}}.run(ctx, d.log)
}

// logFor names a Mind, unless it is the one that the process was started on.
func (d *daemon) logFor(mind string) *slog.Logger {
	if mind == d.app.MindName() {
		return d.log
	}
	return d.log.With("mind", mind)
}

// A keeper does one Mind's tasks.
type keeper struct {
	app     *app.App
	log     *slog.Logger
	tally   *tally
	changes Changes
	held    int // this Mind's share of the tally's
}

func (k *keeper) tasks(withLLM bool) []func(context.Context) {
	reader, chores := k.app, []chore{
		{name: "testing file tripwires", do: k.checkFiles, every: checkFilesEvery},
		{name: "delivering", do: k.deliver, every: deliverEvery, on: &k.changes, rest: deliverRest},
		{name: "judging", do: k.judge, every: judgeEvery, on: &k.changes, rest: judgeRest},
		{name: "working the job queue", do: k.workJobs, every: restartJobsAfter},
	}
	if withLLM {
		reader = k.app.Distilling("")
		chores = append(chores, chore{name: "starting Hands", do: k.startHands, every: startHandsEvery, on: &k.changes, rest: startHandsRest})
	}
	tasks := []func(context.Context){newSchedule(reader, k.log, &k.changes, k.tally).run}
	for _, c := range chores {
		tasks = append(tasks, func(ctx context.Context) { c.run(ctx, k.log) })
	}
	return tasks
}
