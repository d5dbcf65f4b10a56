package app

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// unsure is the confidence below which a high-stakes anomaly goes to the person.
const unsure = 0.5

// A HandProposal is a revision that a run proposed, or why it could not.
type HandProposal struct {
	Key     string `json:"key"`
	ID      string `json:"id,omitempty"`
	Summary string `json:"summary,omitempty"`
	Reason  string `json:"reason"`
	NotMade string `json:"not_made,omitempty"`
}

// A HandQuestion is a question that a run opened.
type HandQuestion struct {
	Key string `json:"key"`
	hands.OpenQuestion
}

// apply is the one way that a Hand reaches the Mind.
func (t *handTry) apply(tx *store.Tx, r *handRecord, reviewed hands.Reviewed) (err error) {
	trail, ok := reviewed.Trail()
	if !ok {
		return fault.Refused("a result that has not been through both critics cannot be stored", "")
	}
	r.State, r.Finished, r.Trail, r.Replies, r.Problem = HandDone, tx.Now, &trail, nil, ""
	r.Matter, r.Stakes = t.task.Value, t.task.Stakes
	for _, p := range trail.Result.Proposals {
		made, err := t.propose(tx, p)
		if err != nil {
			return err
		}
		r.Proposals = append(r.Proposals, made)
	}
	settings, err := tx.Settings()
	if err != nil {
		return err
	}
	if r.Questions, err = t.ask(tx, t.routed(trail.Result, config.Values(settings).Int(config.HandsDepth))); err != nil {
		return err
	}
	e, err := unchanged(tx, t.subject)
	if e == nil || !e.Held() {
		return err
	}
	r.Examined = true
	_, err = t.app.apply(tx, mind.Change{Action: mind.Examine, Key: e.Key, Origin: t.app.origin}, Seeing(), nil)
	return err
}

// unchanged returns an entry as it is now, or nil if it has closed or no longer says what was read.
func unchanged(tx *store.Tx, read mind.Entry) (*mind.Entry, error) {
	e, err := tx.Entry(read.Key)
	if e == nil || e.Status != mind.Open || !reflect.DeepEqual(e.Content, read.Content) {
		return nil, err
	}
	return e, nil
}

func (t *handTry) propose(tx *store.Tx, p hands.Proposal) (HandProposal, error) {
	made := HandProposal{Key: p.Entry, Reason: p.Reason, NotMade: "the entry changed while the Hand worked"}
	e, err := unchanged(tx, t.entries[p.Entry])
	if e == nil {
		return made, err
	}
	proposal, err := propose(tx.Entry, *e, mind.Draft{Value: &p.Value, Alternatives: p.Alternatives, Confidence: &p.Confidence}, tx.Now)
	if err == nil && proposal == nil {
		made.NotMade = "the entry already says that"
		return made, nil
	}
	if err == nil {
		_, err = addProposal(tx, *e, proposal, t.app.origin, p.Reason)
	}
	if code := fault.CodeOf(err); code == fault.CodeInvalid || code == fault.CodeRefused || code == fault.CodeStale {
		made.NotMade = err.Error()
		return made, nil
	}
	if err != nil {
		return made, err
	}
	made.ID, made.Summary, made.NotMade = proposal.ID, proposal.Summary, ""
	return made, nil
}

// routed ends a chain of Hands at its limit, and lets an anomaly reach the
// person only if the stakes are high and the Hand is still unsure.
func (t *handTry) routed(result hands.Result, deepest int) []hands.OpenQuestion {
	questions, anomaly := slices.Clone(result.Questions), t.run.Cause == hands.Anomaly
	needsPerson := anomaly && t.high && result.Confidence < unsure
	for i, q := range questions {
		if (q.RoutedTo == mind.ToHands && t.run.Depth >= deepest) || (q.RoutedTo == mind.ToHuman && anomaly && !needsPerson) {
			questions[i].RoutedTo = mind.ToFirehose
		}
	}
	if needsPerson && !slices.ContainsFunc(questions, func(q hands.OpenQuestion) bool { return q.RoutedTo == mind.ToHuman }) {
		text := fmt.Sprintf(`What could explain "%s"? A Hand looked, and is unsure.`, display.Short(t.task.Value, passageForHand))
		questions = append(questions, hands.OpenQuestion{Text: text, RoutedTo: mind.ToHuman})
	}
	return questions
}

// ask opens the questions that nobody has asked before.
func (t *handTry) ask(tx *store.Tx, questions []hands.OpenQuestion) (opened []HandQuestion, err error) {
	for _, q := range questions {
		entries, err := tx.Entries()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(entries, func(e mind.Entry) bool {
			return e.Kind == mind.Question && validate.Fold(e.Value) == validate.Fold(q.Text)
		}) {
			continue
		}
		draft := mind.Draft{Value: &q.Text, RoutedTo: &q.RoutedTo}
		changed, err := t.app.apply(tx, mind.Change{Action: mind.Hold, Kind: mind.Question, Draft: draft, Origin: t.app.origin}, Seeing(), nil)
		if err != nil {
			return nil, err
		}
		opened = append(opened, HandQuestion{changed.Key, q})
	}
	return opened, nil
}
