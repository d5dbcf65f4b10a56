package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
)

// A Duty is something that workers do for every Mind again and again. Each has a queue of its name.
type Duty string

// The duties.
const (
	Planning   Duty = "planning" // finding the sources that are due
	Delivering Duty = "delivering"
	Judging    Duty = "judging"
	Starting   Duty = "starting" // Hands
)

const (
	tickQueue    = "tick"
	sourceQueue  = "reading"
	insertAtOnce = 1000
)

type tickArgs struct{}

func (tickArgs) Kind() string { return "tick" }

type dutyArgs struct {
	Mind string `json:"mind"`
	Duty Duty   `json:"duty"`
}

func (dutyArgs) Kind() string { return "duty" }

type sourceArgs struct {
	Mind   string `json:"mind"`
	Source int64  `json:"source"` // its record's number, since a name may come from a feed
}

func (sourceArgs) Kind() string { return "source" }

// OfferSource has a worker read the source that is stored on a shelf, unless one is about to.
func (s Shelf[T]) OfferSource(t *Tx, id string) error {
	number, err := one[int64](t, "SELECT seq FROM records WHERE mind_id = $1 AND kind = $2 AND id = $3", string(s), id)
	if err != nil {
		return err
	}
	return t.insert(once(sourceArgs{t.store.name, number}, sourceQueue))
}

// Numbered returns the record that an offer points to, or nil.
func (s Shelf[T]) Numbered(t *Tx, number int64) (*T, error) {
	return first(s.where(t, "AND seq = $3", number))
}

// DutyDone records that a duty has seen the Mind as it was at some counters.
// It is next done from earliest if the Mind differs from that, and otherwise at latest.
func (t *Tx) DutyDone(d Duty, seen Counters, earliest, latest time.Time) error {
	return t.exec(`INSERT INTO duties (mind_id, duty, version, earliest, latest) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (mind_id, duty) DO UPDATE SET version = $3, earliest = $4, latest = $5`,
		string(d), fmt.Sprint(seen.Seq, seen.LastItem, seen.Watch, seen.Rewrites), t.byTheWall(earliest).UnixMicro(), t.byTheWall(latest).UnixMicro())
}

// dueDuties covers all Minds. It leaves out what is queued already only to spare River the writes.
const dueDuties = `SELECT m.name, due.duty FROM minds m CROSS JOIN unnest(ARRAY['planning', 'delivering', 'judging', 'starting']) AS due(duty)
	LEFT JOIN duties d ON d.mind_id = m.id AND d.duty = due.duty
	WHERE (d.duty IS NULL OR d.latest <= $1 OR (d.earliest <= $1 AND d.version <> concat_ws(' ', m.seq, m.last_item, m.watch, m.rewrites)))
	EXCEPT SELECT args->>'mind', queue FROM river_job
	WHERE state IN ('available', 'running', 'retryable') AND queue IN ('planning', 'delivering', 'judging', 'starting')`

func (s *Store) findDue(ctx context.Context) (due []river.InsertManyParams, err error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // it only reads
	// This is the one query that is meant to read whole tables.
	if _, err := tx.ExecContext(ctx, "SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on"); err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, dueDuties, time.Now().UnixMicro())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var args dutyArgs
		if err := rows.Scan(&args.Mind, &args.Duty); err != nil {
			return nil, err
		}
		due = append(due, once(args, string(args.Duty)))
	}
	return due, rows.Err()
}

// tick queues every duty that is due.
func (s *Store) tick(ctx context.Context) error {
	due, err := s.findDue(ctx)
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
