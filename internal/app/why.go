package app

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Why is an entry with its history, its evidence and what rests on it.
type Why struct {
	Entry
	OpenAlert      *mind.Alert `json:"open_alert,omitempty"`
	NeedsJudgement []string    `json:"needs_judgement,omitempty"`
	Revisions      []Revision  `json:"revisions"` // oldest first
	Evidence       []Evidence  `json:"evidence"`  // strongest first
	Resting        []string    `json:"resting_on_it"`
	// Against is the best passage against an entry that is due for review, of those that nobody has judged.
	Against *mind.Evidence `json:"unjudged_against,omitempty"`

	Counterfactuals []string   `json:"counterfactuals,omitempty"` // of a settled entry
	Hands           []HandName `json:"hands,omitempty"`
}

// A Revision is one step in an entry's history.
type Revision struct {
	Revision     int         `json:"revision"`
	Time         time.Time   `json:"time"`
	Action       mind.Action `json:"action"`
	Reason       string      `json:"reason,omitempty"`
	Origin       mind.Origin `json:"origin"`
	Status       mind.Status `json:"status"`
	Value        string      `json:"value"`
	Alternatives []string    `json:"alternatives"`
	Confidence   *float64    `json:"confidence,omitempty"`
	Answer       string      `json:"answer,omitempty"`
	Outcome      *bool       `json:"outcome,omitempty"`
	Edits        []Edit      `json:"-"`
}

// Evidence is a quote, and what its entry's holder did about it.
type Evidence struct {
	mind.Evidence
	Answer mind.Action `json:"answer,omitempty"`
}

// Why explains an entry.
func (a *App) Why(ctx context.Context, key string) (Why, error) {
	return survey(ctx, a, func(tx *store.Tx, s mind.State) (Why, error) { return a.whyInFull(tx, s, key) })
}

// KindOf returns an entry's kind, and reads nothing else of the Mind.
func (a *App) KindOf(ctx context.Context, key string) (mind.Kind, error) {
	e, err := read(ctx, a, func(tx *store.Tx) (mind.Entry, error) { return a.visibleEntry(tx, key) })
	return e.Kind, err
}

// whyInFull adds to why what would cost too much for every entry of a Mind.
func (a *App) whyInFull(tx *store.Tx, s mind.State, key string) (Why, error) {
	why, err := a.why(tx, s, key)
	why.Resting = keysOf(s.Dependents(key))
	if err == nil && why.Alert == mind.AlertDrift {
		why.Against, err = a.bestAgainst(tx, s, key)
	}
	return why, err
}

func (a *App) why(tx *store.Tx, s mind.State, key string) (Why, error) {
	e, ok := s.Entry(key)
	if !ok {
		return Why{}, mind.NoSuchEntry(key)
	}
	why := Why{Entry: viewIn(s, e), NeedsJudgement: e.NeedsJudgement(), Resting: keysOf(s.NearestDependents(key, mind.RestingShown)), Evidence: []Evidence{}}
	why.Counterfactuals = why.Entry.Counterfactuals()
	if alert, ok := s.Alert(e); ok {
		why.OpenAlert = &alert
	}
	history, err := tx.Revisions(key)
	if err != nil {
		return why, err
	}
	hidden, err := a.veil(tx)
	if err == nil && hidden.showsAll() { // closed text can start a Hand
		why.Hands, err = handsAbout(tx, key)
	}
	if err != nil {
		return why, err
	}
	history = without(history, func(r mind.Revision) bool { return r.Entry.Revision > e.Revision || hidden.hides(r.Entry.Origin) })
	var before Entry
	for i, r := range history {
		v := view(r.Entry, r.At)
		var edits []Edit
		if i > 0 {
			edits = editsBetween(before, v)
		}
		before = v
		why.Revisions = append(why.Revisions, Revision{
			Revision: v.Revision, Time: r.At, Action: r.Action, Reason: r.Reason, Origin: hidden.origin(r.Origin),
			Status: v.Status, Value: v.Value, Alternatives: v.Alternatives, Confidence: v.Confidence, Edits: edits,
			Answer: v.Answer, Outcome: v.Outcome,
		})
	}
	evidence := s.Evidence(key)
	if a.asOf.IsZero() {
		if evidence, err = tx.Evidence(key); err != nil {
			return why, err
		}
	}
	evidence, err = a.arranged(tx, e, append(s.Silences(e), evidence...))
	if err == nil {
		evidence, err = withVerdicts(tx, hidden, key, evidence)
	}
	for _, ev := range evidence {
		why.Evidence = append(why.Evidence, Evidence{Evidence: ev, Answer: answerTo(ev, e, history)})
	}
	openDoubtsFirst(why.Evidence)
	return why, err
}

// Showing returns the IDs of the reasons that a view of the open alert has in it, with room for some quotes.
func (w Why) Showing(quotes int) (ids []string) {
	if w.OpenAlert != nil {
		ids = slices.Clone(w.OpenAlert.Narrowed(quotes).Covers)
	}
	if w.Against != nil {
		ids = append(ids, w.Against.ID())
	}
	return ids
}

// openDoubtsFirst keeps what needs an answer from being buried under what has had one.
func openDoubtsFirst(strongestFirst []Evidence) {
	end := slices.IndexFunc(strongestFirst, func(ev Evidence) bool { return !ev.Label.Doubts() })
	if end < 0 {
		end = len(strongestFirst)
	}
	slices.SortStableFunc(strongestFirst[:end], func(a, b Evidence) int { return min(1, len(a.Answer)) - min(1, len(b.Answer)) })
}

// Counterfactuals returns the questions to put about a settled entry, and none for any other.
func (e Entry) Counterfactuals() []string {
	if e.Status != mind.Settled || e.Outcome == nil {
		return nil
	}
	return mind.Counterfactuals(e.Kind, e.Content, *e.Outcome)
}

// answerTo returns the first action after the evidence that answered it and still stands.
func answerTo(ev mind.Evidence, e mind.Entry, history []mind.Revision) mind.Action {
	undone := map[int64]bool{}
	for _, r := range history {
		undone[r.Undoes] = true
	}
	for _, r := range history {
		if e.Answered().Covers(ev) && r.Entry.Seen.Seq == r.Seq && r.Entry.Answered().Covers(ev) && !undone[r.Seq] {
			return r.Action
		}
	}
	return ""
}
