package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// OnlyNew is the Base of a holding that must not revise. No entry is at this
// revision, so a key that is taken is refused.
const OnlyNew = -1

const (
	wordsInKey = 4
	runesInKey = 40
)

// SuggestKey makes a key of a text's first words. It is free, unless an open
// entry of the kind already says the same under it.
func (a *App) SuggestKey(ctx context.Context, kind mind.Kind, value string) (string, error) {
	value = secret.Mask(value)
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	stem := []rune(strings.Join(words[:min(len(words), wordsInKey)], "-"))
	first := cmp.Or(strings.TrimRight(string(stem[:min(len(stem), runesInKey)]), "-"), string(kind))
	return read(ctx, a, func(tx *store.Tx) (string, error) {
		for n, key := 2, first; ; n, key = n+1, fmt.Sprint(first, "-", n) {
			taken, err := tx.Entry(key)
			if err != nil || taken == nil || taken.Status == mind.Undone {
				return key, err
			}
			if taken.Kind == kind && taken.Status == mind.Open && validate.Fold(taken.Value) == validate.Fold(value) {
				return key, nil
			}
		}
	})
}
