package app

import (
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// scanAhead searches the stored items for each proposal, by its value, before the write lock is taken.
func scanAhead(tx *store.Tx, proposals []distill.Proposal) (map[string]*scan, error) {
	scans := map[string]*scan{}
	for _, p := range proposals {
		key, err := freeKey(tx, p)
		if err != nil {
			return nil, err
		}
		applied, refused := mind.Apply(nil, mind.Change{Action: mind.Hold, Kind: p.Kind, Key: key, Draft: p.Draft}, mind.Mark{At: tx.Now})
		if refused != nil {
			continue // it is refused again, on the record, when applied
		}
		if scans[*p.Draft.Value], err = scanItems(tx, applied.Revision().Entry.Query(), nil); err != nil {
			return nil, err
		}
	}
	return scans, nil
}

// freeKey never returns a key that is in use: two claims that a model names alike both stay.
func freeKey(tx *store.Tx, p distill.Proposal) (string, error) {
	for attempt := 0; ; attempt++ {
		key := p.Key
		if key == "" {
			key = mind.GeneratedKey(p.Kind, *p.Draft.Value+p.Quote, attempt) // not the key that an agent's guess at the value would get
		} else if attempt > 0 {
			key = fmt.Sprintf("%s-%d", key, attempt+1)
		}
		if taken, err := tx.Entry(key); err != nil || taken == nil {
			return key, err
		}
	}
}

func (d *distilling) proposal(p distill.Proposal, early *scan) error {
	same, err := d.sameAs(p)
	if err != nil {
		return err
	}
	if same != nil {
		return d.repeat(*same, p)
	}
	key, err := freeKey(d.tx, p)
	if err != nil {
		return err
	}
	made, err := d.apply(d.tx, mind.Change{Action: mind.Hold, Kind: p.Kind, Key: key, Draft: p.Draft, Origin: d.by(p.Quote)}, Seeing(), early)
	if err != nil {
		return err
	}
	d.did(mind.Entry{Key: key, Kind: p.Kind}, didMake, made.Value, p.Quote)
	// An item is no evidence for what was drawn from it.
	quote, err := d.awaiting(key)
	if quote != "" && err == nil {
		_, err = d.judge(Judgement{Key: key, Label: mind.Unrelated, Quote: quote, Reason: "the entry was drawn from this item"})
	}
	return err
}

// sameAs finds an entry that says what p does, or that a model drew from the same story in another item.
func (d *distilling) sameAs(p distill.Proposal) (same *mind.Entry, err error) {
	entries, err := d.tx.Entries()
	value, story := validate.Fold(*p.Draft.Value), watch.Story(p.Quote)
	for _, e := range entries {
		// A value such as "yes" means nothing without its key, so another's entry must share that too.
		alike := validate.Fold(e.Value) == value && (!e.Kind.Conditional() || byModel(e) || e.Key == p.Key)
		retold := byModel(e) && e.Origin.Item != d.item.ID && watch.Story(e.Origin.Quote) == story
		if e.Kind == p.Kind && (alike || retold) && (same == nil || e.Status == mind.Open) {
			same = &e
		}
	}
	return same, err
}

// repeat merges a proposal into the entry that it repeats.
func (d *distilling) repeat(e mind.Entry, p distill.Proposal) error {
	if e.Status != mind.Open {
		return fault.Refused(fmt.Sprintf("it repeats %q, which is %s", e.Key, e.Status), "")
	}
	told, err := d.told(e, mind.Supported, p.Quote)
	if err != nil {
		return err
	}
	// Revising an entry gives it this item's source, which must not open another source's words to agents.
	revisable := byModel(e) && e.Origin.Source == d.item.Source
	switch sure := p.Draft.Confidence; {
	case told || e.Origin.Item == d.item.ID:
	case revisable && sure != nil && *sure < e.Confidence:
		return d.revise(e, mind.Draft{Confidence: sure}, mind.Evidence{Quote: p.Quote, Reason: "said again, less surely"})
	case revisable && e.Kind == mind.Interest:
		if _, err := d.apply(d.tx, mind.Change{Action: mind.Hold, Kind: e.Kind, Key: e.Key, Origin: d.by(p.Quote)}, Seeing(), nil); err != nil {
			return err
		}
	case byModel(e) && e.Kind.Conditional():
		return d.verdict(distill.Verdict{Key: e.Key, Base: e.Revision, Stance: distill.Supports, Quote: p.Quote, Reason: "another item says the same"})
	}
	d.did(e, didMerge, "", p.Quote)
	return nil
}
