package app

import (
	"context"
	"iter"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Parsing and matching run in parallel, and one goroutine writes in batches, in
// the order of the input. These bound the memory and the wait for a commit.
const (
	bytesInFlight = 8 << 20
	bytesPerBatch = 4 << 20
	partsInFlight = 4096
	batchPatience = 250 * time.Millisecond
)

// A work is one part of the input on its way to the store.
type work struct {
	parse    func() format.Result
	size     int
	progress int64
	mark     func(*store.Tx) error // records, with the items, that the input is read up to here

	ready   chan struct{}
	items   []matched
	outcome format.Result // without its items
}

func (w *work) weight() int64 { return int64(min(w.size, bytesInFlight)) }

// A matched is an item with what the watch found in it.
type matched struct {
	item.Item
	terms    store.Terms
	layout   watch.Layout
	evidence []mind.Evidence // with no item yet
	sketch   *novelty.Sketch // nil if it has no words of its own
	against  *watchSnapshot
}

// A watchSnapshot is the watched entries at one version of the watch.
type watchSnapshot struct {
	version   int64
	index     *watch.Index
	forgotten forgotten
}

func loadWatchSnapshot(tx *store.Tx) (*watchSnapshot, error) {
	gone, err := loadForgotten(tx)
	if err != nil {
		return nil, err
	}
	entries, err := tx.WatchedEntries()
	queries := make([]watch.Query, len(entries))
	for i, e := range entries {
		queries[i] = e.Query()
	}
	return &watchSnapshot{version: tx.Counters().Watch, index: watch.NewIndex(queries), forgotten: gone}, err
}

func (s *watchSnapshot) match(it item.Item) matched {
	reading := watch.Read(it)
	defer reading.Release()
	return matched{
		Item: it, terms: store.JoinTerms(reading.Terms()...), layout: reading.Layout(),
		sketch: novelty.Draw(it, reading.Own()), evidence: mind.AsEvidence(s.index.Match(reading), it), against: s,
	}
}

// An ingestRun is one ingest in progress.
type ingestRun struct {
	*App
	ingestOptions
	watchSnapshot atomic.Pointer[watchSnapshot]
	memory        *semaphore.Weighted
	total         Ingested
	noticer       noticer
	layouts       layouts
	stored        []item.Item // in the present batch, for the budget to choose from

	shortlists shortlists
	listedAt   store.Counters // when they last agreed with the store
}

// ingestOptions say how one ingest differs from the plainest.
type ingestOptions struct {
	progress    func(Ingested)  // is called after each commit
	streaming   bool            // items come from a source, so one that comes alone was not picked out
	eventsGiven map[string]bool // gathers the identities of the events that are read
}

func (a *App) runIngest(ctx context.Context, o ingestOptions, parts iter.Seq[work]) (Ingested, error) {
	run := &ingestRun{App: a, ingestOptions: o, memory: semaphore.NewWeighted(bytesInFlight), shortlists: shortlists{}}
	run.total = NothingIngested()
	if err := a.mayIngest(); err != nil {
		return run.total, err
	}
	s, err := read(ctx, a, loadWatchSnapshot)
	if err != nil {
		return run.total, err
	}
	run.watchSnapshot.Store(s)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	inOrder := run.prepare(ctx, parts)
	for {
		batch, more := gather(ctx, inOrder)
		for len(batch) > 0 {
			done, err := run.commit(ctx, batch, !more)
			if err != nil {
				return run.total, err
			}
			if o.progress != nil {
				o.progress(run.total)
			}
			if more || done < len(batch) {
				a.store.GiveWay(ctx)
			}
			for _, w := range batch[:done] { // only now, or the parsers would take the cores from a writer
				run.memory.Release(w.weight())
			}
			batch = batch[done:]
		}
		if !more {
			return run.total, ctx.Err()
		}
	}
}

// prepare starts parsing and matching, and returns the work in the order of the input.
func (r *ingestRun) prepare(ctx context.Context, parts iter.Seq[work]) <-chan *work {
	inOrder, toParse := make(chan *work, partsInFlight), make(chan *work, partsInFlight)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for w := range toParse {
				if ctx.Err() == nil {
					r.parse(w)
				}
				close(w.ready)
			}
		}()
	}
	go func() {
		defer close(inOrder)
		defer close(toParse)
		for w := range parts {
			if r.memory.Acquire(ctx, w.weight()) != nil {
				return
			}
			w.ready = make(chan struct{})
			select {
			case inOrder <- &w:
				toParse <- &w
			case <-ctx.Done():
				return
			}
		}
	}()
	return inOrder
}

func (r *ingestRun) parse(w *work) {
	w.outcome = w.parse()
	for _, it := range w.outcome.Items {
		if it.Event != nil && r.caller.Origin.Kind == mind.Agent {
			continue // its UID could name the person's own event
		}
		it.Source = r.sourceFor(it.Source)
		w.items = append(w.items, r.watchSnapshot.Load().match(secret.MaskItem(it.ReadAt(r.now()))))
	}
	w.parse, w.outcome.Items = nil, nil
}

