package watch

import "slices"

// fewCandidates is how many items are cheaper to read than to narrow by another list.
const fewCandidates = 8

// Candidates returns the sorted ids of the stored items that could match q,
// given the sorted ids of the items holding a term among their Reading.Terms.
// It reports all when no term can narrow them.
func (q Query) Candidates(holding func(term string) ([]int64, error)) (ids []int64, all bool, err error) {
	probes := q.probes()
	if slices.ContainsFunc(probes, func(p probe) bool { return len(p.terms) == 0 }) {
		return nil, true, nil
	}
	lists := map[string][]int64{}
	for _, p := range probes {
		remaining := 0.0
		for _, t := range p.terms {
			remaining += t.potential
		}
		var alive []tallied
		for _, t := range p.terms {
			open := remaining >= p.need // whether an item with no term so far can still qualify
			list, fetched := lists[t.term]
			if !fetched {
				if !open && len(alive) <= fewCandidates {
					break
				}
				if list, err = holding(t.term); err != nil {
					return nil, false, err
				}
				lists[t.term] = list
			}
			remaining -= t.potential
			alive = tallyList(alive, list, t.potential, p.need-remaining)
		}
		for _, a := range alive {
			ids = append(ids, a.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), false, nil
}

type tallied struct {
	id  int64
	sum float64
}

// tallyList adds potential to each item of list, and keeps those that have at least floor.
func tallyList(alive []tallied, list []int64, potential, floor float64) []tallied {
	var kept []tallied
	for len(alive) > 0 || len(list) > 0 {
		var next tallied
		switch {
		case len(list) == 0 || len(alive) > 0 && alive[0].id < list[0]:
			next, alive = alive[0], alive[1:]
		case len(alive) == 0 || list[0] < alive[0].id:
			next, list = tallied{list[0], potential}, list[1:]
		default:
			next, alive, list = tallied{list[0], alive[0].sum + potential}, alive[1:], list[1:]
		}
		if next.sum >= floor {
			kept = append(kept, next)
		}
	}
	return kept
}
