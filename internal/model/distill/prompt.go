package distill

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

var (
	//go:embed prompts/distiller.md
	distillerPrompt string
	//go:embed prompts/harvester.md
	harvesterPrompt string
	//go:embed prompts/verifier.md
	verifierPrompt string
)

const (
	openingSize = 300  // characters of an earlier item
	fieldSize   = 2000 // characters of an entry's value
)

func block(name string, v any) string {
	return "<" + name + ">\n" + llm.Data(v) + "\n</" + name + ">\n\n"
}

type shownItem struct {
	Source string `json:"source,omitempty"`
	Author string `json:"author,omitempty"`
	Date   string `json:"date,omitempty"`
	Title  string `json:"title,omitempty"`
	Part   string `json:"part,omitempty"`
	Text   string `json:"text"`
}

func showItem(it item.Item, p part) shownItem {
	shown := shownItem{Source: opening(it.Source, headingSize), Author: opening(it.Author, headingSize), Title: p.title, Text: p.text}
	if !it.Time.IsZero() {
		shown.Date = it.Time.Format("Monday 2 January 2006, 15:04 -07:00")
	}
	if p.of > 1 {
		shown.Part = fmt.Sprintf("%d of %d", p.n, p.of)
	}
	return shown
}

func showEarlier(items []item.Item) []shownItem {
	shown := []shownItem{}
	for _, it := range items {
		shown = append(shown, showItem(it, part{text: opening(strings.Join(it.Own(), "\n"), openingSize)}))
	}
	return shown
}

type shownEntry struct {
	Key          string     `json:"key"`
	Kind         mind.Kind  `json:"kind"`
	Origin       mind.Actor `json:"origin"`
	Untrusted    bool       `json:"untrusted,omitempty"`
	Value        string     `json:"value"`
	Confidence   *float64   `json:"confidence,omitempty"`
	Alternatives []string   `json:"alternatives,omitempty"`
	Framing      string     `json:"framing,omitempty"`
	ReviseIf     []string   `json:"revise_if,omitempty"`
	Tripwires    []string   `json:"tripwires,omitempty"`
}

func showEntries(entries []mind.Entry) []shownEntry {
	shown := []shownEntry{}
	for _, e := range entries {
		s := shownEntry{
			Key: e.Key, Kind: e.Kind, Origin: e.Origin.Kind, Untrusted: e.Origin.Kind == mind.Model,
			Value: opening(e.Value, fieldSize), Alternatives: e.Alternatives, Framing: e.Framing, ReviseIf: e.ReviseIf,
		}
		if e.Kind.Confident() {
			s.Confidence = &e.Confidence
		}
		for _, rule := range e.Tripwires() {
			s.Tripwires = append(s.Tripwires, rule.String())
		}
		shown = append(shown, s)
	}
	return shown
}

func opening(s string, characters int) string {
	if end := offsetOf(s, characters); end < len(s) {
		return s[:end] + "…"
	}
	return s
}
