package tokenizer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/rivo/uniseg"
)

// A charMap is SentencePiece's precompiled normaliser: a double-array trie
// (darts-clone) whose leaves point into a list of replacements.
type charMap struct {
	trie         []byte
	replacements string // each ends in a zero byte
}

func parseCharMap(encoded string) (charMap, error) {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(raw) < 8 || int(binary.LittleEndian.Uint32(raw)) > len(raw)-4 {
		return charMap{}, errors.New("the tokenizer's character map is broken")
	}
	end := 4 + binary.LittleEndian.Uint32(raw)
	return charMap{trie: raw[4:end], replacements: string(raw[end:])}, nil
}

// apply replaces a short grapheme as a whole, and any other rune by rune,
// because that is what the models were tuned with.
func (m charMap) apply(text string) string {
	const shortGrapheme = 5 // bytes
	var b strings.Builder
	for state := -1; text != ""; {
		var grapheme string
		grapheme, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if to, ok := m.find(grapheme); ok && len(grapheme) <= shortGrapheme {
			b.WriteString(to)
			continue
		}
		for _, r := range grapheme {
			if to, ok := m.find(string(r)); ok {
				b.WriteString(to)
			} else {
				b.WriteRune(r)
			}
		}
	}
	return b.String()
}

// find returns the replacement of the shortest prefix of key that has one.
func (m charMap) find(key string) (string, bool) {
	unit := func(at uint32) uint32 { return binary.LittleEndian.Uint32(m.trie[4*at:]) }
	offset := func(u uint32) uint32 { return u >> 10 << (u & (1 << 9) >> 6) }
	const leaf, hasLeaf = 1 << 31, 1 << 8

	at := offset(unit(0))
	for i := 0; i < len(key) && key[i] != 0; i++ {
		at ^= uint32(key[i])
		u := unit(at)
		if u&(leaf|0xFF) != uint32(key[i]) {
			break
		}
		if at ^= offset(u); u&hasLeaf != 0 {
			to, _, _ := strings.Cut(m.replacements[unit(at)&^leaf:], "\x00")
			return to, true
		}
	}
	return "", false
}
