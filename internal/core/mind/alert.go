package mind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
)

// An AlertKind says why an entry needs its holder.
type AlertKind string

// The kinds of alert, most pressing first.
const (
	AlertTripped    AlertKind = "tripped"
	AlertChallenged AlertKind = "challenged"
	AlertDependency AlertKind = "dependency"
	AlertCertainty  AlertKind = "certainty"
	AlertDrift      AlertKind = "drift"
)

var alertOrder = []AlertKind{AlertTripped, AlertChallenged, AlertDependency, AlertCertainty, AlertDrift}

// DoubtsShown is how many of an entry's latest unanswered trips, and of its
// challenges, an alert is sure to carry. `why` has them all.
const DoubtsShown = 10

// MayBeWrong follows the name of a model that opened an alert.
const MayBeWrong = ", which may be wrong"

// An Alert is the most pressing unanswered reason to look at an entry again.
// Alerts are never stored: they follow from revisions and evidence, which is
// why `undo` and `--as-of` need no rules of their own for them.
type Alert struct {
	Key           string     `json:"key"`
	Kind          AlertKind  `json:"kind"`
	Value         string     `json:"value"`
	Why           string     `json:"why"`
	Quote         string     `json:"quote"`
	Cause         string     `json:"cause,omitempty"`         // of a dependency: the entry that moved
	Evidence      []Evidence `json:"evidence,omitempty"`      // unanswered, strongest first
	Resting       []string   `json:"resting_on_it,omitempty"` // the nearest, up to RestingShown
	Overconfident bool       `json:"held"`
	Since         time.Time  `json:"since"`
	// Covers has the ID of each reason that the alert names: one for each piece of the entry's own evidence, or else one.
	Covers []string `json:"covers" jsonschema:"Send these, or some of them, with an answer, so that it closes nothing else"`
	// Happened says what became of Cause, such as "tripped" and "revised".
	Happened []string `json:"-"`
	// MoreResting says that Resting is not all.
	MoreResting bool `json:"more_resting_on_it,omitempty"`
	// Assumed marks an assumption, and Suggests is a first alternative for it, from the quote.
	Assumed  bool   `json:"unexamined,omitempty"`
	Suggests string `json:"suggested_alternative,omitempty"`
	// WrittenIn is the line of a document that the alert puts in doubt.
	WrittenIn *Place `json:"written_in,omitempty"`
	// CannotTell marks a deadline that passed after a source was last read.
	CannotTell bool `json:"cannot_tell,omitempty"`
}

// Alerts returns the open alerts, ranked by kind, by what rests on each entry,
// and by how much evidence there is.
func (s State) Alerts() []Alert {
	alerts := slices.Clone(s.openAlerts())
	for i := range alerts {
		alerts[i].Evidence, alerts[i].Resting = slices.Clone(alerts[i].Evidence), slices.Clone(alerts[i].Resting)
		alerts[i].Covers = slices.Clone(alerts[i].Covers)
	}
	return alerts
}

// SharedAlerts is Alerts without the copy, for a caller that changes nothing in them.
func (s State) SharedAlerts() []Alert { return s.openAlerts() }

func (s State) morePressing(a, b Alert) int {
	if order := cmp.Or(
		slices.Index(alertOrder, a.Kind)-slices.Index(alertOrder, b.Kind),
		len(b.Resting)-len(a.Resting), len(b.Evidence)-len(a.Evidence), b.Since.Compare(a.Since)); order != 0 {
		return order
	}
	return s.byKey[a.Key] - s.byKey[b.Key]
}

// Alert returns the entry's one open alert, if it has any.
func (s State) Alert(e Entry) (Alert, bool) {
	if e.Status != Open {
		return Alert{}, false
	}
	for _, find := range []func(Entry) (Alert, bool){s.doubtAlert, s.dependencyAlert, s.cannotTell, s.certaintyAlert, s.driftAlert} {
		alert, ok := find(e)
		if !ok {
			continue
		}
		alert.Key, alert.Value, alert.Overconfident = e.Key, e.Value, e.Overconfident()
		if alert.Assumed, alert.WrittenIn = e.Assumed(), e.WrittenIn; alert.Assumed && alert.Cause == "" && len(alert.Evidence) > 0 && alert.Evidence[0].Item != 0 {
			alert.Suggests = cmp.Or(alert.Evidence[0].PointsTo, english.Gist(alert.Quote))
		}
		for dependent := range s.openDependents(e.Key) {
			if alert.MoreResting = len(alert.Resting) == RestingShown; alert.MoreResting {
				break
			}
			alert.Resting = append(alert.Resting, dependent.Key)
		}
		return alert, true
	}
	return Alert{}, false
}

