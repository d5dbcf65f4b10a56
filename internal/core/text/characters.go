package text

import "unicode/utf8"

// Characters splits a term that is a pair from a script without spaces, where
// one character can be a word. It reports false for any other term.
func Characters(term string) (first, second string, ok bool) {
	if term == "" || term[0] < utf8.RuneSelf {
		return "", "", false
	}
	end := characterEnd(term, 0)
	return term[:end], term[end:], 0 < end && end < len(term)
}
