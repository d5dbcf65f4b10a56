package app

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Judgement says how an item bears on an entry.
type Judgement struct {
	Key    string
	Item   string     // its id, or its external id
	Label  mind.Label // Supported, Challenged or Unrelated
	Quote  string     // empty for the passage that the watch found
	Reason string
	// Revision is what a challenger proposes in the entry's place, if anything.
	Revision *mind.Draft
}

// Judge records a judgement. The quote must be in the item, in its author's own words.
func (a *App) Judge(ctx context.Context, j Judgement) (mind.Evidence, error) {
	if err := a.mayDraft(j.Revision); err != nil {
		return mind.Evidence{}, err
	}
	if err := mind.CheckText(j.Quote, j.Reason); err != nil {
		return mind.Evidence{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (ev mind.Evidence, err error) {
		e, err := a.find(tx, j.Key)
		if j.Key = e.Key; err == nil {
			_, err = a.visibleItem(tx, j.Item)
		}
		if err != nil {
			return ev, err
		}
		return judge(tx, j, a.caller.Origin)
	})
}

func judge(tx *store.Tx, j Judgement, by mind.Origin) (ev mind.Evidence, err error) {
	e, err := liveEntry(tx, j.Key)
	if err != nil {
		return ev, err
	}
	if !e.Watched() {
		return ev, fault.Invalid(fmt.Sprintf("%q is not watched, so it takes no evidence", e.Key),
			"judge against an open belief, knowledge entry, decision or firehose question")
	}
	it, err := findItem(tx, j.Item)
	if err != nil {
		return ev, err
	}
	if e.WrittenIn.Is(it) {
		return ev, fault.Invalid(fmt.Sprintf("%q was taken from item %d, which is no evidence for it", e.Key, it.ID), "judge another item")
	}
	earlier, err := tx.EvidenceFromItem(it.ID)
	if err != nil {
		return ev, err
	}
	earlier = without(earlier, func(ev mind.Evidence) bool { return ev.Key != e.Key })
	if i := slices.IndexFunc(earlier, func(ev mind.Evidence) bool { return stands(ev, by.Kind, e) }); i >= 0 {
		return ev, fault.Refused(fmt.Sprintf("%s has already judged item %d against %q", earlier[i].Judge.Kind.Someone(), it.ID, e.Key), "leave it as it is")
	}
	paired, err := tx.PairQuote(e.Key, it.ID)
	if err != nil {
		return ev, err
	}
	if strings.TrimSpace(j.Quote) == "" && !slices.ContainsFunc(earlier, func(ev mind.Evidence) bool { return !isPassage(ev) }) {
		j.Quote = paired // which is shown in place of the watch's passage
	}
	quote, err := quoteFor(j, it, earlier)
	if err != nil {
		return ev, err
	}
	ev = foundIn(mind.Evidence{
		Key: e.Key, Label: j.Label, Quote: quote, Story: watch.Story(quote), Score: 1, Judge: by, Reason: secret.Mask(strings.TrimSpace(j.Reason)),
	}, it, tx.Now)
	v, err := filterForAgents(tx)
	if err != nil {
		return ev, err
	}
	ev = v.sided(ev)[0]
	if j.Revision != nil && j.Label == mind.Challenged {
		if ev.Proposal, err = propose(tx.Entry, e, *j.Revision, tx.Now); err != nil {
			return ev, err
		}
	}
	// The same verdict again must not reopen an alert that has been answered.
	same := func(old mind.Evidence) bool { return old.Label == ev.Label && old.Sentence() == ev.Sentence() }
	replaced := without(earlier, func(old mind.Evidence) bool { return old.Label == mind.Tripped || old.Arrival() || same(old) })
	if err := tx.RemoveEvidence(replaced...); err != nil {
		return ev, err
	}
	if i := slices.IndexFunc(earlier, same); i >= 0 && earlier[i].Judge.Kind == by.Kind {
		ev.Story = earlier[i].Story
	}
	_, err = tx.AddEvidence(ev)
	return ev, err
}

// stands reports whether a judgement is beyond a party's power to replace. An agent cannot talk down a judge's challenge to a person.
func stands(ev mind.Evidence, against mind.Actor, e mind.Entry) bool {
	if against == mind.Agent && ev.Judge.Kind == mind.Model && ev.Label == mind.Challenged && e.Personal() {
		return true
	}
	return ev.Judge.Kind != "" && !against.MayChange(ev.Judge.Kind)
}

func quoteFor(j Judgement, it item.Item, earlier []mind.Evidence) (string, error) {
	if strings.TrimSpace(j.Quote) == "" {
		if len(earlier) == 0 {
			return "", fault.Missing(fmt.Sprintf("the watch found nothing for %q in item %d", j.Key, it.ID), "give the words that bear on it", "quote")
		}
		return earlier[0].Quote, nil
	}
	if quote, ok := distill.FindQuote(it.Own(), j.Quote); ok {
		return quote, nil
	}
	return "", fault.Invalid(fmt.Sprintf("that quote is not in the author's own words in item %d", it.ID),
		"copy it exactly; quoted replies and signatures do not count")
}

func liveEntry(tx *store.Tx, key string) (mind.Entry, error) {
	e, err := tx.Entry(key)
	if err != nil {
		return mind.Entry{}, err
	}
	if e == nil || e.Status == mind.Undone {
		return mind.Entry{}, mind.NoSuchEntry(key)
	}
	return *e, nil
}

// findItem finds an item by its id or, failing that, its external id.
func findItem(tx *store.Tx, ref string) (found item.Item, err error) {
	var it *item.Item
	if id, notNumber := strconv.ParseInt(strings.TrimPrefix(ref, "#"), 10, 64); notNumber == nil {
		it, err = tx.Item(id)
	}
	if it == nil && err == nil && ref != "" {
		it, err = tx.ItemByExternalID(strings.Trim(ref, "<>"))
	}
	if err != nil {
		return found, err
	}
	if it == nil {
		return found, noSuchItem(ref)
	}
	return *it, nil
}

func noSuchItem(ref string) error {
	return fault.NotFound(fmt.Sprintf("there is no item %q", ref), "`items` and `recall` show their ids")
}
