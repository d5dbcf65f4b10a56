package app

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// findLeads returns the items after an id that could match a query, the most promising first.
func findLeads(tx *store.Tx, q watch.Query, index *watch.Index, after int64) ([]watch.Lead, error) {
	every := unsurveyed{gaps: []store.Run{{First: after + 1, Last: tx.Counters().LastItem}}}
	if after > 0 && every.gaps[0].Len() < fewestConcorded || !index.Narrows() {
		return every.leads(tx, q)
	}
	leads, err := index.Leads(tx, after)
	if errors.Is(err, watch.ErrDamaged) { // it only saves time
		return every.leads(tx, q)
	}
	if err != nil {
		return nil, err
	}
	rest, err := unsurveyedAfter(tx, after)
	if err != nil {
		return nil, err
	}
	leads = slices.DeleteFunc(leads, func(l watch.Lead) bool { return rest.has(l.Item) })
	slices.SortFunc(leads, func(a, b watch.Lead) int { return cmp.Or(cmp.Compare(b.Most, a.Most), cmp.Compare(a.Item, b.Item)) })
	unbounded, err := rest.leads(tx, q)
	return append(unbounded, leads...), err
}

// unsurveyed are the items that the concordance cannot speak for. Both lists are in order.
type unsurveyed struct {
	gaps    []store.Run
	revised []int64
}

func unsurveyedAfter(tx *store.Tx, after int64) (u unsurveyed, err error) {
	if u.gaps, err = tx.Unconcorded(); err != nil {
		return u, err
	}
	if u.gaps = slices.DeleteFunc(u.gaps, func(r store.Run) bool { return r.Last <= after }); len(u.gaps) > 0 {
		u.gaps[0].First = max(u.gaps[0].First, after+1)
	}
	u.revised, err = tx.ReplacedItems()
	u.revised = slices.DeleteFunc(u.revised, func(id int64) bool { return id <= after })
	return u, err
}

func (u unsurveyed) has(id int64) bool {
	_, revised := slices.BinarySearch(u.revised, id)
	return revised || slices.ContainsFunc(u.gaps, func(r store.Run) bool { return r.First <= id && id <= r.Last })
}

// leads returns those that have enough of the query's terms anywhere in them.
func (u unsurveyed) leads(tx *store.Tx, q watch.Query) (leads []watch.Lead, err error) {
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
