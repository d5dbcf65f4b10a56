package app

import (
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
)

func (d *distilling) verdict(v distill.Verdict) error {
	e, err := liveEntry(d.tx, v.Key)
	if err != nil {
		return err
	}
	moved := e.Revision != v.Base
	j := Judgement{Key: e.Key, Label: mind.Challenged, Quote: v.Quote, Reason: v.Reason}
	switch v.Stance {
	case distill.Unrelated, distill.Supports:
		if moved { // either would quiet an entry that the model has not read
			return errMoved(e)
		}
		if j.Label = mind.Supported; v.Stance == distill.Unrelated {
			return d.setAside(e, v.Reason)
		}
	case distill.TriggerMet:
		j.Reason = "a trigger could be met: " + v.Reason
	case distill.Challenges:
	}
	if told, err := d.told(e, j.Label, v.Quote); told || err != nil {
		d.did(e, didMerge, "", v.Quote)
		return err
	}
	if moved && v.Revision != nil {
		_ = d.unlessRefused("revision of "+e.Key, v.Quote, errMoved(e)) // always a refusal
		v.Revision = nil
	}
	if !byModel(e) {
		j.Revision = v.Revision
	}
	ev, err := d.judge(j)
	switch {
	case err != nil:
		return err
	case byModel(e) && v.Revision != nil:
		return d.revise(e, *v.Revision, ev)
	case ev.Proposal != nil:
		d.did(e, didPropose, ev.Proposal.Summary, v.Quote)
	default:
		d.did(e, string(j.Label), j.Reason, v.Quote)
	}
	return nil
}

func errMoved(e mind.Entry) error {
	return fault.Refused(fmt.Sprintf("%q has changed since the model read it", e.Key), "")
}

// revise changes an entry that a model made, on the strength of ev.
func (d *distilling) revise(e mind.Entry, draft mind.Draft, ev mind.Evidence) error {
	change, err := propose(d.tx.Entry, e, draft, d.tx.Now)
	if err != nil {
		return err
	}
	if change == nil {
		d.did(e, string(ev.Label), ev.Reason, ev.Quote)
		return nil
	}
	_, err = d.apply(d.tx, mind.Change{Action: mind.Hold, Kind: e.Kind, Key: e.Key, Draft: draft, Reason: ev.Reason, Origin: d.by(ev.Quote), Base: e.Revision}, Seeing(ev.ID()), nil)
	if err == nil {
		d.did(e, didRevise, change.Summary, ev.Quote)
	}
	return err
}

// setAside takes the item's passage, if it has one, off those that await judgement. A trip stays.
func (d *distilling) setAside(e mind.Entry, reason string) error {
	quote, err := d.awaiting(e.Key)
	if quote == "" || err != nil {
		return err
	}
	if _, err = d.judge(Judgement{Key: e.Key, Label: mind.Unrelated, Quote: quote, Reason: reason}); err == nil {
		d.did(e, string(mind.Unrelated), "", "")
	}
	return err
}

func (d *distilling) awaiting(key string) (quote string, err error) {
	found, err := d.tx.EvidenceFromItem(d.item.ID)
	if i := slices.IndexFunc(found, func(ev mind.Evidence) bool { return ev.Key == key && isPassage(ev) }); i >= 0 {
		quote, _ = distill.FindQuote(d.own, found[i].Quote)
	}
	return quote, err
}

// told reports whether the entry has already had this story, under this label or as its own origin.
func (d *distilling) told(e mind.Entry, label mind.Label, quote string) (bool, error) {
	earlier, err := d.tx.Quotes(e.Key, label)
	if err != nil {
		return false, err
	}
	story := watch.Story(quote)
	return slices.ContainsFunc(append(earlier, e.Origin.Quote), func(old string) bool {
		// A model may pick another sentence from a second copy. For a doubt that
		// is not enough, since a copy with one figure changed is news.
		_, retold := distill.FindQuote(d.own, old)
		return old != "" && (watch.Story(old) == story || (retold && label == mind.Supported))
	}), nil
}
