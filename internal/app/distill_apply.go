package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A distilling applies one result, in one transaction.
type distilling struct {
	*App
	tx     *store.Tx
	item   item.Item
	own    []string
	record Distillation
}

func (a *App) applyDistilled(tx *store.Tx, it item.Item, record Distillation, r distill.Result, early map[string]*scan) (Distillation, error) {
	record.At, record.Model, record.Parts, record.Framework, record.GivesOrders = tx.Now, r.Model, r.Parts, r.Framework, r.GivesOrders
	record.BlindSpots, record.Distinctions = append([]string{}, r.BlindSpots...), append([]distill.Distinction{}, r.Distinctions...)
	record.Applied, record.Rejections = []Effect{}, append([]distill.Rejection{}, r.Rejections...)
	d := &distilling{App: a, tx: tx, item: it, own: it.Own(), record: record}
	for _, v := range r.Verdicts {
		if err := d.unlessRefused(fmt.Sprintf("%s %s: %s", v.Stance, v.Key, v.Reason), v.Quote, d.verdict(v)); err != nil {
			return record, err
		}
	}
	for _, answer := range r.Answers {
		if err := d.unlessRefused(fmt.Sprintf("answer to %s: %s", answer.Key, answer.Text), answer.Quote, d.answer(answer)); err != nil {
			return record, err
		}
	}
	for _, p := range r.Proposals {
		if err := d.unlessRefused(fmt.Sprintf("%s: %s", p.Kind, *p.Draft.Value), p.Quote, d.proposal(p, early[*p.Draft.Value])); err != nil {
			return record, err
		}
	}
	err := d.choosePath()
	return d.record, err
}

// unlessRefused keeps a refusal, which comes before any write, as a rejection, and passes on a failure.
func (d *distilling) unlessRefused(claim, quote string, err error) error {
	if err == nil || fault.CodeOf(err) == fault.CodeFailed {
		return err
	}
	d.record.Rejections = append(d.record.Rejections, distill.Rejection{Stage: distill.AtApply, Claim: claim, Quote: quote, Reason: err.Error()})
	return nil
}

func (d *distilling) by(quote string) mind.Origin {
	return mind.Origin{Kind: mind.Model, Name: d.record.Model, Item: d.item.ID, Quote: quote, Source: d.item.Source}
}

func (d *distilling) did(e mind.Entry, what, text, quote string) {
	d.record.Applied = append(d.record.Applied, Effect{Key: e.Key, Kind: e.Kind, Did: what, Text: text, Quote: quote})
}

func (d *distilling) judge(j Judgement) (mind.Evidence, error) {
	j.Item = fmt.Sprint(d.item.ID)
	return judge(d.tx, j, mind.Origin{Kind: mind.Model, Name: d.record.Model})
}

func (d *distilling) answer(a distill.Answer) error {
	e, err := liveEntry(d.tx, a.Key)
	switch {
	case err != nil:
		return err
	case e.Revision != a.Base:
		return errMoved(e)
	case byModel(e) && e.Origin.Source == d.item.Source:
		// An answer is shown to whoever may see the question, so it comes from the same source.
		if _, err = d.apply(d.tx, mind.Change{Action: mind.Answer, Key: e.Key, Answer: a.Text, Origin: d.by(a.Quote)}, Seeing(), nil); err == nil {
			d.did(e, didAnswer, a.Text, a.Quote)
		}
		return err
	}
	return d.verdict(distill.Verdict{Key: e.Key, Base: a.Base, Stance: distill.Supports, Quote: a.Quote, Reason: "the answer could be: " + a.Text})
}

// choosePath gives the whole stack to an item that touched anything with high stakes.
func (d *distilling) choosePath() error {
	s, err := d.state(d.tx)
	if err != nil {
		return err
	}
	found, err := d.tx.EvidenceFromItem(d.item.ID)
	if err != nil {
		return err
	}
	var touched, high []string
	for _, ev := range without(found, func(ev mind.Evidence) bool { return ev.Label != mind.Tripped }) {
		touched = append(touched, ev.Key)
	}
	for _, effect := range without(d.record.Applied, func(e Effect) bool { return e.Did == string(mind.Unrelated) || e.Did == didMerge }) {
		touched = append(touched, effect.Key)
	}
	slices.Sort(touched)
	for _, key := range slices.Compact(touched) {
		e, _ := s.Entry(key)
		if stakes := s.Stakes(e); len(stakes.High) > 0 {
			high = append(high, fmt.Sprintf("the stakes of %s are %s", key, stakes))
		}
	}
	switch {
	case len(touched) == 0:
		d.record.Path, d.record.PathWhy = FastPath, "it touched no entry"
	case len(high) == 0:
		d.record.Path, d.record.PathWhy = FastPath, "the stakes of all that it touched are low"
	default:
		d.record.Path, d.record.PathWhy = WholeStack, strings.Join(high, "; ")
		d.record.Hands, err = d.startDueHands(d.tx)
	}
	return err
}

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
