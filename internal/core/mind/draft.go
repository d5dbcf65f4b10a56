package mind

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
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
	RoutedTo     *string    `json:"routed_to,omitzero"`
	Project      *string    `json:"project,omitzero"`
	Stakes       []string   `json:"stakes,omitzero"`
	ReviewBy     *time.Time `json:"review_by,omitzero"`

	Cues       []string      `json:"cues,omitzero"`
	From       []string      `json:"from,omitzero"`
	IfMentions []string      `json:"if_mentions,omitzero"`
	IfNumber   []string      `json:"if_number,omitzero"`
	IfEvent    []string      `json:"if_event,omitzero"`
	IfChanged  []string      `json:"if_changed,omitzero"`
	IfLacks    []string      `json:"if_lacks,omitzero"`
	Expects    []Expectation `json:"expects,omitzero"`
	Dir        *string       `json:"dir,omitzero"`
}

// An Expectation is word that should come from a party by a deadline.
type Expectation struct {
	Party string    `json:"party"`
	By    time.Time `json:"by"`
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
	if d.Dir != nil && *d.Dir != c.Dir {
		c.IfChanged, c.IfLacks, c.Dir = anchored(c.IfChanged, c.Dir), anchored(c.IfLacks, c.Dir), *d.Dir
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
	for field, given := range map[*[]string][]string{
		&c.RestsOn: d.RestsOn, &c.IfMentions: d.IfMentions, &c.IfNumber: d.IfNumber,
		&c.IfEvent: d.IfEvent, &c.IfChanged: d.IfChanged, &c.IfLacks: d.IfLacks,
	} {
		if given != nil {
			*field = withoutRepeats(given)
		}
	}
	c.EventSince = madeAt(c.IfEvent, c.EventSince, now)
	if d.Expects != nil {
		c.Expects = expectations(d.Expects, c.Expects, now)
	}
	return c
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

func expectations(wanted []Expectation, earlier []watch.Tripwire, now time.Time) []watch.Tripwire {
	var rules []watch.Tripwire
	for _, w := range wanted {
		rule := watch.Tripwire{Kind: watch.Expect, Arg: strings.TrimSpace(w.Party), Since: now, By: w.By}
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
