package app

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	resultsForHand  = 6
	evidenceForHand = 8
	passageForHand  = 600  // characters
	partForHand     = 8000 // characters
)

// A handLibrary lets a Hand read the Mind, and notes what it was shown.
type handLibrary struct {
	app     *App
	items   map[int64]bool // whose words it may have seen, at any remove
	entries map[string]mind.Entry
}

type shownEntry struct {
	Key          string      `json:"entry"`
	Kind         mind.Kind   `json:"kind"`
	Status       mind.Status `json:"status"`
	By           mind.Actor  `json:"written_by"`
	Value        string      `json:"value"`
	Alternatives []string    `json:"alternatives,omitempty"`
	Confidence   *float64    `json:"confidence,omitempty"`
	Answer       string      `json:"answer,omitempty"`
	Outcome      *bool       `json:"came_true,omitempty"`

	Since    string         `json:"since,omitempty"`
	Framing  string         `json:"framing,omitempty"`
	Next     string         `json:"next,omitempty"`
	Enables  string         `json:"enables,omitempty"`
	ReviseIf []string       `json:"revise_if,omitempty"`
	Rules    []string       `json:"tripwires,omitempty"`
	RestsOn  []string       `json:"rests_on,omitempty"`
	From     []int64        `json:"drawn_from_items,omitempty"`
	Evidence []shownPassage `json:"evidence,omitempty"`
}

type shownPassage struct {
	Item     int64  `json:"item,omitempty"`
	Label    string `json:"label,omitempty"`
	Source   string `json:"source,omitempty"`
	Author   string `json:"author,omitempty"`
	Title    string `json:"title,omitempty"`
	Date     string `json:"date,omitempty"`
	Parts    int    `json:"parts,omitempty"`
	Text     string `json:"text,omitempty"`
	Proposes string `json:"proposes,omitempty"`
}

func (l *handLibrary) passage(item int64, source, author, title string, at time.Time, text string) shownPassage {
	p := shownPassage{Item: item, Source: source, Author: display.Short(author, passageForHand), Title: display.Short(title, passageForHand), Text: display.Short(text, passageForHand)}
	if !at.IsZero() {
		p.Date = at.Format(time.DateOnly)
	}
	if item != 0 {
		l.items[item] = true
	}
	return p
}

// inherit notes the items behind what a model wrote.
func (l *handLibrary) inherit(tx *store.Tx, o mind.Origin) error {
	if o.Kind == mind.Model && o.Item != 0 {
		l.items[o.Item] = true
	}
	earlier, err := handBehind(tx, o)
	if earlier != nil {
		for _, id := range earlier.Items {
			l.items[id] = true
		}
	}
	return err
}

func (l *handLibrary) outline(tx *store.Tx, e mind.Entry) (shownEntry, error) {
	l.entries[e.Key] = e
	shown := shownEntry{
		Key: e.Key, Kind: e.Kind, Status: e.Status, By: e.Origin.Kind, Value: e.Value, Alternatives: e.Alternatives,
		Confidence: view(e, tx.Now).Confidence, Answer: e.Answer, Outcome: e.Outcome,
	}
	if e.Origin.Item != 0 {
		shown.From = []int64{e.Origin.Item}
	}
	category, err := categoryRecords.Get(tx, e.Key)
	if err != nil {
		return shown, err
	}
	if category != nil {
		for _, member := range (*category).Members {
			l.items[member.Item], shown.From = true, append(shown.From, member.Item)
		}
	}
	return shown, l.inherit(tx, e.Origin)
}

func (l *handLibrary) Entry(ctx context.Context, key string) (any, error) {
	return read(ctx, l.app, func(tx *store.Tx) (any, error) {
		s, err := l.app.state(tx)
		if err != nil {
			return nil, err
		}
		why, err := l.app.why(tx, s, key)
		if err != nil {
			return nil, err
		}
		e, _ := s.Entry(key)
		shown, err := l.outline(tx, e)
		if err != nil {
			return nil, err
		}
		shown.Since, shown.Framing, shown.Next, shown.Enables = e.Born.At.Format(time.DateOnly), e.Framing, e.Next, e.Enables
		shown.ReviseIf, shown.Rules, shown.RestsOn = e.ReviseIf, why.Tripwires, e.RestsOn
		taken := map[mind.Label]int{} // so that many doubts do not crowd out all the support
		for _, ev := range why.Evidence {
			if taken[ev.Label]++; taken[ev.Label] > evidenceForHand {
				continue
			}
			p := l.passage(ev.Item, ev.Source, ev.Author, ev.Title, ev.Time, ev.Quote)
			if p.Label = strings.TrimSpace(string(ev.Label) + " " + ev.Rule); ev.Answer != "" {
				p.Label += "; the holder's answer was " + string(ev.Answer)
			}
			if ev.Proposal != nil {
				p.Proposes = display.Short(ev.Proposal.Summary, passageForHand)
			}
			if err := l.inherit(tx, ev.Judge); err != nil {
				return nil, err
			}
			shown.Evidence = append(shown.Evidence, p)
		}
		return shown, nil
	})
}

func (l *handLibrary) Search(ctx context.Context, query string) (any, error) {
	meant, err := l.app.senseOf(ctx, query)
	if err != nil {
		return nil, err
	}
	return read(ctx, l.app, func(tx *store.Tx) (any, error) {
		s, err := l.app.state(tx)
		if err != nil {
			return nil, err
		}
		results, err := l.app.search(tx, s, query, meant, resultsForHand, nil)
		found := []any{}
		for _, r := range results {
			if id, isItem := r.ID.(int64); isItem {
				found = append(found, l.passage(id, r.Source, r.Author, r.Title, r.Time, r.Quote))
				continue
			}
			e, _ := s.Entry(r.Entry.Key)
			shown, err := l.outline(tx, e)
			if err != nil {
				return nil, err
			}
			found = append(found, shown)
		}
		return found, err
	})
}

func (l *handLibrary) Item(ctx context.Context, id int64, part int) (any, error) {
	return read(ctx, l.app, func(tx *store.Tx) (any, error) {
		it, err := findItem(tx, strconv.FormatInt(id, 10))
		if err != nil {
			return nil, err
		}
		text := []rune(strings.Join(it.Own(), "\n\n"))
		p := l.passage(it.ID, it.Source, it.Author, it.Title, it.Time, "")
		if p.Parts = (len(text) + partForHand - 1) / partForHand; part <= p.Parts {
			p.Text = string(text[(part-1)*partForHand : min(len(text), part*partForHand)])
		}
		return p, nil
	})
}

func (l *handLibrary) Quote(ctx context.Context, id int64, words string) (string, error) {
	if !l.items[id] {
		return "", nil
	}
	return read(ctx, l.app, func(tx *store.Tx) (string, error) {
		it, err := tx.Item(id)
		if it == nil {
			return "", err
		}
		quote, _ := distill.FindQuote(it.Own(), strings.TrimRight(words, "… ")) // a long passage was shown cut
		return quote, nil
	})
}

func (l *handLibrary) Claim(key string) (string, bool) {
	e := l.entries[key]
	return e.Value, e.Kind.Claims() && e.Status == mind.Open
}
