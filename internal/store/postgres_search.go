package store

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	longestKey = 200

	// No condition here fits the primary key, so the planner has only the index of terms to choose.
	itemID     = "rowid - ($1 << 40)"
	holdingAll = " FROM item_terms WHERE terms @> $2::text[] AND rowid >> 40 = $1"
	joinedIDs  = "COALESCE(string_agg((rowid & ((1::bigint << 40) - 1))::text, ','), '')"
)

// keys splits and folds text as SQLite's ascii tokenizer does. Each key starts
// with the Mind, so that a search reads no other Mind's postings. Text with no
// term gives a key that no item has.
func (t *Tx) keys(text string) []string {
	folded := []byte(text)
	for i, b := range folded {
		switch {
		case 'A' <= b && b <= 'Z':
			folded[i] += 'a' - 'A'
		case b < utf8.RuneSelf && (b < '0' || b > '9') && (b < 'a' || b > 'z'):
			folded[i] = ' '
		}
	}
	keys := strings.FieldsFunc(string(folded), func(r rune) bool { return r == ' ' })
	slices.Sort(keys)
	keys = slices.Compact(keys)
	prefix := strconv.FormatInt(t.mind, 36) + ":"
	for i, key := range keys {
		if len(key) > longestKey {
			sum := sha256.Sum256([]byte(key))
			key = "#" + hex.EncodeToString(sum[:])
		}
		keys[i] = prefix + key
	}
	if len(keys) == 0 {
		return []string{prefix}
	}
	return keys
}

func (t *Tx) latestHoldingKeys(terms, sources []string, last int64, limit int) ([]int64, error) {
	all := []string{}
	if len(terms) > 0 {
		all = t.keys(strings.Join(terms, " "))
	}
	where, args := holdingAll+" AND "+itemID+" <= $3", []any{all, last, limit}
	if sources != nil {
		var either []string
		for _, source := range sources {
			either = append(either, sourceFacet(source))
		}
		where, args = where+" AND terms && $5::text[]", append(args, t.keys(strings.Join(either, " ")))
	}
	return t.postings("SELECT "+joinedIDs+" FROM (SELECT rowid"+where+" ORDER BY "+itemID+" DESC LIMIT $4) AS latest", args...)
}
