package app

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Passage is related evidence that nobody has judged, with what a judge needs.
type Passage struct {
	Entry    Entry         `json:"entry"`
	Evidence mind.Evidence `json:"evidence"`
	Context  string        `json:"context"` // the quote among its author's own words
}

// Pending is the passages that await judgement, best first.
type Pending struct {
	Passages []Passage `json:"passages"`
	More     int       `json:"more"`
}

// Pending returns passages to judge: those that the judges find most doubtful, and then those that only share words.
func (a *App) Pending(ctx context.Context, limit int) (Pending, error) {
	if err := checkLimit(limit); err != nil {
		return Pending{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (p Pending, err error) {
		s, err := a.state(tx)
		if err != nil {
			return p, err
		}
		all, err := a.openVerdicts(tx, s, time.Time{}, 0, math.MaxInt32)
		if err != nil {
			return p, err
		}
		byWords, err := a.passagesAwaiting(tx, s, time.Time{}, 0, math.MaxInt32)
		if err != nil {
			return p, err
		}
		for _, ev := range byWords {
			if paired, err := tx.PairQuote(ev.Key, ev.Item); err != nil {
				return p, err
			} else if paired == "" {
				all = append(all, ev)
			}
		}
		p.Passages = []Passage{}
		for _, ev := range all {
			if len(p.Passages) == limit {
				p.More++
				continue
			}
			it, err := tx.Item(ev.Item)
			if err != nil {
				return p, err
			}
			e, _ := s.Entry(ev.Key)
			p.Passages = append(p.Passages, Passage{Entry: viewIn(s, e), Evidence: ev, Context: around(*it, ev.Quote)})
		}
		return p, nil
	})
}

func around(it item.Item, quote string) string {
	const reach = 300 // bytes
	for _, own := range it.Own() {
		if at := strings.Index(own, quote); at >= 0 {
			return strings.ToValidUTF8(own[max(0, at-reach):min(len(own), at+len(quote)+reach)], "")
		}
	}
	return quote
}
