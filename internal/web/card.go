package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/mind"
)

// A card is an entry with what its forms need. What it shows and the revision
// that it answers come from one read.
type card struct {
	app.Why
	Back   string // the page to return to
	Alone  bool   // on the entry's own page, which has the heading
	InItem bool   // on the page of the item that it quotes
	Cause  string // of a dependency alert: what the entry that moved says
	Above  []app.Entry
}

const namedAbove = 3

func (s *server) card(ctx context.Context, key, back string) (card, error) {
	why, err := s.App.Why(ctx, key)
	return card{Why: why, Back: back}, err
}

// alertCard adds the words of the entries that an alert names by key.
func (s *server) alertCard(ctx context.Context, key, back string) (card, error) {
	c, err := s.card(ctx, key, back)
	if err != nil || c.OpenAlert == nil {
		return c, err
	}
	if c.OpenAlert.Cause != "" {
		cause, err := s.App.Why(ctx, c.OpenAlert.Cause)
		if err != nil {
			return c, err
		}
		c.Cause = cause.Value
	}
	c.Above, err = s.entriesAt(ctx, c.Resting, namedAbove)
	return c, err
}

func (s *server) entriesAt(ctx context.Context, keys []string, most int) (entries []app.Entry, err error) {
	for _, key := range keys[:min(most, len(keys))] {
		why, err := s.App.Why(ctx, key)
		if err != nil && !isMissing(err) {
			return nil, err
		}
		if err == nil {
			entries = append(entries, why.Entry)
		}
	}
	return entries, nil
}

// ID lets a live update tell one card from another.
func (c card) ID() string { return idFor(c.Key) }

func idFor(parts ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, parts...))
	return fmt.Sprintf("%x", sum[:6])
}

func (c card) EscapedKey() string { return url.QueryEscape(c.Key) }

func (c card) MoreAbove() int { return len(c.Resting) - len(c.Above) }

// Reason says why the alert is open.
func (c card) Reason() string {
	switch a := c.OpenAlert; {
	case a.Kind == mind.AlertCertainty:
		return fmt.Sprintf("held at %.0f%%, and never examined", 100**c.Confidence)
	case a.Kind == mind.AlertChallenged:
		return "challenged by " + a.Evidence[0].Judge.Kind.Someone()
	case c.Cause != "":
		return strings.Replace(a.Why, "rests on "+a.Cause, "rests on "+quoted(c.Cause), 1)
	default:
		return a.Why
	}
}

// Proposals are the entry's own open ones, and not those of what it rests on.
func (c card) Proposals() (open []mind.Evidence) {
	for _, ev := range c.OpenAlert.Evidence {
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
