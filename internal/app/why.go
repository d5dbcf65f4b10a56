package app

import (
	"context"
	"slices"
	"strings"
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
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (Why, error) {
		e, err := findIn(s, key)
		if err != nil {
			return Why{}, err
		}
		return a.whyInFull(tx, s, e.Key)
	})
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
	hidden, err := a.agentFilter(tx)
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

// An Edit is one thing that a revision changed beside the wording and the confidence, in words.
type Edit struct{ What, Text string }

func editsBetween(was, is Entry) (edits []Edit) {
	list := func(added, removed string, before, after []string) {
		for _, text := range without(after, func(s string) bool { return slices.Contains(before, s) }) {
			edits = append(edits, Edit{added, text})
		}
		for _, text := range without(before, func(s string) bool { return slices.Contains(after, s) }) {
			edits = append(edits, Edit{removed, text})
		}
	}
	field := func(name, before, after string) {
		if after == "" && before != "" {
			edits = append(edits, Edit{name + " removed", before})
		} else if after != before {
			edits = append(edits, Edit{name, after})
		}
	}
	if was.Kind != is.Kind {
		edits = append(edits, Edit{"Examined", "it is now " + is.Kind.One()})
	}
	list("New alternative", "No longer an alternative", was.Alternatives, is.Alternatives)
	list("New tripwire", "No longer a tripwire", was.Tripwires, is.Tripwires)
	list("New trigger", "No longer a trigger", was.NeedsJudgement(), is.NeedsJudgement())
	list("Now looks for", "No longer looks for", was.Cues, is.Cues)
	list("Now cites", "No longer cites", was.Cites, is.Cites)
	list("Now rests on", "No longer rests on", was.RestsOn, is.RestsOn)
	list("Now connects", "No longer connects", was.Connects, is.Connects)
	field("Framing", was.Framing, is.Framing)
	field("Next step", was.Next, is.Next)
	field("Enables", was.Enables, is.Enables)
	field("Route", was.RoutedTo, is.RoutedTo)
	field("Project", was.Project, is.Project)
	field("Stakes", strings.Join(was.Stakes, ", "), strings.Join(is.Stakes, ", "))
	field("Review date", dayOf(was.ReviewBy), dayOf(is.ReviewBy))
	return edits
}

func dayOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2 Jan 2006")
}

// A Case is an entry explained, with the entries that its explanation names by key.
type Case struct {
	Why
	SetAside     []mind.Evidence // passages that a person has judged unrelated, the latest first
	Cause        string          // of a dependency alert: what the entry that moved says
	Above, Below []Entry         // the nearest that rest on it, and the first that it rests on
}

// Cases explains several entries from one snapshot, with up to neighbours entries
// on either side of each. It leaves out a key that has no entry.
func (a *App) Cases(ctx context.Context, keys []string, neighbours int) ([]Case, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (cases []Case, err error) {
		for _, key := range keys {
			if _, ok := s.Entry(key); !ok {
				continue
			}
			var c Case
			if c.Why, err = a.whyInFull(tx, s, key); err != nil {
				return nil, err
			}
			if c.OpenAlert != nil && c.OpenAlert.Cause != "" {
				cause, _ := s.Entry(c.OpenAlert.Cause)
				c.Cause = cause.Value
			}
			if c.SetAside, err = a.setAside(tx, key); err != nil {
				return nil, err
			}
			c.Above, c.Below = viewsAt(s, c.Resting, neighbours), viewsAt(s, c.RestsOn, neighbours)
			cases = append(cases, c)
		}
		return cases, nil
	})
}

func viewsAt(s mind.State, keys []string, most int) (views []Entry) {
	for _, key := range keys[:min(most, len(keys))] {
		if e, ok := s.Entry(key); ok {
			views = append(views, viewIn(s, e))
		}
	}
	return views
}

func (a *App) setAside(tx *store.Tx, key string) ([]mind.Evidence, error) {
	if a.caller.Origin.Kind != mind.Human {
		return nil, nil
	}
	return tx.SetAside(key)
}
