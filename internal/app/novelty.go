package app

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	windowPages        store.RecordSet[novelty.Page]     = "novelty_window"
	distinctionTallies store.RecordSet[distinctionTally] = "distinction_tally"
)

// A distinctionTally counts the items that had something new in them, up to the end of a day.
type distinctionTally struct {
	Day   string `json:"day"`
	Total int    `json:"total"`
}

func tallyDay(at time.Time) string { return at.UTC().Format(time.DateOnly) }

// A noticer draws distinctions and keeps the categories during one ingest.
type noticer struct {
	window *novelty.Window
	active []*novelty.Category
	asOf   store.Counters // when it last agreed with the store

	noted   int                 // since then
	changed []*novelty.Category // since then
}

// catchUp reads the window and the categories, unless nobody else has written since the last save.
func (n *noticer) catchUp(tx *store.Tx) error {
	if n.window == nil || n.asOf != tx.Counters() {
		pages, err := windowPages.All(tx)
		if err != nil {
			return err
		}
		n.window = novelty.NewWindow(pages)
	}
	var err error
	n.active, err = activeCategories(tx)
	return err
}

func (n *noticer) compare(m matched) novelty.Comparison {
	if m.sketch == nil {
		return novelty.Comparison{}
	}
	return n.window.Compare(m.sketch)
}

// add takes in an item that has just been stored.
func (n *noticer) add(tx *store.Tx, m matched, c novelty.Comparison) error {
	if m.Version > 1 {
		n.window.Remove(m.ID)
	}
	if m.sketch == nil {
		return nil
	}
	if m.Version == 1 && len(c.Distinction.New) > 0 {
		n.noted++
	}
	stray := !m.Bulk && m.Event == nil && len(m.evidence) == 0 && novelty.Recent(m.Time, tx.Now) && !c.Distinction.Repeat()
	if n.window.Add(m.sketch, m.ID, stray); !stray {
		return nil
	}
	for _, category := range c.Group(n.active, tx.Now) {
		if category.Key == "" {
			if err := openInterest(tx, category); err != nil {
				return err
			}
			n.active = append(n.active, category)
		}
		if !slices.Contains(n.changed, category) {
			n.changed = append(n.changed, category)
		}
	}
	n.active = slices.DeleteFunc(n.active, func(c *novelty.Category) bool { return c.Into != "" })
	return nil
}

func (n *noticer) save(tx *store.Tx) error {
	for _, category := range n.changed {
		if err := putCategory(tx, category); err != nil {
			return err
		}
		if err := followCategory(tx, category); err != nil {
			return err
		}
	}
	if err := putWindow(tx, n.window); err != nil {
		return err
	}
	err := tallyDistinctions(tx, n.noted)
	n.noted, n.changed, n.asOf = 0, nil, tx.Counters()
	return err
}

func putWindow(tx *store.Tx, w *novelty.Window) error {
	for _, page := range w.Changes() {
		if err := windowPages.Put(tx, store.Tag{ID: strconv.Itoa(page.Number)}, page); err != nil {
			return err
		}
	}
	return nil
}

func tallyDistinctions(tx *store.Tx, noted int) error {
	if noted == 0 {
		return nil
	}
	const lastDay = "9999"
	latest, err := distinctionTallies.UpTo(tx, lastDay)
	if err != nil {
		return err
	}
	tally := distinctionTally{Day: tallyDay(tx.Now), Total: noted}
	if latest != nil {
		tally = distinctionTally{Day: max(tally.Day, latest.Day), Total: latest.Total + noted} // the clock may have been set back
	}
	return distinctionTallies.Put(tx, store.Tag{ID: tally.Day}, tally)
}

// noveltyHistory fills in the distinctions and new categories up to the
// transaction's moment. It needs the history's revisions.
func noveltyHistory(tx *store.Tx, h *mind.History) error {
	for _, r := range h.Revisions {
		if opensCategory(r) {
			h.NewCategories++
		}
	}
	tally, err := distinctionTallies.UpTo(tx, tallyDay(tx.Now))
	if err != nil {
		return err
	}
	h.Distinctions, err = store.RecordSet[json.RawMessage]("legacy_distinction").Count(tx, "noted")
	if tally != nil {
		h.Distinctions += tally.Total
	}
	return err
}

func opensCategory(r mind.Revision) bool {
	return r.Action == mind.Create && r.Origin == mind.WordMatching
}
