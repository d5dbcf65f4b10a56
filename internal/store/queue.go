package store

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

// On PostgreSQL, River hands work to the workers. Its jobs only point to what is
// stored in a Mind, so one that is repeated or out of date finds nothing to do.

// migrateQueue gives a PostgreSQL database the queue's tables.
func (s *Store) migrateQueue(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverdatabasesql.New(s.db), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// A River job is tried until it succeeds: what has failed too often is for the Mind to say.
const mostAttempts = 30_000

// inserter needs no pool, since it is always given a transaction.
var inserter = sync.OnceValues(func() (*river.Client[*sql.Tx], error) {
	return river.NewClient(riverdatabasesql.New(nil), &river.Config{MaxAttempts: mostAttempts, PollOnly: true, Logger: slog.New(slog.DiscardHandler)})
})

func (t *Tx) insert(jobs ...river.InsertManyParams) error {
	if !t.store.postgres || len(jobs) == 0 {
		return nil
	}
	client, err := inserter()
	if err == nil {
		_, err = client.InsertManyTx(t.ctx, t.tx, jobs)
	}
	return err
}

// once inserts a job unless the same one is outstanding.
func once(args river.JobArgs, queue string) river.InsertManyParams {
	return river.InsertManyParams{Args: args, InsertOpts: &river.InsertOpts{Queue: queue, UniqueOpts: river.UniqueOpts{
		ByArgs: true, ByState: []rivertype.JobState{
			rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
		},
	}}}
}

const modelQueue = "model"

type modelArgs struct {
	Mind string `json:"mind"`
	Job  int64  `json:"job"`
}

func (modelArgs) Kind() string { return "model" }

// Offer has a worker look at a job at a moment, or at once if that has passed.
func (t *Tx) Offer(j Job, at time.Time) error {
	options := &river.InsertOpts{Queue: modelQueue, Priority: 2}
	if j.Urgent {
		options.Priority = 1
	}
	if at.After(t.Now) {
		options.ScheduledAt = t.byTheWall(at)
	}
	return t.insert(river.InsertManyParams{Args: modelArgs{t.store.name, j.ID}, InsertOpts: options})
}

// byTheWall is for River, whose clock cannot be stopped as the Mind's can.
func (t *Tx) byTheWall(at time.Time) time.Time { return time.Now().Add(at.Sub(t.Now)) }

// Aside is Write for what touches only rows that the caller has claimed. On PostgreSQL it does
// not wait for the Mind's other writers, nor they for it, and it must not move the counters.
func (s *Store) Aside(ctx context.Context, now time.Time, do func(*Tx) error) error {
	if !s.postgres {
		return s.Write(ctx, now, do)
	}
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := do(&Tx{Now: now, ctx: ctx, tx: tx, store: s, mind: s.mind, writing: true}); err != nil {
		return s.explain(err)
	}
	return s.explain(tx.Commit())
}

// A Pause is how long workers leave a Mind's jobs alone.
type Pause struct {
	Ends     time.Time
	Length   time.Duration // of the last one, unless a job has succeeded since
	Timeouts int           // in a row
}

// Pause returns the Mind's pause, which may be over.
func (t *Tx) Pause() (p Pause, err error) {
	var ends int64
	err = t.scan("SELECT ends, length, timeouts FROM pauses WHERE mind_id = $1", nil, &ends, &p.Length, &p.Timeouts)
	p.Ends = time.UnixMicro(ends)
	return p, err
}

// SetPause stores the Mind's pause.
func (t *Tx) SetPause(p Pause) error {
	return t.exec(`INSERT INTO pauses (mind_id, ends, length, timeouts) VALUES ($1, $2, $3, $4)
		ON CONFLICT (mind_id) DO UPDATE SET ends = $2, length = $3, timeouts = $4`, p.Ends.UnixMicro(), int64(p.Length), p.Timeouts)
}

// Succeeded makes the next pause a first one, and leaves any present one to run out.
func (t *Tx) Succeeded() error {
	return t.exec("UPDATE pauses SET length = 0, timeouts = 0 WHERE mind_id = $1 AND length + timeouts > 0")
}

// PutOffJobs moves all of the Mind's offers that are due to a later moment, so that no worker goes through them one by one.
func (t *Tx) PutOffJobs(until time.Time) error { return t.moveOffers("<=", t.byTheWall(until)) }

// Resume ends the Mind's pause, if it has one.
func (t *Tx) Resume() error {
	if paused, err := one[bool](t, "DELETE FROM pauses WHERE mind_id = $1 RETURNING TRUE"); !paused || !t.store.postgres {
		return err
	}
	return t.moveOffers(">", time.Now())
}

// moveOffers moves those on one side of now. It is in SQL because River's client can reschedule only one job at a time.
func (t *Tx) moveOffers(side string, to time.Time) error {
	_, err := t.tx.ExecContext(t.ctx, `UPDATE river_job SET scheduled_at = $2, state = 'available' WHERE id IN (
		SELECT id FROM river_job WHERE queue = 'model' AND state IN ('available', 'scheduled') AND args @> jsonb_build_object('mind', $1::text)
		AND scheduled_at `+side+` $3 FOR UPDATE SKIP LOCKED)`, t.store.name, to, time.Now()) //nolint:gosec // side is one of two constants
	return err
}
