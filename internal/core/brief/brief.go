// Package brief chooses the few things that a reader should see today, and writes them out.
package brief

import (
	"cmp"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// Limits that keep a brief to one screen.
const (
	mostNeeds     = 3
	mostQuestions = 2
	mostHeldUp    = 2
)

// Input is everything a brief is made from.
type Input struct {
	State    mind.State
	Since    time.Time       // zero for a first brief
	Passages []mind.Evidence // related evidence found since then that is worth reading
	Related  []mind.Evidence // the watch's best passages of any age
	Unjudged mind.Unjudged
	Events   []item.Item // those that may take place today
	Changes  []Change    // by others since then, the latest first
	Dull     []string    // the keys of interests that are not worth a line
	Read     int
	Awaiting int
}

// A Brief is what changed. Every part may be empty.
type Brief struct {
	Date      time.Time     `json:"date"`
	Since     time.Time     `json:"since,omitzero"`
	Broken    []mind.Outage `json:"broken_sources"`
	Unread    []mind.Source `json:"unread_sources,omitempty"` // paused, or late
	Needs     []Point       `json:"needs"`
	Waiting   []string      `json:"also_waiting"` // keys of the alerts that did not fit
	Meetings  []Meeting     `json:"meetings"`
	Passages  []Point       `json:"may_bear"`
	Questions []Point       `json:"questions"`
	HeldUp    []Point       `json:"held_up"`
	Aged      *Point        `json:"aged,omitempty"`
	Stray     *Point        `json:"fits_nothing,omitempty"`
	Read      int           `json:"items_read"`
	Awaiting  int           `json:"awaiting_judgement"`
	Judge     string        `json:"judge_command,omitempty"` // steps through passages that await judgement
	Watching  int           `json:"watching"`
	MoreAged  int           `json:"more_aged,omitempty"` // other entries that are due for review
	mind.Unjudged

	Changes     []Change `json:"changes_by_others,omitempty"`
	MoreChanges int      `json:"more_changes_by_others,omitempty"`
}

// A Point is one entry, and the reason it is in the brief.
type Point struct {
	Key           string         `json:"key"`
	Kind          mind.Kind      `json:"entry_kind"`
	Value         string         `json:"value"`
	Alternatives  []string       `json:"alternatives,omitempty"`
	Confidence    float64        `json:"confidence,omitempty"`
	Overconfident bool           `json:"held"`
	Confirmed     time.Time      `json:"confirmed"`
	Created       time.Time      `json:"created"`
	Alert         mind.AlertKind `json:"kind,omitempty"`
	Why           string         `json:"why,omitempty"`
	Evidence      *mind.Evidence `json:"evidence,omitempty"`
	More          int            `json:"more_evidence,omitempty"`
	OtherRules    []string       `json:"other_rules,omitempty"` // that have tripped too
	Resting       []string       `json:"resting_on_it,omitempty"`
	Command       string         `json:"command,omitempty"`
	Assumed       bool           `json:"unexamined,omitempty"`
	WrittenIn     *mind.Place    `json:"written_in,omitempty"`
}

func pointFor(s mind.State, key, verb string) Point {
	e, _ := s.Entry(key)
	return Point{
		Key: e.Key, Kind: e.Kind, Value: e.Value, Alternatives: slices.Clone(e.Alternatives), Confidence: e.Confidence, Overconfident: e.Overconfident(),
		Confirmed: s.Confirmed(e), Created: e.Born.At, Command: display.Command(verb, e.Key), Assumed: e.Assumed(), WrittenIn: e.WrittenIn,
	}
}

// Compose makes the brief.
func Compose(in Input) Brief {
	s := in.State
	b := Brief{
		Date: s.Now, Since: in.Since, Read: in.Read, Awaiting: in.Awaiting, Unjudged: in.Unjudged, Meetings: meetingsToday(s, in.Events),
		Broken: s.Outages(), Unread: s.Unread(), Needs: []Point{}, Waiting: []string{}, Passages: []Point{}, Questions: []Point{}, HeldUp: []Point{},
	}
	b.Changes, b.MoreChanges = in.Changes[:min(len(in.Changes), mostChanges)], max(0, len(in.Changes)-mostChanges)
	alerts := s.SharedAlerts()
	alerted := pressing(alerts)
	for _, alert := range alerts {
		b.addAlert(s, alert, alerted)
	}
	b.addAged(s, slices.DeleteFunc(slices.Clone(alerts), func(alert mind.Alert) bool { return alerted[alert.Key] }))
	b.addPassages(s, in.Passages, alerted)
	b.Judge = judgeCommand(in.Related, alerted)
	strongest := 0.0
	for _, e := range s.Shared {
		if e.Watched() {
			b.Watching++
		}
		if e.Status != mind.Open || alerted[e.Key] || e.SnoozedUntil.After(s.Now) {
			continue
		}
		if e.RoutedTo == mind.ToHuman && b.timeToAsk(e.ReviewedAt) && len(b.Questions) < mostQuestions {
			b.Questions = append(b.Questions, pointFor(s, e.Key, "answer"))
		}
		if e.Kind == mind.Interest && e.ActiveAt(s.Now) && !e.Asked && e.NoticedAt.After(in.Since) && e.IntensityAt(s.Now) >= strongest && !slices.Contains(in.Dull, e.Key) {
			strongest, b.Stray = e.IntensityAt(s.Now), new(pointFor(s, e.Key, "why"))
		}
		b.addHeldUp(&s, e.Key)
	}
	if b.Watching == 0 && b.Stray != nil && s.Shared[s.Position(b.Stray.Key)].Origin == mind.WordMatching { // everything fits nothing
		b.Stray = nil
	}
	return b
}

// judgeCommand prefers an entry without an alert, since review takes an alert in place of the passages.
func judgeCommand(unjudged []mind.Evidence, alerted map[string]bool) string {
	for _, ev := range unjudged {
		if _, has := alerted[ev.Key]; !has {
			return display.Command("review", ev.Key)
		}
	}
	if len(unjudged) == 0 {
		return ""
	}
	return display.Command("review", unjudged[0].Key)
}

func (b *Brief) addAlert(s mind.State, alert mind.Alert, alerted map[string]bool) {
	switch {
	case !alerted[alert.Key], namedUnderCause(alert, alerted):
	case len(b.Needs) < mostNeeds:
		b.Needs = append(b.Needs, PointOf(s, alert))
	default:
		b.Waiting = append(b.Waiting, alert.Key)
	}
}

// A line that is no alert stands for a few days, and then comes back once in a long while.
const (
	askFor        = 3 * 24 * time.Hour
	askAgainEvery = 28 * 24 * time.Hour
)

// timeToAsk reports whether something that has been open since a moment has a line in this brief.
func (b *Brief) timeToAsk(opened time.Time) bool {
	age := b.Date.Sub(opened)
	latest := opened.Add(age.Truncate(askAgainEvery))
	return age < askFor || !latest.Before(b.Since)
}

// addAged asks about one entry that is due for review. Of those whose time it is, each gets its turn.
func (b *Brief) addAged(s mind.State, due []mind.Alert) {
	timely := slices.DeleteFunc(slices.Clone(due), func(alert mind.Alert) bool { return !b.timeToAsk(alert.Since) })
	if len(timely) == 0 {
		return
	}
	confirmed := func(alert mind.Alert) time.Time {
		e, _ := s.Entry(alert.Key)
		return s.Confirmed(e)
	}
	slices.SortStableFunc(timely, func(x, y mind.Alert) int { return confirmed(x).Compare(confirmed(y)) })
	turn := max(0, int(b.Date.Sub(timely[0].Since)/askAgainEvery))
	b.Aged, b.MoreAged = new(PointOf(s, timely[turn%len(timely)])), len(due)-1
}

// PointOf presents an alert.
func PointOf(s mind.State, alert mind.Alert) Point {
	point := pointFor(s, alert.Key, "review")
	point.Alert, point.Why = alert.Kind, alert.Why
	if len(alert.Evidence) > 0 {
		point.Evidence, point.More = new(alert.Evidence[0]), len(alert.Evidence)-1
	}
	point.OtherRules = alert.OtherRules()
	for _, dependent := range s.Dependents(alert.Key) {
		point.Resting = append(point.Resting, dependent.Value)
	}
	return point
}

// addPassages fills the room that alerts have left with related passages, one
// for each entry.
func (b *Brief) addPassages(s mind.State, passages []mind.Evidence, alerted map[string]bool) {
	merit := func(ev mind.Evidence) float64 { return watch.Favour(ev.Score, ev.Differs) }
	passages = slices.Clone(passages)
	slices.SortStableFunc(passages, func(x, y mind.Evidence) int {
		judgedFirst := cmp.Compare(y.Judge.Kind, x.Judge.Kind) // the watch's passages have no judge
		return cmp.Or(judgedFirst, cmp.Compare(merit(y), merit(x)), y.When().Compare(x.When()))
	})
	for _, ev := range passages {
		e, _ := s.Entry(ev.Key)
		shown := slices.ContainsFunc(b.Passages, func(p Point) bool { return p.Key == ev.Key || p.Evidence.Sentence() == ev.Sentence() })
		if !shown && !alerted[ev.Key] && !e.SnoozedUntil.After(s.Now) && len(b.Passages) < mostNeeds-len(b.Needs) {
			point := pointFor(s, ev.Key, "review")
			point.Evidence = &ev
			b.Passages = append(b.Passages, point)
		}
	}
}

func (b *Brief) addHeldUp(s *mind.State, key string) {
	for _, ev := range s.Evidence(key) {
		if (ev.Label == mind.Supported || ev.Arrival()) && ev.FoundAt.After(b.Since) && len(b.HeldUp) < mostHeldUp {
			point := pointFor(*s, key, "why")
			point.Evidence = new(ev)
			b.HeldUp = append(b.HeldUp, point)
			return
		}
	}
}

const mostChanges = 5

// A Change is a revision that someone else made to a shared Mind.
type Change struct {
	Key    string      `json:"key"`
	Action mind.Action `json:"action"`
	By     string      `json:"by,omitempty"` // a token's name, or empty for the operator
	Time   time.Time   `json:"time"`
	Value  string      `json:"value"` // as the change left it
}

// Deed says who did what, as in "ana revised".
func (c Change) Deed() string {
	verb := map[mind.Action]string{
		mind.Create: "added", mind.Revise: "revised", mind.Notice: "noticed again", mind.Keep: "kept", mind.Snooze: "snoozed",
		mind.Dismiss: "dismissed an alert on", mind.Retire: "retired", mind.Settle: "settled", mind.Answer: "answered",
		mind.Pursue: "pursued", mind.Undo: "undid a change to",
	}[c.Action]
	return display.Short(cmp.Or(c.By, "The operator"), 60) + " " + cmp.Or(verb, "changed")
}

func (b Brief) changes() []Block {
	if len(b.Changes) == 0 {
		return nil
	}
	blocks := []Block{{Label: "By others:"}}
	for _, c := range b.Changes {
		block := Point{Key: c.Key, Value: c.Value}.oneLiner("", "")
		block.Lead, block.under = c.Deed()+": "+block.Lead, true
		blocks = append(blocks, block)
	}
	if b.MoreChanges > 0 {
		blocks = append(blocks, Block{Lead: "and " + display.Count(b.MoreChanges, "earlier change"), under: true})
	}
	return blocks
}
