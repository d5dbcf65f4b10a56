package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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
