package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A card is an entry with what its forms need. What it shows and the revision
// that it answers come from one read.
type card struct {
	app.Case
	Holder string   // "You", or who else holds it
	Back   string   // the page to return to
	Alone  bool     // on the entry's own page, which has the heading
	Beside []string // the IDs of other reasons that the page shows, and that the card answers too
	InItem bool     // on the page of the item that it quotes
}

const (
	namedAbove    = 3
	quotesOnACard = 3
)

// cards leaves out an entry that has gone since the keys were read.
func (s *server) cards(ctx context.Context, keys []string, back string) (cards []card, err error) {
	cases, err := mine(ctx).Cases(ctx, keys, namedAbove)
	for _, c := range cases {
		cards = append(cards, card{Case: c, Back: back, Holder: mine(ctx).Caller().Names(c.Origin)})
	}
	return cards, err
}

// alertCards also leaves out an alert that has been answered.
func (s *server) alertCards(ctx context.Context, keys []string, back string) ([]card, error) {
	cards, err := s.cards(ctx, keys, back)
	return slices.DeleteFunc(cards, func(c card) bool { return c.OpenAlert == nil }), err
}

// Stance says who holds the entry, and how.
func (c card) Stance() string {
	verb, known := map[mind.Kind]string{mind.Decision: "decided", mind.Belief: "believe", mind.Assumption: "assume"}[c.Kind]
	switch {
	case !known && c.Holder == "You":
		return string(c.Kind)
	case !known:
		return string(c.Kind) + " · " + c.Holder
	case c.Holder != "You" && c.Kind != mind.Decision:
		verb += "s"
	}
	return c.Holder + " " + verb
}

// ID lets a live update tell one card from another.
func (c card) ID() string { return idFor(c.Key) }

func idFor(parts ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, parts...))
	return fmt.Sprintf("%x", sum[:6])
}

func (c card) EscapedKey() string { return url.QueryEscape(c.Key) }

func (c card) MoreAbove() int { return len(c.Resting) - len(c.Above) }

// Quotes are those that the card has room for, and Following counts the rest.
func (c card) Quotes() []mind.Evidence { return c.OpenAlert.Narrowed(quotesOnACard).Evidence }
func (c card) Following() int          { return len(c.OpenAlert.Evidence) - len(c.Quotes()) }

// Covers is what the alert's forms answer: all that the card shows, and nothing else.
func (c card) Covers() string {
	return strings.Join(append(c.Showing(quotesOnACard), c.Beside...), " ")
}

// inView reads back what a form covers.
func inView(form url.Values) *app.InView { return app.Seeing(strings.Fields(form.Get("covers"))...) }

// Reason says why the alert is open.
func (c card) Reason() string {
	switch a := c.OpenAlert; {
	case a.Kind == mind.AlertCertainty:
		return fmt.Sprintf("held at %.0f%%, and never examined", 100**c.Confidence)
	case a.Kind == mind.AlertChallenged:
		return "challenged by " + a.Evidence[0].Judged()
	case c.Cause != "":
		return a.Because(quoted(c.Cause))
	default:
		return a.Why
	}
}

// Proposals are the entry's own open ones, and not those of what it rests on.
func (c card) Proposals() (open []mind.Evidence) {
	for _, ev := range c.Quotes() {
		if ev.Proposal != nil && ev.Key == c.Key {
			open = append(open, ev)
		}
	}
	return open
}

// A passage is a quote beside the entry that it bears on.
type passage struct {
	app.Evidence
	Of card
}

func (c card) With(ev mind.Evidence) passage { return passage{app.Evidence{Evidence: ev}, c} }

func (p passage) ID() string { return idFor(p.Key, p.Item, p.Label, p.Rule, p.Quote) }

// URL opens the item at the quote, and tells it which entry the reader came from.
func (p passage) URL() string {
	address := itemURL(p.Item, p.Quote)
	return strings.Replace(address, "?", "?key="+url.QueryEscape(p.Key)+"&", 1)
}

func (p passage) Judgeable() bool {
	return p.Label == mind.Related && !p.Arrival() && p.Item != 0 && p.Of.Status == mind.Open
}

// Correctable reports whether the passage has a judgement, which a person can replace.
func (p passage) Correctable() bool {
	return p.Judge.Kind != "" && p.Label != mind.Tripped && p.Label != mind.Related && p.Item != 0 && p.Of.Status == mind.Open
}
