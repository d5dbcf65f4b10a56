package app

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

func recalled(t *testing.T, a *App, query string) (ids []string) {
	t.Helper()
	for _, r := range must(a.Recall(t.Context(), query, 10))(t) {
		ids = append(ids, r.ExternalID)
	}
	return ids
}

func TestRecallPutsTheRightItemFirst(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, []map[string]string{
		{"id": "ana", "author": "Ana Reis", "text": "The boiler needs a new valve."},
		{"id": "ben", "author": "Ben Oda", "text": "Ana, the boiler needs a new valve."},
		{"id": "march", "time": "2025-03-04T23:30:00-08:00", "text": "The rent went up."},
		{"id": "june", "time": "2025-06-04T10:00:00Z", "text": "The rent went up."},
		{"id": "phrase", "text": "Solar panels cover roofs, sheds, barns."},
		{"id": "apart", "text": "Solar roofs cover sheds, barns, panels."},
		{"id": "band", "text": "We saw The Who."},
		{"id": "zh", "text": "我家有一只猫"},
		{"id": "ja", "text": "駅で会議です。"},
		{"id": "ko", "text": "내일 회의가 있습니다. 책을 가져오세요."},
		{"id": "accents", "text": "Un café à Zürich."},
	}...)
	for query, want := range map[string]string{
		"What did Ana say about the boiler?": "ana", "boiler Ben": "ben",
		"rent in March": "march", "rent on 4 June 2025": "june", "what came on 2025-03-04?": "march",
		"solar panels": "phrase", "the who": "band",
		"猫": "zh", "家": "zh", "駅": "ja", "会議": "ja", "회의": "ko", "책": "ko", "cafe zurich": "accents",
		`NEAR("valve* AND -Ben:^`: "ben", strings.Repeat("solar panels ", 50_000): "phrase",
	} {
		if got := recalled(t, a, query); len(got) == 0 || got[0] != want {
			t.Errorf("%.40q found %q, want %s first", query, got, want)
		}
	}
	for _, query := range []string{"", " \n", `"(*`, "\x00\xff", "§y2025", "犬"} {
		if got := recalled(t, a, query); len(got) > 0 {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestRecallFindsAnAnswerByItsQuestion(t *testing.T) {
	a := openMind(t)
	const at = "2025-01-01T10:00:00Z"
	ingestLines(t, a, []map[string]string{
		{"id": "question", "thread": "a", "time": at, "text": "Which caterer did you book?"},
		{"id": "elsewhere", "thread": "b", "time": at, "text": "The lift is broken."},
		{"id": "answer", "thread": "a", "time": at, "text": "Olive Kitchen, in the end."},
	}...)
	if got := slices.Sorted(slices.Values(recalled(t, a, "caterer"))); !slices.Equal(got, []string{"answer", "question"}) {
		t.Errorf("found %q", got)
	}
}

func TestRecallQuotesTheBestPassage(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, map[string]string{"text": "Hello all. The lease ends soon.  Our landlord agrees. Lunch is at one."})
	for query, want := range map[string]string{"lunch": "Lunch is at one.", "landlord lease": "The lease ends soon.  Our landlord agrees."} {
		if got := must(a.Recall(t.Context(), query, 1))(t)[0].Quote; got != want {
			t.Errorf("%q quoted %q", query, got)
		}
	}
}

// Both words are too common for their lists to be read whole.
func TestRecallReachesAnOldItemBehindThousandsOfNewerOnes(t *testing.T) {
	a := openMind(t)
	lines := []map[string]string{{"id": "old", "source": "notes", "text": "team budget"}}
	for i := range 9000 {
		lines = append(lines, map[string]string{"id": fmt.Sprint(i), "source": "mail", "text": []string{"team lunch", "budget cut"}[i%2]})
	}
	ingestLines(t, a, lines...)
	if got := recalled(t, a, "team budget"); got[0] != "old" {
		t.Errorf("found %q", got)
	}
	must(a.Allow(t.Context(), "notes", true))(t)
	results, err := asAgent(a).Recall(t.Context(), "team", 5)
	if err != nil || len(results) != 1 || results[0].ExternalID != "old" {
		t.Errorf("found %v, %v", results, err)
	}
}

func TestSearchShowsNothingOfAClosedSource(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, []map[string]string{
		{"id": "closed", "source": "mail", "thread": "t", "text": "What is the salary?"},
		{"id": "open", "source": "notes", "thread": "t", "text": "Ask tomorrow."},
	}...)
	for _, open := range []string{"notes", "nothing"} {
		must(a.Allow(t.Context(), EverySource, false))(t)
		must(a.Allow(t.Context(), open, true))(t)
		results, err := asAgent(a).Recall(t.Context(), "salary", 5)
		if err != nil || len(results) != 0 {
			t.Errorf("with %s open: found %v, %v", open, results, err)
		}
	}
}

func TestRecallAsOfLeavesOutWhatWasReadLater(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, map[string]string{"id": "early", "thread": "t", "text": "The ferry is late."})
	a.now = func() time.Time { return testNow.Add(48 * time.Hour) }
	ingestLines(t, a, map[string]string{"id": "late", "thread": "t", "text": "The ferry is here."})
	if got := recalled(t, a.AsOf(testNow.Add(time.Hour)), "ferry"); !slices.Equal(got, []string{"early"}) {
		t.Errorf("found %q", got)
	}
	if got := recalled(t, a.AsOf(testNow.Add(-time.Hour)), "ferry"); len(got) > 0 {
		t.Errorf("found %q before anything was read", got)
	}
}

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