// gather waits for a batch outside any transaction, so a slow input holds no lock.
func gather(ctx context.Context, inOrder <-chan *work) (batch []*work, more bool) {
	var patience <-chan time.Time
	for size := 0; size < bytesPerBatch && len(batch) < partsInFlight/2; {
		select {
		case w, open := <-inOrder:
			if !open {
				return batch, false
			}
			<-w.ready
			if batch, size = append(batch, w), size+w.size; patience == nil {
				patience = time.After(batchPatience)
			}
		case <-patience:
			return batch, true
		case <-ctx.Done():
			return nil, false
		}
	}
	return batch, true
}

const (
	// yieldEvery is how many parts are written between looks for a waiting writer.
	yieldEvery     = 32
	problemsListed = 100
)

// commit writes the batch in one transaction, or only its start if another
// writer is waiting, and returns how many parts it wrote.
func (r *ingestRun) commit(ctx context.Context, batch []*work, last bool) (done int, err error) {
	total, err := write(ctx, r.App, func(tx *store.Tx) (Ingested, error) {
		total, found := r.total, map[string][]mind.Evidence{}
		if r.stored, r.layouts = nil, (layouts{}); tx.Counters().Watch != r.watchSnapshot.Load().version {
			s, err := loadWatchSnapshot(tx)
			if err != nil {
				return total, err
			}
			r.watchSnapshot.Store(s)
		}
		if err := r.noticer.catchUp(tx); err != nil {
			return total, err
		}
		mark := func(*store.Tx) error { return nil }
		for _, w := range batch {
			if w.mark != nil {
				mark = w.mark
			}
			for _, m := range w.items {
				if err := r.put(tx, m, &total, found); err != nil {
					return total, err
				}
			}
			total.Bytes += w.progress
			total.Note(w.outcome)
			if done++; done%yieldEvery == 0 && r.store.Contended() {
				break
			}
		}
		// Shortlists are kept from the last batch, unless anything else has changed the Mind.
		if r.listedAt.Seq != tx.Counters().Seq || r.listedAt.Rewrites != tx.Counters().Rewrites {
			clear(r.shortlists)
		}
		v, err := r.agentFilter(tx)
		if err != nil {
			return total, err
		}
		added, err := total.record(tx, v, r.shortlists, found)
		if err != nil {
			return total, err
		}
		if err := r.queue(tx, &total, r.stored, added, last && done == len(batch) && total.Alone() && !r.streaming); err != nil {
			return total, err
		}
		if err := r.layouts.indexPositions(tx); err != nil {
			return total, err
		}
		if err := mark(tx); err != nil {
			return total, err
		}
		if len(r.noticer.changed) > 0 { // which revises their interests
			clear(r.shortlists)
		}
		err = r.noticer.save(tx)
		r.listedAt = tx.Counters()
		return total, err
	})
	if err == nil {
		r.total = total
	}
	return done, err
}

func (r *ingestRun) put(tx *store.Tx, m matched, total *Ingested, found map[string][]mind.Evidence) error {
	if r.watchSnapshot.Load().forgotten.covers(m.Item) {
		total.Forgotten++
		return nil
	}
	if m.Event != nil {
		if m.Event.ByMail { // it is counted apart from its message
			defer func(before Ingested) {
				changed := total.Added + total.Updated - before.Added - before.Updated
				*total = before
				total.Invitations += changed
			}(*total)
		}
		it, carried, err := carryEvent(tx, m.Item)
		if err != nil {
			return err
		}
		if m.Item = it; carried {
			m = r.watchSnapshot.Load().match(it)
		}
		if r.eventsGiven != nil {
			r.eventsGiven[it.Identity] = true
		}
	}
	if err := keepApart(tx, &m.Item); err != nil {
		return err
	}
	comparison := r.noticer.compare(m)
	m.Distinction = comparison.Distinction
	outcome, err := tx.PutItem(&m.Item, m.terms)
	if total.LastItem = m.ID; err != nil || outcome == store.Known {
		total.Known++
		return err
	}
	if s := r.watchSnapshot.Load(); m.against != s {
		m.evidence = s.match(m.Item).evidence // an entry changed while this item was on its way
	}
	if err := r.noticer.add(tx, m, comparison); err != nil {
		return err
	}
	if r.distiller != nil {
		r.stored = append(r.stored, m.Item)
	}
	for i, ev := range m.evidence {
		m.evidence[i] = foundIn(ev, m.Item, tx.Now)
	}
	if outcome == store.Added {
		total.Added++
		r.layouts[m.ID] = m.layout
	} else {
		total.Updated++
		if err := withdraw(tx, m.ID, m.evidence, found); err != nil {
			return err
		}
	}
	for _, ev := range m.evidence {
		found[ev.Key] = append(found[ev.Key], ev)
	}
	return nil
}

// Note counts the problems of one part of the input, and lists the first hundred of each kind.
func (in *Ingested) Note(r format.Result) {
	if r.Junk {
		in.Junk++
	}
	if r.Err != nil {
		if in.Failed++; len(in.Errors) < problemsListed {
			in.Errors = append(in.Errors, r.Err.Error())
		}
	}
	for _, warning := range r.Warnings {
		if len(in.Warnings) < problemsListed {
			in.Warnings = append(in.Warnings, warning.Error())
		}
	}
}
