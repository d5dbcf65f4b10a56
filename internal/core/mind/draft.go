package mind

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// A Draft has the fields to set on an entry. A nil field keeps what is there,
// and an empty one clears it.
type Draft struct {
	Value        *string    `json:"value,omitzero"`
	Alternatives []string   `json:"alternatives,omitzero"`
	Confidence   *float64   `json:"confidence,omitzero"`
	Framing      *string    `json:"framing,omitzero"`
	ReviseIf     []string   `json:"revise_if,omitzero"`
	Next         *string    `json:"next,omitzero"`
	Cites        []string   `json:"cites,omitzero"`
	RestsOn      []string   `json:"rests_on,omitzero"`
	Connects     []string   `json:"connects,omitzero"`
	Enables      *string    `json:"enables,omitzero"`
	RoutedTo     *string    `json:"routed_to,omitzero" enum:"firehose,hands,human"`
	Project      *string    `json:"project,omitzero"`
	Stakes       []string   `json:"stakes,omitzero"`
	ReviewBy     *time.Time `json:"review_by,omitzero"`
	WrittenIn    *Place     `json:"written_in,omitzero"`
	Shared       *Sharing   `json:"-"`

	Cues []string `json:"cues,omitzero"`
	From []string `json:"from,omitzero"`
	tripwire.Rules
	Expects []Expectation `json:"expects,omitzero"`
	Dir     *string       `json:"dir,omitzero"`
}

// An Expectation is word that should come from a party by a deadline.
type Expectation struct {
	Party string    `json:"party"`
	By    time.Time `json:"by"`
}

// ParseExpectations pairs parties with their deadlines as people type them: one for all, or one each.
func ParseExpectations(parties, dates []string, now time.Time) ([]Expectation, error) {
	if len(dates) == 1 && len(parties) > 1 {
		dates = slices.Repeat(dates, len(parties))
	}
	if len(dates) != len(parties) {
		return nil, ErrUnpairedExpectation
	}
	expects := []Expectation{}
	for i, party := range parties {
		by, err := when.End(dates[i], now, when.Future)
		if err != nil {
			return nil, err
		}
		expects = append(expects, Expectation{Party: party, By: by})
	}
	return expects, nil
}

// ErrUnpairedExpectation says that parties and deadlines do not match up.
var ErrUnpairedExpectation = fault.Invalid("who should write and by when go together", "give both, with one date for all or one each")

// ParseReviewBy reads a date as people type it. A blank one clears the field.
func ParseReviewBy(typed string, now time.Time) (*time.Time, error) {
	if strings.TrimSpace(typed) == "" {
		return new(time.Time), nil
	}
	at, err := when.Start(typed, now, when.Future)
	return &at, err
}

// Over returns c with the draft's fields set, unchecked.
func (d Draft) Over(c Content, now time.Time) Content {
	setText(&c.Value, d.Value)
	setText(&c.Framing, d.Framing)
	setText(&c.Next, d.Next)
	setText(&c.Enables, d.Enables)
	setText(&c.RoutedTo, d.RoutedTo)
	c.RoutedTo = strings.ToLower(c.RoutedTo)
	set(&c.Confidence, d.Confidence)
	set(&c.Project, d.Project)
	set(&c.ReviewBy, d.ReviewBy)
	c.WrittenIn, c.Shared = cmp.Or(d.WrittenIn, c.WrittenIn), cmp.Or(d.Shared, c.Shared)
	if d.Dir != nil && *d.Dir != c.Dir {
		for kind, list := range c.Listed {
			if kind.ReadsFiles() {
				*list = anchored(*list, c.Dir)
			}
		}
		c.Dir = *d.Dir
	}
	for field, given := range map[*[]string][]string{
		&c.Alternatives: d.Alternatives, &c.ReviseIf: d.ReviseIf, &c.Cites: d.Cites,
		&c.Connects: d.Connects, &c.Cues: d.Cues, &c.From: d.From, &c.Stakes: d.Stakes,
	} {
		if given != nil {
			*field = validate.Distinct(given)
		}
	}
	// Case matters in keys and paths, and a blank rule is an error, not a no-op.
	if d.RestsOn != nil {
		c.RestsOn = withoutRepeats(d.RestsOn)
	}
	for kind, given := range d.Listed {
		if *given != nil {
			*kind.List(&c.Rules) = withoutRepeats(*given)
		}
	}
	c.EventSince = madeAt(c.IfEvent, c.EventSince, now)
	if d.Expects != nil {
		c.Expects = expectations(d.Expects, c.Expects, now)
	}
	return c
}

// Draft returns the draft that turns any content of a kind into c.
func (c Content) Draft(kind Kind) Draft {
	all := func(list []string) []string { return append([]string{}, list...) }
	d := Draft{
		Value: &c.Value, Framing: &c.Framing, Next: &c.Next, Enables: &c.Enables, RoutedTo: &c.RoutedTo, Project: &c.Project, Dir: &c.Dir,
		Alternatives: all(c.Alternatives), ReviseIf: all(c.ReviseIf), Cites: all(c.Cites), RestsOn: all(c.RestsOn), Connects: all(c.Connects),
		Stakes: all(c.Stakes), Cues: all(c.Cues), From: all(c.From), Rules: c.Rules, Expects: []Expectation{},
		ReviewBy: &c.ReviewBy, WrittenIn: c.WrittenIn, Shared: c.Shared,
	}
	if kind.Confident() {
		d.Confidence = &c.Confidence
	}
	for _, list := range d.Listed {
		*list = all(*list)
	}
	for _, rule := range c.Expects {
		d.Expects = append(d.Expects, Expectation{rule.Arg, rule.By})
	}
	return d
}

// madeAt dates each rule: now, unless it was made earlier.
func madeAt(rules []string, earlier map[string]time.Time, now time.Time) map[string]time.Time {
	if len(rules) == 0 {
		return nil
	}
	made := map[string]time.Time{}
	for _, rule := range rules {
		made[rule] = cmp.Or(earlier[rule], now)
	}
	return made
}

// anchored keeps file rules pointing at the same files when their entry moves away from dir.
func anchored(rules []string, dir string) (kept []string) {
	for _, rule := range rules {
		if !filepath.IsAbs(rule) {
			rule = dir + string(filepath.Separator) + rule
		}
		kept = append(kept, rule)
	}
	return kept
}

// lookBack is how long before a deadline that is already past an arrival still counts.
const lookBack = 14 * day

func expectations(wanted []Expectation, earlier []tripwire.Tripwire, now time.Time) []tripwire.Tripwire {
	var rules []tripwire.Tripwire
	for _, w := range wanted {
		rule := tripwire.Tripwire{Kind: tripwire.Expect, Arg: strings.TrimSpace(w.Party), Since: now, By: w.By}
		if w.By.Before(now) {
			rule.Since = w.By.Add(-lookBack)
		}
		for _, old := range earlier {
			if old.Arg == rule.Arg && old.By.Equal(rule.By) {
				rule = old
			}
		}
		rules = append(rules, rule)
	}
	return rules
}

func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func setText(field, given *string) {
	set(field, given)
	*field = strings.TrimSpace(*field)
}

func withoutRepeats(list []string) []string {
	var kept []string
	for _, s := range list {
		if !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}
