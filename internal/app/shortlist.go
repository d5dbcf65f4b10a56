package app

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A shortlist keeps an entry's stored passages equal to mind.Shortlist of all
// that have been found for it, as they come a few at a time.
type shortlist struct {
	key     string
	places  []contender     // the best first
	settled map[string]bool // stories that are answered or judged
	judged  map[int64]bool  // items
}

// A contender is as much of a passage as decides its rank.
type contender struct {
	story string
	merit mind.Merit
	side  mind.Side
	seq   int64          // where its story is stored, or zero
	fresh *mind.Evidence // the passage, until it is stored
}

func (p contender) compare(other contender) int { return p.merit.Compare(other.merit) }

func loadShortlist(tx *store.Tx, key string) (*shortlist, error) {
	seen, err := tx.Seen(key)
	if err != nil {
		return nil, err
	}
	stored, err := tx.Contenders(key)
	s := &shortlist{key: key, settled: map[string]bool{}, judged: map[int64]bool{}}
	for _, ev := range stored {
		switch {
		case ev.Label.Judged():
			s.settled[ev.Story], s.judged[ev.Item] = true, true
		case isPassage(ev) && ev.Seq <= seen:
			s.settled[ev.Story] = true
		case isPassage(ev):
			s.places = append(s.places, contender{story: ev.Story, merit: ev.Merit(), side: ev.Side(), seq: ev.Seq})
		}
	}
	slices.SortStableFunc(s.places, contender.compare)
	return s, err
}

// offer gives a passage its place, if it has earned one. It takes over from a worse passage of its story.
func (s *shortlist) offer(ev *mind.Evidence) {
	p := contender{story: ev.Story, merit: ev.Merit(), side: ev.Side(), fresh: ev}
	at, _ := slices.BinarySearchFunc(s.places, p, contender.compare)
	if s.rankAt(at, p.side) >= mind.ShortlistSize || s.settled[p.story] || s.judged[ev.Item] {
		return
	}
	if told := slices.IndexFunc(s.places, func(other contender) bool { return other.story == p.story }); told >= at {
		p.seq = s.places[told].seq
		s.places = slices.Delete(s.places, told, told+1)
	} else if told >= 0 {
		return
	}
	s.places = slices.Insert(s.places, at, p)
}

// rankAt counts the passages of one side that stand before a place.
func (s *shortlist) rankAt(at int, side mind.Side) (rank int) {
	for _, p := range s.places[:at] {
		if p.side == side {
			rank++
		}
	}
	return rank
}

// makeRoom rewrites the stories that have a better passage now, and removes those that have lost their place.
func (s *shortlist) makeRoom(tx *store.Tx) error {
	var displaced []mind.Evidence
	kept, ranks := s.places[:0], map[mind.Side]int{}
	for _, p := range s.places {
		if ranks[p.side]++; ranks[p.side] > mind.ShortlistSize {
			if p.seq != 0 {
				displaced = append(displaced, mind.Evidence{Key: s.key, Seq: p.seq})
			}
			continue
		}
		if p.seq != 0 && p.fresh != nil {
			better := *p.fresh
			better.Seq, p.fresh = p.seq, nil
			if err := tx.RestateEvidence(better); err != nil {
				return err
			}
		}
		kept = append(kept, p)
	}
	clear(s.places[len(kept):]) // which lets go of their passages
	s.places = kept
	return tx.RemoveEvidence(displaced...)
}

// fill stores the passages that are new to the shortlist, and appends them to added.
func (s *shortlist) fill(tx *store.Tx, added []mind.Evidence) ([]mind.Evidence, error) {
	for i, p := range s.places {
		if p.fresh == nil {
			continue
		}
		isNew, err := tx.AddEvidence(*p.fresh)
		if err != nil {
			return nil, err
		}
		if s.places[i].fresh, s.places[i].seq = nil, tx.Counters().Seq; isNew {
			added = append(added, *p.fresh)
		}
	}
	return added, nil
}
