package store

import (
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

func TestTermsAreFoundAsSoonAsTheirItemIsPut(t *testing.T) {
	s := newStore(t)
	putShared := func(tx *Tx, identity, digest string, more ...string) {
		_, err := tx.PutItem(&item.Item{Identity: identity, Digest: digest, Time: now}, JoinTerms(append(more, "shared")...))
		must(t, err)
	}
	holds := func(tx *Tx, term string, want ...int64) {
		t.Helper()
		if got, err := tx.Holding(term); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s is in %v (%v), want %v", term, got, err, want)
		}
	}
	must(t, s.Write(t.Context(), now, func(tx *Tx) error {
		putShared(tx, "a", "a")
		holds(tx, "shared", 1)
		putShared(tx, "b", "b", strings.Fields(strings.Repeat("long ", indexAtOnce/4))...)
		putShared(tx, "c", "c1", "old")
		putShared(tx, "c", "c2", "new")
		return nil
	}))
	must(t, s.Read(t.Context(), now, func(tx *Tx) error {
		holds(tx, "shared", 1, 2, 3)
		holds(tx, "old")
		holds(tx, "new", 3)
		return nil
	}))
}
