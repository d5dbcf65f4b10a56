package mind

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// A Label says how far a piece of evidence can be trusted to bear on an entry.
type Label string

// The labels. Word matching gives only Tripped and Related; the rest are judgements.
const (
	Tripped    Label = "tripped"
	Challenged Label = "challenged"
	Supported  Label = "supported"
	Related    Label = "related"
	// Unrelated is never shown. It keeps a passage from being offered again.
	Unrelated Label = "unrelated"
)

// Judged reports whether a person, agent or model gave the label.
func (l Label) Judged() bool { return l != Tripped && l != Related }

// Doubts reports whether the label opens an alert.
func (l Label) Doubts() bool { return l == Tripped || l == Challenged }

// Evidence is a verbatim quote that bears on an entry.
type Evidence struct {
	Seq     int64     `json:"-"` // zero for a silence, which is worked out and not stored
	Story   string    `json:"-"` // equal for repeats of one story
	Key     string    `json:"key"`
	Label   Label     `json:"label"`
	Quote   string    `json:"quote"`
	Rule    string    `json:"rule,omitempty"`
	Score   float64   `json:"score"`
	Differs string    `json:"differs,omitempty"`
	Judge   Origin    `json:"judge,omitzero"`
	Reason  string    `json:"reason,omitempty"`
	FoundAt time.Time `json:"found_at"`

	// PointsTo is the alternative or trigger that a judge found the quote to bear out.
	PointsTo string `json:"points_to,omitempty"`

	// Before is what a watched page said where it now has the quote.
	Before string `json:"before,omitempty"`

	Proposal *Proposal `json:"proposal,omitempty"`
	// Withheld marks evidence whose text is kept from the agent that is asking.
	Withheld bool `json:"withheld,omitempty"`

	// The item behind the quote. A file or a silence has none.
	Item       int64     `json:"item,omitempty"`
	ExternalID string    `json:"external_id"`
	Source     string    `json:"source,omitempty"`
	Title      string    `json:"title,omitempty"`
	Author     string    `json:"author,omitempty"`
	Time       time.Time `json:"time,omitzero"`
	OfEvent    bool      `json:"-"` // so Time is when it starts, not when it was written
	Revised    bool      `json:"-"` // the item had an earlier version when this was found in it
}

// Arrival reports whether the evidence is the awaited word of an expectation.
func (ev Evidence) Arrival() bool { return ev.Label == Related && ev.Rule != "" }

// OfFile reports whether the evidence is the trip of a file tripwire.
func (ev Evidence) OfFile() bool { return ev.Label == Tripped && ev.Item == 0 && ev.Seq != 0 }

// Judged names who gave the label, and says of a model that it may be wrong.
func (ev Evidence) Judged() string {
	if ev.Judge.Kind == Model {
		return ev.Judge.Who() + MayBeWrong
	}
	return ev.Judge.Who()
}

// Caption says what the evidence is, in the words that stand above its quote.
func (ev Evidence) Caption() string {
	switch {
	case ev.Arrival():
		return "arrived"
	case ev.Differs != "":
		return string(ev.Label) + ", and its " + ev.Differs + " differs"
	case ev.Label == Challenged:
		return string(ev.Label) + ", said " + ev.Judged()
	case ev.Judge.Kind != "":
		return string(ev.Label) + ", said " + ev.Judge.Who()
	}
	return string(ev.Label)
}

// When returns the time at which the quote was written or, failing that, found.
func (ev Evidence) When() time.Time {
	if ev.Time.IsZero() || ev.OfEvent {
		return ev.FoundAt
	}
	return ev.Time
}

// Covers reports whether the evidence was known at the mark.
func (m Mark) Covers(ev Evidence) bool {
	if ev.Seq == 0 {
		return !ev.FoundAt.After(m.At)
	}
	return ev.Seq <= m.Seq
}

// SortStrongestFirst orders evidence by label, and within a label the newest
// first. Related passages, which are ranked by their words, keep their order.
func SortStrongestFirst(evidence []Evidence) {
	order := []Label{Tripped, Challenged, Supported, Related}
	slices.SortStableFunc(evidence, func(a, b Evidence) int {
		if a.Label != b.Label || a.Label == Related {
			return slices.Index(order, a.Label) - slices.Index(order, b.Label)
		}
		return cmp.Or(b.When().Compare(a.When()), cmp.Compare(b.Item, a.Item), cmp.Compare(a.Quote, b.Quote))
	})
}

// ShortlistSize is how many unanswered related passages an entry keeps of each
// side, so that those that agree with it never crowd out one that differs.
const ShortlistSize = 30

// A Side is the passages that compete for places on one shortlist.
type Side struct {
	Contrary bool // they differ from the entry in a number, a date or a negation
	Open     bool // agents can read them, so no closed text may take their places or count as their repeat
}

// openSide ends the story of evidence that agents could read, and not all other, when it was found.
const openSide = " open"

// Side returns the side that the evidence is on.
func (ev Evidence) Side() Side {
	return Side{Contrary: ev.Differs != "", Open: strings.HasSuffix(ev.Story, openSide)}
}

// OnOpenSide returns the evidence as found in an item that agents can read.
func (ev Evidence) OnOpenSide() Evidence {
	ev.Story = strings.TrimSuffix(ev.Story, openSide) + openSide
	return ev
}

