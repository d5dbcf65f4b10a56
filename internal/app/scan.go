package app

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/watch"
)

// A scan is what one query found among the items stored at one moment.
type scan struct {
	query watch.Query
	upTo  store.Counters
	found []mind.Evidence
}

// scanItems runs a query over the stored items, with the same matcher as
// ingest uses. It carries on from an earlier scan if that one still holds.
func scanItems(tx *store.Tx, q watch.Query, earlier *scan) (*scan, error) {
	s := &scan{query: q, upTo: tx.Counters()}
	var after int64
	if earlier != nil && earlier.upTo.Rewrites == s.upTo.Rewrites && reflect.DeepEqual(earlier.query, q) {
		after, s.found = earlier.upTo.LastItem, earlier.found
	}
	if q.Key == "" || after == s.upTo.LastItem {
		return s, nil
	}
	ids, all, err := q.Candidates(tx.Holding)
	if err != nil {
		return nil, err
	}
	if all {
		ids = nil
		for id := range s.upTo.LastItem {
			ids = append(ids, id+1)
		}
	}
	index := watch.NewIndex([]watch.Query{q})
	start, _ := slices.BinarySearch(ids, after+1)
	for rest := ids[start:]; len(rest) > 0; {
		var items []*item.Item
		for size := 0; len(rest) > 0 && size < bytesPerScan; rest = rest[1:] {
			it, err := tx.Item(rest[0])
			if err != nil {
				return nil, err
			}
			if it != nil {
				items, size = append(items, it), size+len(it.Text)
			}
		}
		found := make([][]mind.Evidence, len(items))
		inParallel(len(items), func(i int) { found[i] = asEvidence(index.Match(watch.Read(*items[i])), items[i].ID) })
		s.found = append(s.found, slices.Concat(found...)...)
	}
	return s, nil
}

// bytesPerScan is how much text a scan holds at once.
const bytesPerScan = 1 << 20

// inParallel calls do with each number below n, on every core.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			do(i - 1)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// rewatch brings an entry's evidence in line with its query, after that changed.
// What its holder has already answered or anyone has judged is history, and stays.
func rewatch(tx *store.Tx, e mind.Entry, early *scan) error {
	if !e.Watched() && e.Status != mind.Undone {
		return nil
	}
	s, err := scanItems(tx, e.Query(), early)
	if err != nil {
		return err
	}
	stored, err := tx.Evidence(e.Key)
	if err != nil {
		return err
	}
	if e.Status == mind.Undone {
		return tx.RemoveEvidence(stored...)
	}
	passages := without(s.found, func(ev mind.Evidence) bool { return !isPassage(ev) })
	found := append(without(s.found, isPassage), mind.Shortlist(without(passages, judgedIn(stored)))...)
	if err := tx.RemoveEvidence(outdated(e, stored, found)...); err != nil {
		return err
	}
	_, err = record(tx, e, found)
	return err
}
