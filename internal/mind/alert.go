package mind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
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
	Key      string     `json:"key"`
	Kind     AlertKind  `json:"kind"`
	Value    string     `json:"value"`
	Why      string     `json:"why"`
	Quote    string     `json:"quote"`
	Cause    string     `json:"cause,omitempty"`    // of a dependency: the entry that moved
	Evidence []Evidence `json:"evidence,omitempty"` // unanswered, strongest first
	Resting  []string   `json:"resting_on_it,omitempty"`
	Held     bool       `json:"held"`
	Since    time.Time  `json:"since"`
	// CannotTell marks a deadline that passed while a source was broken.
	CannotTell bool `json:"cannot_tell,omitempty"`
}

// Alerts returns the open alerts, ranked by kind, by what rests on each entry,
// and by how much evidence there is.
func (s State) Alerts() []Alert {
	alerts := slices.Clone(s.openAlerts())
	for i := range alerts {
		alerts[i].Evidence, alerts[i].Resting = slices.Clone(alerts[i].Evidence), slices.Clone(alerts[i].Resting)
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
	for _, find := range []func(Entry) (Alert, bool){s.doubtAlert, s.dependencyAlert, s.cannotTell, s.quietAlert} {
		if alert, ok := find(e); ok {
			alert.Key, alert.Value, alert.Held = e.Key, e.Value, e.Held()
			for _, dependent := range s.Dependents(e.Key) {
				alert.Resting = append(alert.Resting, dependent.Key)
			}
			return alert, true
		}
	}
	return Alert{}, false
}

// quietUpTo returns the mark before which nothing should raise an alert now.
func (s State) quietUpTo(e Entry) Mark {
	if s.Now.Before(e.SnoozedUntil) {
		return e.Snoozed
	}
	return e.Seen
}

// doubts returns the unanswered trips and challenges, strongest first.
func (s State) doubts(e Entry) []Evidence {
	if e.Status != Open {
		return nil
	}
	quiet := s.quietUpTo(e)
	doubts := slices.DeleteFunc(slices.Concat(s.evidence[e.Key], s.Silences(e)), func(ev Evidence) bool {
		return !ev.Label.Doubts() || quiet.Covers(ev) && !s.unheard(e, ev.Rule)
	})
	SortStrongestFirst(doubts)
	return doubts
}

func (s State) doubtAlert(e Entry) (Alert, bool) {
	doubts := s.doubts(e)
	if len(doubts) == 0 {
		return Alert{}, false
	}
	first := doubts[0]
	alert := Alert{Kind: AlertTripped, Quote: first.Quote, Evidence: doubts, Since: first.When()}
	alert.Why = `your rule "` + first.Rule + `" tripped`
	if strings.Contains(first.Rule, `"`) {
		alert.Why = "your rule (" + first.Rule + ") tripped"
	}
	if first.Label == Challenged {
		alert.Kind, alert.Why = AlertChallenged, "challenged by "+first.Judge.Kind.Someone()
		if first.Judge.Local() {
			alert.Why = "challenged by " + first.Judge.Who()
		}
		if first.Proposal != nil {
			alert.Why += ", which proposes " + first.Proposal.Summary
		} else if first.Judge.Kind == Model {
			alert.Why += MayBeWrong
		}
	}
	return alert, true
}

func (s State) dependencyAlert(e Entry) (Alert, bool) {
	quiet := s.quietUpTo(e)
	for _, base := range s.foundations(e.Key) {
		alert := Alert{Kind: AlertDependency, Cause: base.Key}
		for _, doubt := range s.doubts(base) {
			if !quiet.Covers(doubt) {
				alert.Why = fmt.Sprintf("it rests on %s, which has been %s", base.Key, doubt.Label)
				alert.Quote, alert.Evidence, alert.Since = doubt.Quote, []Evidence{doubt}, doubt.When()
				return alert, true
			}
		}
		if base.Changed.Seq > max(quiet.Seq, e.Born.Seq) {
			how := string(base.Status)
			if base.Status == Open {
				how = "revised"
			}
			alert.Why = fmt.Sprintf("it rests on %s, which has been %s", base.Key, how)
			alert.Quote, alert.Since = cmp.Or(base.Answer, base.Value), base.Changed.At
			return alert, true
		}
	}
	return Alert{}, false
}

// quietAlert covers the two alerts that need no evidence.
func (s State) quietAlert(e Entry) (Alert, bool) {
	if s.Now.Before(e.SnoozedUntil) {
		return Alert{}, false
	}
	if e.Held() && !e.Asked {
		return Alert{
			Kind: AlertCertainty, Since: e.ReviewedAt,
			Why: fmt.Sprintf("held at %.2f and unexamined: what would change your mind?", e.Confidence),
		}, true
	}
	// Dismissing does not count as a review, but it buys one interval of quiet.
	due := s.Due(e)
	dismissed := e.Seen.At.After(e.ReviewedAt) && !e.Seen.At.Before(due) && s.Now.Before(e.Seen.At.Add(s.intervals[e.Kind]))
	if s.overdue(e) && !dismissed {
		return Alert{Kind: AlertDrift, Since: due, Why: "due for review, last confirmed " + s.Confirmed(e).Format("2 Jan 2006")}, true
	}
	return Alert{}, false
}
