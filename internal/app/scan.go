package app

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A scan is what one query found among the items stored at one moment: all its
// trips and arrivals, and at least the passages of its best stories.
type scan struct {
	query   watch.Query
	upTo    store.Counters
	stories int             // how many of the best of each side are sure to be there
	found   []mind.Evidence // in the order of their items
}

// everyStory makes a scan read each item that could match.
const everyStory = math.MaxInt

// scanItems runs a query over the stored items, with the same matcher as ingest
// uses, far enough to fill its shortlist. It carries on from an earlier scan if that one still holds.
func scanItems(tx *store.Tx, q watch.Query, earlier *scan) (*scan, error) {
	stored, err := tx.Contenders(q.Key)
	if err != nil {
		return nil, err
	}
	// A judgement takes its story and its item's passage off the shortlist.
	judged := len(without(stored, func(ev mind.Evidence) bool { return !ev.Label.Judged() }))
	return scanForStories(tx, q, mind.ShortlistSize+2*judged, earlier)
}

func scanForStories(tx *store.Tx, q watch.Query, stories int, earlier *scan) (*scan, error) {
	s := &scan{query: q, upTo: tx.Counters(), stories: stories}
	var after int64
	if earlier != nil && earlier.upTo.Rewrites == s.upTo.Rewrites && earlier.stories >= stories && reflect.DeepEqual(earlier.query, q) {
		after, s.found = earlier.upTo.LastItem, earlier.found
	}
	if q.Key == "" || after == s.upTo.LastItem {
		return s, nil
	}
	index := watch.NewIndex([]watch.Query{q})
	leads, err := findLeads(tx, q, index, after)
	if err != nil {
		return nil, err
	}
	v, err := filterForAgents(tx)
	if err != nil {
		return nil, err
	}
	open, closed, err := bySide(tx, v, leads)
	if err == nil {
		err = s.readSide(tx, v, index, closed, false)
	}
	if err == nil {
		err = s.readSide(tx, v, index, open, true)
	}
	slices.SortStableFunc(s.found, func(a, b mind.Evidence) int { return cmp.Compare(a.Item, b.Item) })
	return s, err
}

// bySide separates the leads whose passages go on the open side.
func bySide(tx *store.Tx, v agentFilter, leads []watch.Lead) (open, rest []watch.Lead, err error) {
	if v.showsAll() || len(leads) == 0 {
		return nil, leads, nil
	}
	sources, err := v.sources(tx)
	if sources == nil || err != nil {
		return leads, nil, err
	}
	isOpen, err := fromSources(tx, sources)
	for _, lead := range leads {
		if isOpen(lead.Item) {
			open = append(open, lead)
		}
	}
	return open, slices.DeleteFunc(leads, func(lead watch.Lead) bool { return isOpen(lead.Item) }), err
}

// readSide follows the leads of open items, or of the others, until none that is left could take a place on their shortlists.
func (s *scan) readSide(tx *store.Tx, v agentFilter, index *watch.Index, leads []watch.Lead, open bool) (err error) {
	read := 0
	best, found := []mind.Evidence{}, s.found // what the earlier scan found sets the bar
	for count := mind.ShortlistSize; err == nil; count = min(count+count/4, itemsPerScan) {
		if s.stories != everyStory {
			best = mind.BestStories(append(best, without(found, func(ev mind.Evidence) bool { return !isPassage(ev) || ev.Side().Open != open })...), s.stories)
		}
		agreeing := without(best, func(ev mind.Evidence) bool { return ev.Side().Contrary })
		contrary := without(best, func(ev mind.Evidence) bool { return !ev.Side().Contrary })
		forContrary := min(couldBetter(leads, contrary, s.stories), max(0, mostReadForContrary-read))
		leads = leads[:max(couldBetter(leads, agreeing, s.stories), forContrary)]
		if len(leads) == 0 {
			break
		}
		read += len(leads)
		found, leads, err = follow(tx, index, leads, count)
		read -= len(leads)
		s.found = append(s.found, v.sided(found...)...)
	}
	return err
}

// mostReadForContrary is how many of the closest matches are searched for passages that differ
// from the entry. Many entries have none, and would otherwise have every match read.
const mostReadForContrary = 500

// couldBetter counts the first leads that could take a place among the best passages of one side.
func couldBetter(leads []watch.Lead, best []mind.Evidence, places int) int {
	if len(best) < places {
		return len(leads)
	}
	worst := best[places-1]
	return sort.Search(len(leads), func(i int) bool {
		return leads[i].Most < worst.Score || leads[i].Most == worst.Score && leads[i].Item > worst.Item
	})
}