// A Merit is what decides a passage's place on a shortlist.
type Merit struct {
	score float64
	item  int64
}

// Merit returns that of a related passage.
func (ev Evidence) Merit() Merit { return Merit{ev.Score, ev.Item} }

// Compare puts the higher score first, and of equal ones the earlier item.
func (m Merit) Compare(other Merit) int {
	return cmp.Or(cmp.Compare(other.score, m.score), cmp.Compare(m.item, other.item))
}

// Shortlist returns the best related passages of each side, one for each story. Feeding it
// passages a few at a time gives the same list as feeding it all at once.
func Shortlist(related []Evidence) []Evidence { return BestStories(related, ShortlistSize) }

// BestStories is Shortlist for any length.
func BestStories(related []Evidence, most int) []Evidence {
	related = slices.Clone(related)
	slices.SortStableFunc(related, func(a, b Evidence) int { return a.Merit().Compare(b.Merit()) })
	var best []Evidence
	kept := map[Side]int{}
	for _, ev := range related {
		if kept[ev.Side()] < most && !slices.ContainsFunc(best, func(other Evidence) bool { return other.Story == ev.Story }) {
			best = append(best, ev)
			kept[ev.Side()]++
		}
	}
	return best
}

// AsEvidence turns what the watch found in an item into evidence.
func AsEvidence(findings []watch.Finding, it item.Item) []Evidence {
	evidence := make([]Evidence, len(findings))
	for i, f := range findings {
		// The clone lets go of the item's whole text.
		ev := Evidence{
			Key: f.Key, Label: Related, Quote: strings.Clone(f.Quote), Story: watch.Story(f.Quote),
			Rule: f.Rule, Score: f.Score, Differs: f.Differs,
		}.In(it)
		if f.Tripped {
			ev.Label, ev.Story = Tripped, ev.tripStory(0)
		} else if ev.Arrival() {
			ev.Story = f.Rule
		}
		evidence[i] = ev
	}
	return evidence
}

// In returns the evidence with the particulars of the item that it quotes.
func (ev Evidence) In(it item.Item) Evidence {
	ev.Item, ev.ExternalID, ev.Source, ev.Title, ev.Author, ev.Time = it.ID, it.ExternalID, it.Source, it.Title, it.Author, it.Time
	ev.OfEvent, ev.Revised, ev.Before = it.Event != nil, it.Version > 1, item.Replaced(it.ExternalID, it.Text, ev.Quote)
	return ev
}

// Outdated returns what the watch once found in items, no longer finds, and need not remember.
// A trip waits for its answer whatever becomes of its item, unless a person removes its rule.
func Outdated(e Entry, stored, found []Evidence) []Evidence {
	current := map[[2]string]bool{}
	for _, ev := range found {
		current[[2]string{string(ev.Label), ev.Story}] = true
	}
	rules := e.ruleNames()
	return slices.DeleteFunc(slices.Clone(stored), func(ev Evidence) bool {
		if ev.Label == Tripped {
			return ev.Item == 0 || rules[ev.Rule] || e.Seen.Covers(ev) || !e.Personal()
		}
		return ev.Label.Judged() || current[[2]string{string(ev.Label), ev.Story}]
	})
}

func (c Content) ruleNames() map[string]bool {
	names := map[string]bool{}
	for _, rule := range c.Tripwires() {
		names[rule.String()] = true
	}
	return names
}

const (
	// A subject line stands for one event for this long. "Your invoice" comes again with other news.
	conversationLasts = 21 * day
	// Of two quotes' words, the share that they have in common if they say the same.
	sameWords = 0.5
)

// Retells reports whether a judged passage only tells again what an earlier one for its entry told:
// in much the same words, or less clearly in the same conversation, and with no new amount or date.
func (ev Evidence) Retells(earlier Evidence) bool {
	if ev.When().Sub(earlier.When()).Abs() > 4*conversationLasts {
		return false
	}
	if english.NewFigure(earlier.Quote, ev.Quote) {
		return false
	}
	subject := text.Subject(ev.Title)
	sameConversation := subject != "" && subject == text.Subject(earlier.Title) && ev.When().Sub(earlier.When()).Abs() <= conversationLasts
	return sameConversation && ev.Score <= earlier.Score || wordsInCommon(ev.Quote, earlier.Quote) >= sameWords
}

func wordsInCommon(a, b string) float64 {
	distinct := func(s ...string) float64 {
		var terms []string
		for _, one := range s {
			terms = append(terms, english.Terms(one)...)
		}
		slices.Sort(terms)
		return float64(len(slices.Compact(terms)))
	}
	either := distinct(a, b)
	return (distinct(a) + distinct(b) - either) / max(either, 1)
}

// WorthKeeping returns what an entry keeps of all that the watch has found for it: each
// event's trip once, the first arrival of each awaited party, and the shortlist of passages.
func WorthKeeping(found []Evidence) []Evidence {
	var trips, arrivals, passages []Evidence
	for _, ev := range found {
		switch {
		case ev.Label == Tripped:
			trips = append(trips, ev)
		case !ev.Arrival():
			passages = append(passages, ev)
		case !slices.ContainsFunc(arrivals, func(first Evidence) bool { return first.Rule == ev.Rule }):
			arrivals = append(arrivals, ev)
		}
	}
	return slices.Concat(EachEventOnce(trips), arrivals, Shortlist(passages))
}