// OtherRules returns those that have tripped, beside the one of the first quote.
func (a Alert) OtherRules() (rules []string) {
	for _, ev := range a.Evidence {
		if ev.Rule != "" && ev.Rule != a.Evidence[0].Rule && !slices.Contains(rules, ev.Rule) {
			rules = append(rules, ev.Rule)
		}
	}
	return rules
}

// Narrowed returns the alert as a view with room for a few quotes shows it: only those of its
// first rule or judge. An answer to that leaves the others open.
func (a Alert) Narrowed(most int) Alert {
	if a.Kind != AlertTripped && a.Kind != AlertChallenged {
		return a
	}
	all := a.Evidence
	a.Evidence, a.Covers = nil, nil
	for _, ev := range all {
		if len(a.Evidence) < most && ev.Rule == all[0].Rule && ev.Judge.Kind == all[0].Judge.Kind {
			a.Evidence, a.Covers = append(a.Evidence, ev), append(a.Covers, ev.ID())
		}
	}
	return a
}

// doubts returns the unanswered trips and challenges, strongest first. Those that
// are snoozed come back, and come last, only if there is another.
func (s State) doubts(e Entry) []Evidence {
	if e.Status != Open {
		return nil
	}
	answered, quiet := e.Answered(), s.quietUpTo(e)
	var doubts, snoozed []Evidence
	for _, ev := range slices.Concat(s.evidence[e.Key], s.Silences(e)) {
		switch {
		case !ev.Label.Doubts() || answered.Covers(ev):
		case quiet.Covers(ev):
			snoozed = append(snoozed, ev)
		default:
			doubts = append(doubts, ev)
		}
	}
	if doubts == nil {
		return nil
	}
	SortStrongestFirst(doubts)
	SortStrongestFirst(snoozed)
	return append(doubts, snoozed...)
}

func (s State) doubtAlert(e Entry) (Alert, bool) {
	doubts := s.doubts(e)
	if len(doubts) == 0 {
		return Alert{}, false
	}
	first := doubts[0]
	alert := Alert{Kind: AlertKind(first.Label), Why: first.why(), Quote: first.Quote, Evidence: doubts, Since: first.When()}
	for _, ev := range doubts {
		alert.Covers = append(alert.Covers, ev.ID())
	}
	return alert, true
}

// why says how a doubt came about.
func (ev Evidence) why() string {
	switch {
	case ev.Label == Tripped && strings.Contains(ev.Rule, `"`):
		return "your rule (" + ev.Rule + ") tripped"
	case ev.Label == Tripped:
		return `your rule "` + ev.Rule + `" tripped`
	}
	why := "challenged by " + ev.Judge.Kind.Someone()
	if ev.Judge.Local() {
		why = "challenged by " + ev.Judge.Who()
	}
	if ev.Proposal != nil {
		return why + ", which proposes " + ev.Proposal.Summary
	}
	if ev.Judge.Kind == Model {
		why += MayBeWrong
	}
	return why
}

func (s State) certaintyAlert(e Entry) (Alert, bool) {
	if !e.Overconfident() || e.Asked || s.Now.Before(e.SnoozedUntil) {
		return Alert{}, false
	}
	return Alert{
		Kind: AlertCertainty, Since: e.ReviewedAt, Covers: []string{reasonID(e.Key, AlertCertainty)},
		Why: fmt.Sprintf("held at %.2f and unexamined: what would change your mind?", e.Confidence),
	}, true
}

func (s State) driftAlert(e Entry) (Alert, bool) {
	// Dismissing does not count as a review, but it buys one interval of quiet.
	due := s.Due(e)
	dismissed := !e.Seen.Review && e.Seen.At.After(e.ReviewedAt) && !e.Seen.At.Before(due) && s.Now.Before(e.Seen.At.Add(s.intervals[e.Kind]))
	if !s.overdue(e) || dismissed || s.Now.Before(e.SnoozedUntil) {
		return Alert{}, false
	}
	return Alert{
		Kind: AlertDrift, Since: due, Covers: []string{reasonID(e.Key, AlertDrift)},
		Why: "due for review, last confirmed " + s.Confirmed(e).Format("2 Jan 2006"),
	}, true
}
