package app

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

const (
	aboutTheDog   = "Our puppy is unwell and has been to the vet."
	askingForIt   = "sick dog"
	aboutTheHouse = "The plumber will replace the boiler on Monday."
)

func embedLines(t *testing.T, a *App, lines ...map[string]string) {
	t.Helper()
	ingestLines(t, a, lines...)
	must(a.Notice(t.Context(), Noticing{Within: time.Hour}))(t)
}

func expectRecalled(t *testing.T, a *App, query string, want ...string) {
	t.Helper()
	if got := recalled(t, a, query); !slices.Equal(got, want) {
		t.Errorf("%q found %q, want %q", query, got, want)
	}
}

func TestRecallByMeaning(t *testing.T) {
	meaningtest.Need(t)
	a := openMind(t)
	embedLines(t, a, []map[string]string{
		{"id": "dog", "title": "News from home", "text": "We were all very glad to get your long and thoughtful letter last week, thank you. " + aboutTheDog},
		{"id": "house", "text": aboutTheHouse},
		{"id": "other invoice", "text": "Invoice INV-20392 is overdue."},
		{"id": "invoice", "text": "We had a lovely walk by the river.\n\nref=INV-20391"},
	}...)
	expectRecalled(t, a, askingForIt, "dog")
	if got := must(a.Recall(t.Context(), askingForIt, 1))(t); len(got) != 1 || got[0].Quote != aboutTheDog {
		t.Errorf("the nearest sentence is not quoted in %v", got)
	}
	expectRecalled(t, a, "INV-20391", "invoice", "other invoice")
	for _, query := range []string{"quantum chromodynamics", "xqzzv", "", `"(*`} {
		expectRecalled(t, a, query)
	}

	ingestLines(t, a, map[string]string{"id": "not embedded", "text": "Our dog was in the garden."})
	expectRecalled(t, a, askingForIt, "not embedded", "dog")

	t.Setenv("MINDFUL_HARNESS_MEANING", "off")
	expectRecalled(t, a, askingForIt, "not embedded")
}

func TestRecallByMeaningReachesPastWhatIsClosedOrLater(t *testing.T) {
	meaningtest.Need(t)
	a := openMind(t)
	embedLines(t, a, map[string]string{"id": "early", "source": "notes", "text": aboutTheDog})
	a.now = func() time.Time { return testNow.Add(48 * time.Hour) }
	var nearer []map[string]string
	for i := range nearestCompared + 1 {
		nearer = append(nearer, map[string]string{"id": fmt.Sprint(i), "source": "mail", "text": "My puppy is ill."})
	}
	embedLines(t, a, nearer...)
	expectRecalled(t, a.AsOf(testNow.Add(time.Hour)), askingForIt, "early")

	must(a.Allow(t.Context(), "notes", true))(t)
	results, err := asAgent(a).Recall(t.Context(), askingForIt, 5)
	if err != nil || len(results) != 1 || results[0].ExternalID != "early" {
		t.Errorf("found %v, %v", results, err)
	}
}

func TestAQueryIsEmbeddedOnlyForVectorsOfTheSameEmbedder(t *testing.T) {
	set := meaningtest.Need(t)
	a := openMind(t)
	ingestLines(t, a, map[string]string{"text": aboutTheHouse})
	for _, stored := range []struct {
		embedder string
		rows     [][]float32
	}{{set.EmbedderName(), nil}, {"another", [][]float32{{1}}}} {
		err := a.store.Write(t.Context(), testNow, func(tx *store.Tx) error {
			must(tx.UseEmbedder(stored.embedder))(t)
			return tx.PutVectors(1, stored.rows)
		})
		if meant := must(a.senseOf(t.Context(), "heating"))(t); err != nil || meant.vector != nil {
			t.Errorf("a query was embedded for %v (%v)", stored, err)
		}
	}
}
