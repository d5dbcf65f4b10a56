package dialogue

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Only the opening of a message is read, so that a pasted log costs a hook nothing.
const (
	mostBytes = 800
	mostTerms = 40
)

// Terms are a set of keyed hashes. They are sorted, so the order of the words is lost.
type Terms []uint32

func read(message string) []text.Token { return text.Tokens(message[:min(len(message), mostBytes)]) }

func (c Conversation) hash(words []text.Token) (terms Terms) {
	mac := hmac.New(sha256.New, c.Salt)
	var sum [sha256.Size]byte
	for _, word := range words {
		if !namesSubject(word) || len(terms) == mostTerms {
			continue
		}
		mac.Reset()
		mac.Write([]byte(word.Term))
		term := binary.BigEndian.Uint32(mac.Sum(sum[:0]))
		if i, found := slices.BinarySearch(terms, term); !found {
			terms = slices.Insert(terms, i, term)
		}
	}
	return terms
}

func (t Terms) has(term uint32) bool {
	_, found := slices.BinarySearch(t, term)
	return found
}

// without returns the terms that are in none of the others.
func (t Terms) without(others ...Terms) Terms {
	return slices.DeleteFunc(slices.Clone(t), func(term uint32) bool {
		return slices.ContainsFunc(others, func(other Terms) bool { return other.has(term) })
	})
}

// shared counts the terms that are in any of the others.
func (t Terms) shared(others ...Terms) int { return len(t) - len(t.without(others...)) }

// MarshalText packs the terms, since a list of numbers is slow to read back.
func (t Terms) MarshalText() ([]byte, error) {
	var packed []byte
	for _, term := range t {
		packed = binary.BigEndian.AppendUint32(packed, term)
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText writes.
func (t *Terms) UnmarshalText(encoded []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	for *t = make(Terms, 0, len(packed)/4); len(packed) >= 4; packed = packed[4:] {
		*t = append(*t, binary.BigEndian.Uint32(packed))
	}
	return err
}
