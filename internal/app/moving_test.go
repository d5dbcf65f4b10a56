package app

import (
	"bytes"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func TestMindsInOneDatabaseDoNotSeeEachOther(t *testing.T) {
	for name, state := range map[string]func(testing.TB) string{"sqlite": pgtest.File, "postgres": pgtest.Database} {
		t.Run(name, func(t *testing.T) {
			state := state(t)
			first, second := openState(t, state), Options{State: state, Mind: "second", Actor: mind.Human}
			fill := func(a *App, word string) {
				believe(t, a, "fee", "The fee is flat for "+word, mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
				ingestLines(t, a, map[string]string{"id": "same", "text": "A surcharge applies to " + word})
			}
			fill(first, "walruses")
			before := exported(t, first)
			if exam := must(Doctor(t.Context(), second))(t); !exam.OK || Exists(t.Context(), second) {
				t.Fatalf("looking for a Mind failed, or made it: %+v", exam)
			}
			other := must(first.Beside(t.Context(), second.Mind))(t)
			for step, do := range []func() error{
				func() error { fill(other, "penguins"); return nil },
				func() error { _, err := other.Forget(t.Context(), Forgetting{Items: []string{"same"}}); return err },
				func() error { return other.Reset(t.Context()) },
			} {
				if err := do(); err != nil {
					t.Fatal(err)
				}
				if theirs := exported(t, other); bytes.Contains(theirs, []byte("walruses")) || bytes.Contains(theirs, []byte("applies to")) != (step == 0) {
					t.Errorf("step %d: the second Mind has %s", step, theirs)
				}
				if !bytes.Equal(exported(t, first), before) {
					t.Errorf("step %d changed the first Mind", step)
				}
				if holding(t, first, "penguin") != 0 || holding(t, other, "walrus") != 0 || holding(t, first, "walrus") != 1 {
					t.Errorf("step %d: the search index mixes the Minds", step)
				}
			}
			if !Exists(t.Context(), second) {
				t.Error("a glance does not find the second Mind")
			}
		})
	}
}

func holding(t *testing.T, a *App, term string) int {
	return len(must(read(t.Context(), a, func(tx *store.Tx) ([]int64, error) { return tx.Holding(term) }))(t))
}

func TestRealMailMovesToPostgresAndBack(t *testing.T) {
	a := openFileMind(t)
	believe(t, a, "builds", "The package builds on every platform", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"segfault", "error"}}})
	must(a.Ingest(t.Context(), Ingestion{Paths: sharedFiles(t, "mail/r-*.mbox")[:1]}))(t)
	want := exported(t, a)
	for _, state := range []string{pgtest.Database(t), pgtest.File(t)} {
		a = openState(t, state)
		must(a.Import(t.Context(), bytes.NewReader(want)))(t)
		if !bytes.Equal(exported(t, a), want) || !bytes.Contains(want, []byte(`{"evidence"`)) {
			t.Fatalf("the export from %s differs, or has no evidence", a.Path())
		}
	}
}