// How much a scan holds at once.
const (
	bytesPerScan = 1 << 20
	itemsPerScan = 512
)

// follow reads the first leads, up to count, and returns what it found and the rest.
func follow(tx *store.Tx, index *watch.Index, leads []watch.Lead, count int) ([]mind.Evidence, []watch.Lead, error) {
	var items []*item.Item
	for size := 0; len(leads) > 0 && len(items) < count && size < bytesPerScan; leads = leads[1:] {
		it, err := tx.Item(leads[0].Item)
		if err != nil {
			return nil, nil, err
		}
		if it != nil {
			items, size = append(items, it), size+textSize(it)
		}
	}
	found := make([][]mind.Evidence, len(items))
	inParallel(len(items), func(i int) { found[i] = mind.AsEvidence(index.Match(watch.Read(*items[i])), *items[i]) })
	return slices.Concat(found...), leads, nil
}

func textSize(it *item.Item) int {
	size := len(it.Text)
	for _, a := range it.Attachments {
		size += len(a.Text)
	}
	return size
}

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
	if err := tx.RemoveEvidence(mind.Outdated(e, stored, found)...); err != nil {
		return err
	}
	for i := range found {
		found[i].FoundAt = tx.Now
	}
	_, err = record(tx, e.Key, found)
	return err
}

// findLeads returns the items after an id that could match a query, the most promising first.
func findLeads(tx *store.Tx, q watch.Query, index *watch.Index, after int64) ([]watch.Lead, error) {
	every := unindexed{gaps: []store.Run{{First: after + 1, Last: tx.Counters().LastItem}}}
	if after > 0 && every.gaps[0].Len() < fewestIndexed || !index.Narrows() {
		return every.leads(tx, q)
	}
	leads, err := index.Leads(tx, after)
	if errors.Is(err, watch.ErrDamaged) { // it only saves time
		return every.leads(tx, q)
	}
	if err != nil {
		return nil, err
	}
	rest, err := unindexedAfter(tx, after)
	if err != nil {
		return nil, err
	}
	leads = slices.DeleteFunc(leads, func(l watch.Lead) bool { return rest.has(l.Item) })
	slices.SortFunc(leads, func(a, b watch.Lead) int { return cmp.Or(cmp.Compare(b.Most, a.Most), cmp.Compare(a.Item, b.Item)) })
	unbounded, err := rest.leads(tx, q)
	return append(unbounded, leads...), err
}

// unindexed are the items that the position index cannot speak for. Both lists are in order.
type unindexed struct {
	gaps    []store.Run
	revised []int64
}

func unindexedAfter(tx *store.Tx, after int64) (u unindexed, err error) {
	if u.gaps, err = tx.UnindexedRuns(); err != nil {
		return u, err
	}
	if u.gaps = slices.DeleteFunc(u.gaps, func(r store.Run) bool { return r.Last <= after }); len(u.gaps) > 0 {
		u.gaps[0].First = max(u.gaps[0].First, after+1)
	}
	u.revised, err = tx.ReplacedItems()
	u.revised = slices.DeleteFunc(u.revised, func(id int64) bool { return id <= after })
	return u, err
}

func (u unindexed) has(id int64) bool {
	_, revised := slices.BinarySearch(u.revised, id)
	return revised || slices.ContainsFunc(u.gaps, func(r store.Run) bool { return r.First <= id && id <= r.Last })
}

// leads returns those that have enough of the query's terms anywhere in them.
func (u unindexed) leads(tx *store.Tx, q watch.Query) (leads []watch.Lead, err error) {
	last := tx.Counters().LastItem
	first := last + 1
	if len(u.gaps) > 0 {
		first = u.gaps[0].First
	}
	if len(u.revised) > 0 {
		first = min(first, u.revised[0])
	}
	if first > last {
		return nil, nil
	}
	ids, all, err := q.Candidates(func(term string) ([]int64, error) {
		holding, err := tx.HoldingAfter(term, first-1)
		return slices.DeleteFunc(holding, func(id int64) bool { return !u.has(id) }), err
	})
	for id := first; all && id <= last; id++ {
		ids = append(ids, id)
	}
	for _, id := range ids {
		leads = append(leads, watch.Lead{Item: id, Most: watch.Unbounded})
	}
	return leads, err
}
