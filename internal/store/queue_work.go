package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"
)

const (
	tickEvery     = time.Second
	retryAfter    = 2 * time.Second // a failure of the store
	tasksAtOnce   = 4
	sourcesAtOnce = 8
)

// A Worker is what one process does with the queue. A function that returns a wait is called again after it.
type Worker struct {
	Jobs        int           // at a time
	RescueAfter time.Duration // the work of a process that has died is handed out again
	Log         *slog.Logger

	Job    func(ctx context.Context, mind string, id int64) (wait time.Duration, err error)
	Source func(ctx context.Context, mind string, number int64) (wait time.Duration, err error)
	// Tasks are done for every Mind again and again, each on a queue of its name. A nil one is left to other workers.
	Tasks map[string]func(ctx context.Context, mind string) error
}

// Work works the queue for all Minds until ctx ends. Once it has begun, it outlasts any failure of the database.
func (s *Store) Work(ctx context.Context, c Worker) error {
	config := &river.Config{
		Logger: c.Log, Workers: river.NewWorkers(), MaxAttempts: mostAttempts, RetryPolicy: steadily{},
		// The cooldown is a gap between one job and the next.
		PollOnly: true, FetchPollInterval: 500 * time.Millisecond, FetchCooldown: 2 * time.Millisecond,
		// River rescues only what has timed out, but see handle.
		JobTimeout: c.RescueAfter, RescueStuckJobsAfter: c.RescueAfter, JobStuckThreshold: 24 * time.Hour,
		CompletedJobRetentionPeriod: time.Minute,
		Queues: map[string]river.QueueConfig{
			modelQueue: {MaxWorkers: c.Jobs}, sourceQueue: {MaxWorkers: sourcesAtOnce}, tickQueue: {MaxWorkers: 1},
		},
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(tickEvery), func() (river.JobArgs, *river.InsertOpts) {
			// Not unique, or one that died with its worker would hold up all that follow.
			return tickArgs{}, &river.InsertOpts{Queue: tickQueue}
		}, &river.PeriodicJobOpts{RunOnStart: true})},
	}
	for name, do := range c.Tasks {
		if do != nil {
			config.Queues[name] = river.QueueConfig{MaxWorkers: tasksAtOnce}
		}
	}
	tasks := slices.Sorted(maps.Keys(c.Tasks))
	handle(ctx, config, func(ctx context.Context, a modelArgs) (time.Duration, error) { return c.Job(ctx, a.Mind, a.Job) })
	handle(ctx, config, func(ctx context.Context, a sourceArgs) (time.Duration, error) { return c.Source(ctx, a.Mind, a.Source) })
	handle(ctx, config, func(ctx context.Context, a taskArgs) (time.Duration, error) { return 0, c.Tasks[a.Task](ctx, a.Mind) })
	handle(ctx, config, func(ctx context.Context, _ tickArgs) (time.Duration, error) { return 0, s.explain(s.tick(ctx, tasks)) })
	client, err := river.NewClient(riverdatabasesql.New(s.db), config)
	if err == nil {
		err = client.Start(ctx)
	}
	if err == nil {
		<-client.Stopped()
	}
	if errors.Is(err, context.Canceled) { // it was stopped as it began
		return nil
	}
	return s.explain(err)
}

// handle gives do a context that ends with the process, and not at River's timeout. So long work
// is never cut short, and if River hands it out again meanwhile, its lock turns the second worker away.
func handle[T river.JobArgs](process context.Context, config *river.Config, do func(context.Context, T) (time.Duration, error)) {
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, j *river.Job[T]) (err error) {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(process, cancel)()
		defer func() {
			if cause := recover(); cause != nil { // River would store its words, which may quote an item
				config.Logger.Error("a bug, worth reporting", "in", j.Kind, "panic", fmt.Sprintf("%T", cause))
				err = river.JobSnooze(time.Minute)
			}
		}()
		wait, err := do(ctx, j.Args)
		switch {
		case err != nil && ctx.Err() != nil:
			return river.JobSnooze(0)
		case err != nil:
			config.Logger.Warn("queued work failed, and will be tried again", "kind", j.Kind, "cause", err)
			return errors.New("see the worker's log")
		case wait > 0:
			return river.JobSnooze(wait)
		}
		return nil
	}))
}

