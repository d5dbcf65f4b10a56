package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Task is something that a server does for every Mind again and again: soon after a change, and otherwise now and then.
type Task struct {
	Name       string        // is stored
	Rest       time.Duration // at the least between two times, however much changes
	Every      time.Duration
	NeedsModel bool
	Local      bool // it reads this machine's files, which a worker on PostgreSQL may lack
	do         func(ctx context.Context, a *App, o WorkerOptions) (next time.Duration, err error)
}

// Tasks is the one table of them, for both databases.
var Tasks = []Task{
	{Name: "delivering", Rest: 500 * time.Millisecond, Every: time.Minute, do: deliverTask}, // time alone can open an alert, or bring the brief
	{Name: "judging", Rest: 500 * time.Millisecond, Every: 5 * time.Minute, do: judgeTask},  // the models may be fetched with no change to the Mind
	{Name: "starting", Rest: 5 * time.Second, Every: 15 * time.Minute, NeedsModel: true, do: startHandsTask},
	{Name: "testing file tripwires", Rest: 30 * time.Second, Every: 30 * time.Second, Local: true, do: checkFilesTask},
}

// idleAfter is how long a task leaves a Mind for which it has nothing to do.
const idleAfter = time.Hour

// Do does the task once, and returns how long the Mind can then be left if it does not change.
func (t Task) Do(ctx context.Context, a *App, o WorkerOptions) (time.Duration, error) {
	if err := a.caller.Needs(RunServer); err != nil {
		return t.Every, err
	}
	next, err := t.do(ctx, a, o)
	return cmp.Or(next, t.Every), err
}

func deliverTask(ctx context.Context, a *App, o WorkerOptions) (time.Duration, error) {
	channels, err := read(ctx, a, channelRecords.All)
	if err != nil {
		return 0, err
	}
	if len(channels) == 0 {
		o.Delivered(a.MindName(), Delivered{})
		return idleAfter, nil
	}
	delivered, err := a.Deliver(ctx)
	if o.Delivered(a.MindName(), delivered); delivered.Held > 0 {
		return 30 * time.Second, err
	}
	return 0, err
}

// judgeTask changes the Mind as it works, and so comes round again until nothing is left.
// It logs no causes, since a model's answer may quote an item.
func judgeTask(ctx context.Context, a *App, o WorkerOptions) (time.Duration, error) {
	settings, err := a.settings(ctx)
	if err != nil || !a.hasJudge(settings) {
		return 0, err
	}
	noticed, err := a.Notice(ctx, Noticing{Within: time.Minute})
	if len(noticed.Alerts) > 0 {
		o.Log(a.MindName()).Info("judged", "alerts", len(noticed.Alerts), "items_left", noticed.Items)
	}
	if len(noticed.Errors) > 0 {
		o.Log(a.MindName()).Warn("the model could not judge; `jobs` says why")
	}
	return 0, err
}

func startHandsTask(ctx context.Context, a *App, o WorkerOptions) (time.Duration, error) {
	started, err := a.StartDueHands(ctx)
	if err == nil && started > 0 {
		o.Log(a.MindName()).Info("started Hands", "hands", started)
	}
	return 0, err
}

func checkFilesTask(ctx context.Context, a *App, _ WorkerOptions) (time.Duration, error) {
	err := a.Check(ctx)
	return 0, err
}

// What a worker has unless it is told otherwise.
const (
	DefaultJobs        = jobs.AtOnce
	DefaultRescueAfter = time.Minute
)

// WorkerOptions say how one process works in the background.
type WorkerOptions struct {
	Jobs        int           // for a model, at a time
	RescueAfter time.Duration // the work of a process that has died is handed out again
	WithLLM     bool          // queue new items for a model, and start Hands

	Log      func(mind string) *slog.Logger
	QueueLog *slog.Logger // for River, and failures of the store
	// These hear of each read of a source and each round of delivery.
	Synced    func(mind string, s Synced)
	Delivered func(mind string, d Delivered)
}

// Check refuses numbers that are out of range.
func (o WorkerOptions) Check() error {
	const mostJobs = 1000
	switch {
	case o.Jobs < 1 || o.Jobs > mostJobs:
		return fault.Invalid(fmt.Sprintf("%d jobs cannot run at a time", o.Jobs), fmt.Sprintf("give --jobs a number from 1 to %d", mostJobs))
	case o.RescueAfter < time.Second:
		return fault.Invalid(fmt.Sprintf("%v is too soon to take a worker for dead", o.RescueAfter), "give --rescue-after 1s or more")
	}
	return nil
}
