package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Find returns the entry that has a key or, failing that, the one that has those words in it.
func (a *App) Find(ctx context.Context, keyOrWords string) (Entry, error) {
	return read(ctx, a, func(tx *store.Tx) (Entry, error) {
		e, err := a.find(tx, keyOrWords)
		return view(e, tx.Now), err
	})
}

func (a *App) find(tx *store.Tx, keyOrWords string) (mind.Entry, error) {
	if e, err := a.visibleEntry(tx, keyOrWords); fault.CodeOf(err) != fault.CodeNotFound {
		return e, err
	}
	s, err := a.state(tx)
	if err != nil {
		return mind.Entry{}, err
	}
	return findIn(s, keyOrWords)
}

func findIn(s mind.State, keyOrWords string) (mind.Entry, error) {
	if e, known := s.Entry(keyOrWords); known {
		return e, nil
	}
	switch found := s.Worded(keyOrWords); len(found) {
	case 0:
		return mind.Entry{}, mind.NoSuchEntry(keyOrWords)
	case 1:
		return found[0], nil
	default:
		return mind.Entry{}, fault.NotFound(fmt.Sprintf("%d entries have the words %.80q", len(found), keyOrWords),
			"give more words, or a key such as "+strings.Join(keysOf(firstOf(found, 5)), " or "))
	}
}

// withKeys puts keys in place of the words that a holding names entries by. A key that comes with a text may be a new one.
func (a *App) withKeys(tx *store.Tx, h Holding) Holding {
	keyOf := func(words string) string {
		e, _ := a.find(tx, words) // the locks say what is wrong with one that names nothing
		return cmp.Or(e.Key, words)
	}
	if h.Draft.Value == nil {
		h.Key = keyOf(h.Key)
	}
	h.Draft.RestsOn = slices.Clone(h.Draft.RestsOn)
	for i, words := range h.Draft.RestsOn {
		h.Draft.RestsOn[i] = keyOf(words)
	}
	return h
}
