// Package secret masks keys, tokens, passwords and private keys in text.
//
// It makes one pass over the words. Scanners built on regular expressions cost
// milliseconds for each message, many times all the rest of an ingest.
package secret

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// Mask returns s with each secret replaced.
func Mask(s string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		if !inWord(s[i]) {
			i++
			continue
		}
		end := runEnd(s, i, inWord)
		if from, to := secretAt(s, i, end); to > from {
			label := min(end, from)
			out.WriteString(s[copied:label])
			out.WriteString(Mask(s[label:from])) // the few words between a label and its value
			out.WriteString(Masked)
			copied, end = to, to
		}
		i = end
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// secretAt finds the secret that the word s[start:end] is, opens or labels.
func secretAt(s string, start, end int) (from, to int) {
	word := s[start:end]
	switch {
	case isIssuedKey(word):
		return start, tokenEnd(s, start)
	case strings.HasSuffix(word, "-BEGIN"):
		return start, privateKeyEnd(s, start)
	case strings.HasPrefix(s[end:], "://"):
		return inAddress(s, end+len("://"))
	case end-start >= 3 && end < len(s):
		if from, to = labelled(s, word, end); to > from {
			return from, to
		}
		return introduced(s, start, end)
	}
	return 0, 0
}

// MaskItem masks all the text of an item.
func MaskItem(it item.Item) item.Item {
	for _, field := range []*string{&it.Title, &it.Text, &it.Link, &it.ExternalID, &it.Thread, &it.Author, &it.Via} {
		*field = Mask(*field)
	}
	it.Attachments = slices.Clone(it.Attachments)
	for i, a := range it.Attachments {
		it.Attachments[i] = item.Attachment{Name: Mask(a.Name), Text: Mask(a.Text)}
	}
	if it.Event != nil {
		it.Event = MaskAll(it.Event)
	}
	if it.Meta != nil {
		it.Meta = MaskAll(it.Meta)
	}
	return it
}

// MaskAll masks every string in a value that JSON carries whole.
func MaskAll[T any](value T) T {
	encoded, err := json.Marshal(value)
	if err != nil {
		return value // such as a NaN, which no lock lets into the store
	}
	var tree any
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.UseNumber()
	changed := false
	if decoder.Decode(&tree) == nil {
		tree = maskTree(tree, &changed)
	}
	if !changed {
		return value
	}
	var masked T
	encoded, _ = json.Marshal(tree)      // it was just decoded
	_ = json.Unmarshal(encoded, &masked) // only the text of strings has changed
	return masked
}

func maskTree(node any, changed *bool) any {
	switch node := node.(type) {
	case string:
		masked := Mask(node)
		*changed = *changed || masked != node
		return masked
	case []any:
		for i := range node {
			node[i] = maskTree(node[i], changed)
		}
	case map[string]any:
		for name, value := range node {
			if text, ok := value.(string); ok && kindOfLabel(name).fits(text) {
				value, *changed = Masked, true
			}
			node[name] = maskTree(value, changed)
		}
	}
	return node
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func inWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }

func runEnd(s string, i int, in func(byte) bool) int {
	for i < len(s) && in(s[i]) {
		i++
	}
	return i
}
