package mindful

import (
	"context"
	"os"

	"github.com/mindful-harness/mindful-harness/belief"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// An Entry is something that the Mind holds.
type Entry struct {
	Key          string
	Kind         string // "belief", "decision", "question" and so on
	Value        string
	Alternatives []string // of a decision: the rejected options
	Confidence   float64  // 0 for the kinds that have none
	Status       string   // "open", "retired" and so on
	RoutedTo     string   // of a question
	Held         bool     // so confident that it raises the certainty alarm
	// Answered is what a revision or an answer has closed: a change of words or confidence answers the alert that was open.
	Answered []Alert
}

func entryOf(e app.Entry) Entry {
	return Entry{
		Key: e.Key, Kind: string(e.Kind), Value: e.Value, Alternatives: e.Alternatives,
		Confidence: e.Content.Confidence, Held: e.Overconfident, Status: string(e.Status), RoutedTo: e.RoutedTo,
	}
}

// A Watch says what should bring an entry back to its holder.
type Watch struct{ add func(*mind.Draft) }

// IfMentions trips when a sentence has the phrase, in any inflection, and does not negate it.
func IfMentions(phrase string) Watch {
	return Watch{func(d *mind.Draft) { d.IfMentions = append(d.IfMentions, phrase) }}
}

// IfNumber trips when a number meets a comparison, such as "fee > 2.5%".
func IfNumber(comparison string) Watch {
	return Watch{func(d *mind.Draft) { d.IfNumber = append(d.IfNumber, comparison) }}
}

// IfContains trips while a file has a text, given as GLOB:TEXT or GLOB:re:REGEXP from the working folder.
func IfContains(rule string) Watch {
	return Watch{func(d *mind.Draft) { d.IfContains = append(d.IfContains, rule) }}
}

// IfLacks trips while no file has a text, given as for IfContains.
func IfLacks(rule string) Watch {
	return Watch{func(d *mind.Draft) { d.IfLacks = append(d.IfLacks, rule) }}
}

// IfChanged trips when the files of a glob change or, given GLOB:TEXT, their lines with that text.
func IfChanged(rule string) Watch {
	return Watch{func(d *mind.Draft) { d.IfChanged = append(d.IfChanged, rule) }}
}

// From narrows IfMentions and IfNumber to an address, a domain or a name.
func From(party string) Watch {
	return Watch{func(d *mind.Draft) { d.From = append(d.From, party) }}
}

// RestsOn flags the entry when the one with that key trips or changes.
func RestsOn(key string) Watch {
	return Watch{func(d *mind.Draft) { d.RestsOn = append(d.RestsOn, key) }}
}

// Assume holds a claim that has not been examined. Its key is made from its words, and Believe with that key examines it.
func (m *Mind) Assume(ctx context.Context, sentence string, watches ...Watch) (Entry, error) {
	return m.hold(ctx, mind.Assumption, "", mind.Draft{Value: &sentence}, watches)
}

// Believe holds c under key, or revises the belief that is there. A revision
// keeps the kinds of Watch that it does not give.
func (m *Mind) Believe(ctx context.Context, key string, c belief.Conditional, watches ...Watch) (Entry, error) {
	d := c.Draft()
	return m.hold(ctx, mind.Belief, key, mind.Draft{
		Value: &d.Value, Alternatives: d.Alternatives, Confidence: &d.Confidence, Framing: &d.Framing,
		ReviseIf: append([]string{}, d.ReviseIf...),
	}, watches)
}

// A Decision is a choice, with what it was chosen over and what would reverse it.
type Decision struct {
	Choice     string
	Rejected   []string // two or more
	ReviseIf   []string // may be empty if a tripwire is given
	Next       string   // the step after this one
	Confidence float64  // from 0 to 1
	Framing    string
}

// Decide records d under key, or revises the decision that is there. It refuses
// one that lacks two rejected options, a trigger or tripwire, or the next step.
func (m *Mind) Decide(ctx context.Context, key string, d Decision, watches ...Watch) (Entry, error) {
	return m.hold(ctx, mind.Decision, key, mind.Draft{
		Value: &d.Choice, Alternatives: append([]string{}, d.Rejected...), Confidence: &d.Confidence, Framing: &d.Framing,
		ReviseIf: append([]string{}, d.ReviseIf...), Next: &d.Next,
	}, watches)
}

// Ask holds an open question, and watches what is read for its answer.
func (m *Mind) Ask(ctx context.Context, question string) (Entry, error) {
	return m.hold(ctx, mind.Question, "", mind.Draft{Value: &question}, nil)
}

// AskRouted is Ask with who should answer: "firehose", "hands" or "human".
func (m *Mind) AskRouted(ctx context.Context, question, routedTo string) (Entry, error) {
	return m.hold(ctx, mind.Question, "", mind.Draft{Value: &question, RoutedTo: &routedTo}, nil)
}

// Notice notes something odd. It fades unless it is noticed again.
func (m *Mind) Notice(ctx context.Context, anomaly string) (Entry, error) {
	return m.hold(ctx, mind.Interest, "", mind.Draft{Value: &anomaly}, nil)
}

func (m *Mind) hold(ctx context.Context, kind mind.Kind, key string, d mind.Draft, watches []Watch) (Entry, error) {
	for _, w := range watches {
		if w.add != nil {
			w.add(&d)
		}
	}
	if d.ReadsFiles() {
		here, err := os.Getwd()
		if d.Dir = &here; err != nil {
			return Entry{}, err
		}
	}
	return changedEntry(m.app.Hold(ctx, app.Holding{Kind: kind, Key: key, Draft: d}))
}

func changedEntry(changed app.Changed, err error) (Entry, error) {
	e := entryOf(changed.Entry)
	for _, r := range changed.Answered {
		answered := Alert{Key: e.Key, Kind: string(r.Kind), Why: r.Why}
		if r.Evidence != nil {
			answered.Quote = r.Evidence.Quote
		}
		e.Answered = append(e.Answered, answered)
	}
	return e, err
}
