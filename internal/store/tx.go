package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Tx is one transaction on one Mind, with one reading of the clock.
type Tx struct {
	Now time.Time

	ctx        context.Context
	tx         *sql.Tx
	store      *Store
	mind       int64
	statements map[string]*sql.Stmt
	counters   Counters
	backlog    backlog
	added      int           // items new in this transaction
	retallied  map[int64]int // items restored less those removed, by the minute in which they were read
	hushed     bool          // the jobs' causes are blank
	writing    bool
	committed  []func()
}

// Counters are a Mind's running totals.
type Counters struct {
	Seq      int64
	LastItem int64
	Items    int
	Watch    int64 // moves when a standing query changes
	Rewrites int64 // moves when a stored item changes, or history is rewritten
}

// Read runs do on a snapshot. It does not wait for writers.
func (s *Store) Read(ctx context.Context, now time.Time, do func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, false, do))
}

// Skim is Read for one that passes over much, and once. It keeps SQLite's cache
// small, since growing it costs more than the reading does.
func (s *Store) Skim(ctx context.Context, now time.Time, do func(*Tx) error) error {
	if s.postgres {
		return s.Read(ctx, now, do)
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	defer adjust(ctx, conn, "cache_size(-256)", usualCache)()
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, false, do))
}

// Write runs do as the only writer. When it returns nil, the change is on disk.
func (s *Store) Write(ctx context.Context, now time.Time, do func(*Tx) error) error {
	if s.postgres {
		return s.writePostgres(ctx, now, do)
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	tx, err := s.awaitTurn(ctx, conn)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, true, do))
}

func (s *Store) run(ctx context.Context, tx *sql.Tx, now time.Time, writing bool, do func(*Tx) error) error {
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	// Cancelling ctx already ends the transaction. Passing it to each
	// statement as well would cost a goroutine for every one.
	t := &Tx{Now: now, ctx: context.WithoutCancel(ctx), tx: tx, store: s, mind: s.mind, statements: map[string]*sql.Stmt{}, writing: writing}
	if s.postgres { // whose statements can wait, for a lock or the network
		t.ctx = ctx
	}
	err := t.within(do)
	if err == nil {
		err = tx.Commit()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		for _, then := range t.committed {
			then()
		}
	}
	return err
}

func (t *Tx) within(do func(*Tx) error) error {
	c := &t.counters
	query := "SELECT seq, last_item, items, watch, rewrites FROM minds WHERE id = $1"
	if t.writing && t.store.postgres {
		query += " FOR UPDATE"
	}
	err := t.scan(query, nil, &c.Seq, &c.LastItem, &c.Items, &c.Watch, &c.Rewrites)
	if err != nil {
		return err
	}
	before := *c
	if err := do(t); err != nil {
		return err
	}
	if err := t.clearBacklog(); err != nil || *c == before {
		return err
	}
	if err := t.writeTallies(); err != nil {
		return err
	}
	return t.exec("UPDATE minds SET seq = $2, last_item = $3, items = $4, watch = $5, rewrites = $6 WHERE id = $1",
		c.Seq, c.LastItem, c.Items, c.Watch, c.Rewrites)
}

// Counters returns the totals as this transaction sees them.
func (t *Tx) Counters() Counters { return t.counters }

// Mark returns the next moment in the Mind's history. Every change takes one or moves
// another counter, so that readers can tell from the counters that there was one.
func (t *Tx) Mark() mind.Mark {
	t.counters.Seq++
	return mind.Mark{Seq: t.counters.Seq, At: t.Now}
}

// WatchChanged tells running ingests that their standing queries are out of date.
func (t *Tx) WatchChanged() { t.counters.Watch++ }
