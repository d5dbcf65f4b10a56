package app

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

var auditNotes = []string{
	"Do you have an accessibility audit? Two of our clerks rely on a screen reader.",
	"Legal will not sign without an accessibility audit that covers screen reader navigation.",
	"Our disability service asks for your accessibility audit, and tested checkout with a screen reader.",
	"Bidders must attach an accessibility audit with screen reader results.",
}

func TestWhatMakesNoCategory(t *testing.T) {
	for name, c := range map[string]struct {
		header, footer, held string
		text                 func(i int) string
		want                 int
	}{
		"plain mail makes one": {want: 1},
		"bulk mail":            {header: "List-Id: <news.example>\n"},
		"one thread":           {header: "References: <first@example>\n"},
		"one subject":          {header: "Subject: Re: tender\n"},
		"one story":            {text: func(i int) string { return auditNotes[2] + []string{"", " Urgent.", " FYI.", " Odd."}[i] }},
		"our own output":       {footer: item.Signoff},
		"what is held":         {held: "An accessibility audit with a screen reader can wait"},
	} {
		t.Run(name, func(t *testing.T) {
			a, dir := openMind(t), t.TempDir()
			if c.held != "" {
				believe(t, a, "audit", c.held, mind.Draft{})
			}
			for i, text := range auditNotes {
				if c.text != nil {
					text = c.text(i)
				}
				message := fmt.Sprintf("From: p%d@example.com\nMessage-ID: <%[1]d@example>\nDate: Sun, 20 Dec 2026 09:00:00 +0000\n%s\n%s\n%s\n", i, c.header, text, c.footer)
				if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".eml")), []byte(message), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			added := must(a.Ingest(t.Context(), Ingestion{Paths: []string{dir}}))(t).Added
			categories, interests := must(a.Categories(t.Context(), true))(t), must(a.List(t.Context(), Filter{Kind: mind.Interest}))(t)
			if added != len(auditNotes) || len(categories) != c.want || len(interests) != c.want {
				t.Errorf("%d items, %d categories and %d interests", added, len(categories), len(interests))
			}
		})
	}
}

func TestForgettingMembersErasesACategoryAndItsInterest(t *testing.T) {
	a := openMind(t)
	for _, text := range auditNotes {
		ingestLines(t, a, map[string]string{"text": text})
	}
	name := must(a.Categories(t.Context(), true))(t)[0].Name
	forget := func(id int64) (categories []Category, named bool) {
		must(write(t.Context(), a, func(tx *store.Tx) (bool, error) { return true, forgetInCategories(tx, []int64{id}) }))(t)
		if err := a.store.Scrub(t.Context()); err != nil {
			t.Fatal(err)
		}
		return must(a.Categories(t.Context(), true))(t), bytes.Contains(stored(t, a), []byte(name))
	}
	if categories, named := forget(1); len(categories) != 1 || len(categories[0].Members) != 3 || !named {
		t.Fatalf("with three members left: %+v", categories)
	}
	if categories, named := forget(2); len(categories) != 0 || named {
		t.Errorf("with two members left: %+v, and the name is stored: %v", categories, named)
	}
	ingestLines(t, a, map[string]string{"text": auditNotes[0] + " Truly."})
	for _, id := range must(a.Item(t.Context(), "5"))(t).Distinction.Nearest {
		if id <= 2 {
			t.Errorf("the forgotten item %d is a neighbour", id)
		}
	}
}

// BenchmarkOpenWindow times what distinctions add to an ingest of one item, with a full window.
func BenchmarkOpenWindow(b *testing.B) {
	a := openMind(b)
	var lines []map[string]string
	for i := range 1000 {
		text := ""
		for j := range 40 {
			text += fmt.Sprintf("w%x ", (i*31+j*j*7)%5000)
		}
		lines = append(lines, map[string]string{"text": text, "time": testNow.AddDate(-(i % 2), 0, 0).Format(time.RFC3339)})
	}
	ingestLines(b, a, lines...)
	for b.Loop() {
		must(read(b.Context(), a, func(tx *store.Tx) (bool, error) { return true, new(noticer).catchUp(tx) }))(b)
	}
}
