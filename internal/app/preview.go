package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// How many quotes of each label a preview shows.
const (
	previewedTrips    = 5
	previewedPassages = 3
)

// A Preview is what an entry would find among the stored items.
type Preview struct {
	Watched        bool
	Items          int             // how many are stored
	Rules          []string        // the tripwires that work
	Problems       []string        // why the others do not
	NeedsJudgement []string        // the triggers that no rule can test
	Trips          int             // each story once
	Tripped        []mind.Evidence // the latest of them
	Related        []mind.Evidence // the best
}

// Preview checks a holding against what has been read. It stores nothing, and
// the holding need not pass the locks: a rule that cannot work is named and left out.
func (a *App) Preview(ctx context.Context, h Holding) (Preview, error) {
	if err := cmp.Or(a.caller.Needs(PreviewRules), a.mayDraft(&h.Draft)); err != nil {
		return Preview{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (p Preview, err error) {
		e, err := drafted(tx, h)
		if err != nil {
			return p, err
		}
		p = Preview{Watched: e.Watched(), Items: tx.Counters().Items, NeedsJudgement: e.NeedsJudgement()}
		q := e.Query()
		q.Tripwires = without(q.Tripwires, func(rule tripwire.Tripwire) bool {
			err := rule.Check()
			if err == nil {
				p.Rules = append(p.Rules, rule.String())
			} else if !slices.Contains(p.Problems, err.Error()) {
				p.Problems = append(p.Problems, err.Error())
			}
			return err != nil
		})
		s, err := scanItems(tx, q, nil)
		if err != nil {
			return p, err
		}
		sources, err := a.sourcesRead(tx, agentFilter{}, nil)
		if err != nil {
			return p, err
		}
		return p, p.show(tx, e, s.found, sources)
	})
}

// drafted returns an entry as a holding would leave it, unchecked.
func drafted(tx *store.Tx, h Holding) (mind.Entry, error) {
	e := mind.Entry{Key: cmp.Or(h.Key, "-"), Kind: h.Kind, Status: mind.Open, Content: mind.Content{RoutedTo: mind.ToFirehose}}
	held, err := tx.Entry(h.Key)
	if err != nil {
		return e, err
	}
	if held != nil && held.Status != mind.Undone && h.Base != mind.OnlyNew {
		e.Content = held.Content
	}
	e.Content = secret.MaskAll(h.Draft).Over(e.Content, tx.Now)
	return e, mind.CheckText(slices.Concat([]string{e.Key, e.Value, e.Framing},
		e.Alternatives, e.ReviseIf, e.Cites, e.Cues, e.From, e.Texts())...)
}

// show picks the quotes, and adds the deadlines that have passed in silence.
func (p *Preview) show(tx *store.Tx, e mind.Entry, found []mind.Evidence, sources []mind.Source) error {
	found = mind.WorthKeeping(found)
	state := mind.NewState(tx.Now, []mind.Entry{e}, found, mind.Intervals{}).At(tx.Now, sources)
	found, err := arrange(everyItem(tx, &termCounts{}), e, append(state.Silences(e), found...))
	tripped := without(found, func(ev mind.Evidence) bool { return ev.Label != mind.Tripped })
	related := found[len(tripped):]
	p.Trips, p.Tripped, p.Related = len(tripped), tripped[:min(len(tripped), previewedTrips)], related[:min(len(related), previewedPassages)]
	return err
}
