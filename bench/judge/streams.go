package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
)

// A labelledEntry is a line of entries.jsonl.
type labelledEntry struct {
	Key, Value   string
	Kind         mind.Kind
	Alternatives []string
	ReviseIf     string `json:"revise_if"`
	AsOf         string `json:"as_of"`
	Events       []*event
	Arguable     []string

	claim *localjudge.Claim
}

// An event undercuts an entry, and is told by some messages.
type event struct {
	Strength string
	Messages []struct {
		ID       string `json:"message_id"`
		Sentence string
	}
}

// A pair is an entry and a later message that may be about it.
type pair struct {
	entry    *labelledEntry
	item     *item.Item
	week     int
	leads    []localjudge.Lead // by meaning
	byWords  []localjudge.Lead
	event    *event // that the message tells of, if any
	sentence string // in which it does
	arguable bool
}

// tells reports whether a quote is the labelled sentence, or most of it.
func (p *pair) tells(quote string) bool {
	theirs, ours := english.Terms(p.sentence), english.Terms(quote)
	shared := len(slices.DeleteFunc(slices.Clone(ours), func(term string) bool { return !slices.Contains(theirs, term) }))
	return shared > 0 && float64(shared) >= 0.6*float64(min(len(theirs), len(ours)))
}

type stream struct {
	name     string
	entries  []*labelledEntry
	messages int
	pairs    []*pair // in the order of the mail
}

// readStream finds every pair's clues as a Mind would that reads the mail a week at a time.
func readStream(ctx context.Context, folder string, models localjudge.Models) (*stream, error) {
	s := &stream{name: filepath.Base(folder)}
	items, err := readMail(folder)
	if err == nil {
		err = s.readEntries(ctx, folder, models)
	}
	if err != nil {
		return nil, err
	}
	holding := map[string]int{}
	for week := 0; len(items) > 0; week++ {
		n := 1
		for n < len(items) && weekOf(items[n].Time) == weekOf(items[0].Time) {
			n++
		}
		for _, it := range items[:n] {
			for _, term := range watch.Read(it).Terms() {
				holding[term]++
			}
		}
		s.messages += n
		if err := s.readWeek(ctx, week, items[:n], holding, models); err != nil {
			return nil, err
		}
		items = items[n:]
	}
	return s, nil
}

func weekOf(t time.Time) [2]int {
	year, week := t.UTC().ISOWeek()
	return [2]int{year, week}
}

func readMail(folder string) (items []item.Item, err error) {
	paths, _ := filepath.Glob(filepath.Join(folder, "mail.mbox*")) // the pattern is sound
	if len(paths) == 0 {
		return nil, errors.New(folder + " has no mail.mbox")
	}
	for part := range format.Walk(paths[0], format.Options{Zone: time.UTC}) {
		result := part.Parse()
		if result.Err != nil {
			return nil, result.Err
		}
		for _, it := range result.Items {
			it.ID = int64(len(items) + 1)
			items = append(items, secret.MaskItem(it))
		}
	}
	slices.SortStableFunc(items, func(a, b item.Item) int { return a.Time.Compare(b.Time) })
	return items, nil
}

func (s *stream) readEntries(ctx context.Context, folder string, models localjudge.Models) error {
	lines, err := os.ReadFile(filepath.Join(folder, "entries.jsonl"))
	if err != nil {
		return err
	}
	for line := range bytes.Lines(lines) {
		l := &labelledEntry{}
		if err := json.Unmarshal(line, l); err != nil {
			return err
		}
		e := mind.Entry{Key: l.Key, Kind: l.Kind, Status: mind.Open, Content: mind.Content{Value: l.Value, Alternatives: l.Alternatives}}
		if e.Kind == mind.Decision {
			e.ReviseIf = []string{cmp.Or(l.ReviseIf, "circumstances change")}
		}
		l.claim = &localjudge.Claim{Entry: e}
		if l.claim.Vectors, err = models.Embed(ctx, localjudge.ClaimTexts(e)); err != nil {
			return err
		}
		s.entries = append(s.entries, l)
	}
	return nil
}

func (s *stream) readWeek(ctx context.Context, week int, items []item.Item, holding map[string]int, models localjudge.Models) error {
	var claims []*localjudge.Claim
	for _, e := range s.entries {
		if err := e.claim.Weigh(s.messages, func(term string) (int, error) { return holding[term], nil }); err != nil {
			return err
		}
		claims = append(claims, e.claim)
	}
	byMeaning, err := localjudge.NewFinder(ctx, models, claims)
	if err != nil {
		return err
	}
	byWords, err := localjudge.NewFinder(ctx, nil, claims)
	if err != nil {
		return err
	}
	vectors, err := localjudge.Embed(ctx, models, items, 1<<30)
	for i := range vectors {
		meant, worded := byMeaning.Leads(items[i], vectors[i]), byWords.Leads(items[i], nil)
		for _, e := range s.entries {
			p := &pair{entry: e, item: &items[i], week: week, leads: leadsOf(e, meant), byWords: leadsOf(e, worded)}
			if len(p.leads)+len(p.byWords) > 0 && p.item.Time.UTC().Format(time.DateOnly) >= e.AsOf {
				p.label()
				s.pairs = append(s.pairs, p)
			}
		}
	}
	return err
}

func leadsOf(e *labelledEntry, all [][]localjudge.Lead) []localjudge.Lead {
	for _, leads := range all {
		if leads[0].Claim == e.claim {
			return leads
		}
	}
	return nil
}

func (p *pair) label() {
	is := func(id string) bool { return strings.Trim(id, "<>") == p.item.ExternalID }
	p.arguable = slices.ContainsFunc(p.entry.Arguable, is)
	for _, ev := range p.entry.Events {
		for _, m := range ev.Messages {
			if is(m.ID) {
				p.event, p.sentence = ev, m.Sentence
			}
		}
	}
}
