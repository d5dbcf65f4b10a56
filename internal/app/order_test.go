package app

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

type testBelief struct {
	key, value string
	draft      mind.Draft
}

// shown returns an entry's evidence as `why` lists it.
func shown(t *testing.T, a *App, key string) (lines []string) {
	t.Helper()
	for _, ev := range must(a.Why(t.Context(), key))(t).Evidence {
		lines = append(lines, fmt.Sprint(ev.Label, " ", ev.ExternalID, " ", ev.Quote))
	}
	return lines
}

func TestListMailGivesTheSameEvidenceInEitherOrder(t *testing.T) {
	t.Parallel()
	mailboxes := Ingestion{Paths: sharedFiles(t, "mail/*.mbox*")}
	beliefs := []testBelief{
		{"cran", "CRAN accepts a package whose check gives only a NOTE", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"archived"}}}},
		{"cores", "Examples may use all the cores of the check machine", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"CPU time > 2.5"}}}},
		{"slopes", "A singular fit means the random slope should be dropped", mind.Draft{Cues: []string{"boundary fit"}}},
		{"java", "Maven keeps supporting Java 7", mind.Draft{}},
	}
	before, after := openMind(t), openMind(t)
	for _, b := range beliefs {
		believe(t, before, b.key, b.value, b.draft)
	}
	for _, a := range []*App{before, after} {
		if in := must(a.Ingest(t.Context(), mailboxes))(t); in.Added != 1136 || in.Failed != 0 {
			t.Fatalf("added %d and failed %d, want the 1,136 distinct messages", in.Added, in.Failed)
		}
	}
	for _, b := range beliefs {
		believe(t, after, b.key, b.value, b.draft)
		if want, got := shown(t, before, b.key), shown(t, after, b.key); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s, belief first:\n%s\nmail first:\n%s", b.key, strings.Join(want, "\n"), strings.Join(got, "\n"))
		}
	}
	if in := must(before.Ingest(t.Context(), mailboxes))(t); in.Added+in.Updated+in.Trips+len(in.Related) != 0 {
		t.Errorf("a second run found something new: %+v", in)
	}
}

// More passages match than an entry keeps, so the shortlist must not depend on order either.
func TestABeliefFindsTheSameEvidenceWheneverItIsHeld(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	var lines []map[string]string
	for i := range 150 {
		lines = append(lines, map[string]string{"id": fmt.Sprint("m", i), "text": fmt.Sprintf("%s %s %s %d.%d%% %s.",
			pick("The Paybridge", "Our card", "The Coinlane", "Paybridge's card"), pick("fee", "processing fee", "discount"),
			pick("rises to", "stays at", "will not reach"), 1+random.IntN(3), random.IntN(10), pick("in March", "for bakeries", "today"))})
	}
	var want []string
	for _, held := range []int{0, 1, 40, 149, 150} {
		a := openMind(t)
		if held > 0 {
			ingestLines(t, a, lines[:held]...)
		}
		believe(t, a, "fees", "The Paybridge card processing fee stays low", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"fee > 3.5%"}}})
		for batch := range slices.Chunk(lines[held:], 25) {
			ingestLines(t, a, batch...)
		}
		got := shown(t, a, "fees")
		if want == nil {
			want = got
		}
		if len(got) <= mind.ShortlistSize || !slices.Equal(got, want) {
			t.Errorf("held after %d items:\n%s\nheld first:\n%s", held, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}