// steadily waits a little longer after each attempt, where River's own policy soon waits for hours.
type steadily struct{}

func (steadily) NextRetry(j *rivertype.JobRow) time.Time {
	return time.Now().Add(retryAfter * time.Duration(min(max(j.Attempt, 1), 30)))
}

const (
	tickQueue    = "tick"
	sourceQueue  = "reading"
	insertAtOnce = 1000
)

type tickArgs struct{}

func (tickArgs) Kind() string { return "tick" }

type taskArgs struct {
	Mind string `json:"mind"`
	Task string `json:"duty"`
}

func (taskArgs) Kind() string { return "duty" }

type sourceArgs struct {
	Mind   string `json:"mind"`
	Source int64  `json:"source"` // its record's number, since a name may come from a feed
}

func (sourceArgs) Kind() string { return "source" }

// OfferSource has a worker read the source that is stored on a record set, unless one is about to.
func (s RecordSet[T]) OfferSource(t *Tx, id string) error {
	number, err := one[int64](t, "SELECT seq FROM records WHERE mind_id = $1 AND kind = $2 AND id = $3", string(s), id)
	if err != nil {
		return err
	}
	return t.insert(once(sourceArgs{t.store.name, number}, sourceQueue))
}

// Numbered returns the record that an offer points to, or nil.
func (s RecordSet[T]) Numbered(t *Tx, number int64) (*T, error) {
	return first(s.where(t, "AND seq = $3", number))
}

// TaskDone records that a task has seen the Mind as it was at some counters.
// It is next done from earliest if the Mind differs from that, and otherwise at latest.
func (t *Tx) TaskDone(name string, seen Counters, earliest, latest time.Time) error {
	return t.exec(`INSERT INTO duties (mind_id, duty, version, earliest, latest) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (mind_id, duty) DO UPDATE SET version = $3, earliest = $4, latest = $5`,
		name, fmt.Sprint(seen.Seq, seen.LastItem, seen.Watch, seen.Rewrites), t.byTheWall(earliest).UnixMicro(), t.byTheWall(latest).UnixMicro())
}

// dueTasks covers all Minds. It leaves out what is queued already only to spare River the writes.
const dueTasks = `SELECT m.name, due.duty FROM minds m CROSS JOIN unnest($2::text[]) AS due(duty)
	LEFT JOIN duties d ON d.mind_id = m.id AND d.duty = due.duty
	WHERE (d.duty IS NULL OR d.latest <= $1 OR (d.earliest <= $1 AND d.version <> concat_ws(' ', m.seq, m.last_item, m.watch, m.rewrites)))
	EXCEPT SELECT args->>'mind', queue FROM river_job
	WHERE state IN ('available', 'running', 'retryable') AND queue = ANY($2::text[])`

func (s *Store) findDue(ctx context.Context, tasks []string) (due []river.InsertManyParams, err error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // it only reads
	// This is the one query that is meant to read whole tables.
	if _, err := tx.ExecContext(ctx, "SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on"); err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, dueTasks, time.Now().UnixMicro(), tasks)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var args taskArgs
		if err := rows.Scan(&args.Mind, &args.Task); err != nil {
			return nil, err
		}
		due = append(due, once(args, args.Task))
	}
	return due, rows.Err()
}

// tick queues every task that is due.
func (s *Store) tick(ctx context.Context, tasks []string) error {
	due, err := s.findDue(ctx, tasks)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(due, insertAtOnce) {
		if _, err := river.ClientFromContext[*sql.Tx](ctx).InsertMany(ctx, some); err != nil {
			return err
		}
	}
	return nil
}
