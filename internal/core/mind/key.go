package mind

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

const maxKeyBytes = 200

// GeneratedKey returns a short key for an entry made without one. The same
// text gives the same key, so a repeat finds the first; attempt counts up from
// zero past keys that other entries have taken.
func GeneratedKey(kind Kind, value string, attempt int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %s", attempt, kind, validate.Fold(value)))
	return string(kind[:1]) + "-" + hex.EncodeToString(sum[:2+min(attempt/4, 4)])
}

// ReadableKey returns a key made of a text's first telling words. attempt counts as for GeneratedKey.
func ReadableKey(kind Kind, value string, attempt int) string {
	const mostWords, mostLetters = 4, 40
	words := strings.FieldsFunc(strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(value)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	if telling := slices.DeleteFunc(slices.Clone(words), english.IsFiller); len(telling) > 0 {
		words = telling
	}
	stem := []rune(strings.Join(words[:min(len(words), mostWords)], "-"))
	key := cmp.Or(strings.TrimRight(string(stem[:min(len(stem), mostLetters)]), "-"), string(kind))
	if attempt > 0 {
		return fmt.Sprint(key, "-", attempt+1)
	}
	return key
}

// Worded returns the entries that some words could stand for, in place of a key. Whole words count, in any letter
// case. It prefers an entry that says just that, then a person's or an agent's open ones, and then any open ones.
func (s State) Worded(words string) (found []Entry) {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(validate.Fold(s), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }), " ") + " "
	}
	wanted := spaced(words)
	if strings.ContainsFunc(words, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
		wanted = strings.TrimSpace(wanted) // they are written without spaces
	}
	if strings.TrimSpace(wanted) == "" {
		return nil
	}
	found = s.Where(func(e Entry) bool { return strings.Contains(spaced(e.Value), wanted) })
	for _, lesser := range []func(Entry) bool{
		func(e Entry) bool { return e.Status != Open },
		func(e Entry) bool { return spaced(e.Value) != spaced(words) },
		func(e Entry) bool { return e.Origin.Kind == Model },
	} {
		if better := slices.DeleteFunc(slices.Clone(found), lesser); len(better) > 0 {
			found = better
		}
	}
	return found
}

// invisible reports whether r is left out when a key is shown, so that the key could not be typed back.
func invisible(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

func checkKey(key string) error {
	switch {
	case strings.TrimSpace(key) == "":
		return fault.Invalid("the key is blank", "give the entry a short name, such as q1-margin")
	case len(key) > maxKeyBytes:
		return fault.Invalid(fmt.Sprintf("the key is longer than %d bytes", maxKeyBytes), "use a short name, and put the rest in the value")
	case !utf8.ValidString(key) || strings.ContainsFunc(key, invisible):
		return fault.Invalid("the key has control characters or invalid bytes", "use plain text on one line")
	}
	return nil
}

// KeyFor returns the key for a change that has none: that of an open entry which says
// the same and may be changed, or else a free one. entry returns nil for an unknown key.
func KeyFor(c Change, entry func(key string) (*Entry, error)) (string, error) {
	for attempt := 0; ; attempt++ {
		key := GeneratedKey(c.Kind, *c.Draft.Value, attempt)
		if c.Kind.Claims() || c.Base == OnlyNew {
			key = ReadableKey(c.Kind, *c.Draft.Value, attempt)
		}
		taken, err := entry(key)
		if err != nil || taken == nil || taken.Status == Undone {
			return key, err
		}
		if taken.Kind.Becomes(c.kindFor(*taken)) && taken.Status == Open && validate.Fold(taken.Value) == validate.Fold(*c.Draft.Value) &&
			c.Origin.Kind.MayChange(taken.Origin.Kind) {
			return key, nil
		}
	}
}

// OnlyNew is the Base of a change that must not revise. No entry is at this
// revision, so a key that is taken is refused.
const OnlyNew = -1

// Prepared returns a change as it is to be applied: with its secrets masked, and with a key
// if it makes an entry and has none. It also returns the entry that has that key, or nil.
func (c Change) Prepared(entry func(key string) (*Entry, error)) (_ Change, before *Entry, err error) {
	c.Key, c.Draft, c.Reason, c.Answer = secret.Mask(c.Key), secret.MaskAll(c.Draft), secret.Mask(c.Reason), secret.Mask(c.Answer)
	if c.Action == Hold && c.Key == "" && c.Draft.Value != nil {
		if c.Key, err = KeyFor(c, entry); err != nil {
			return c, nil, err
		}
		if c.Kind == Interest {
			c.Base = 0 // to notice a thing again is no clash: it livens the interest
		}
	}
	before, err = entry(c.Key)
	return c, before, err
}
