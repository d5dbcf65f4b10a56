package text

import "strings"

// Sentences returns the sentences of s, each a verbatim substring of it.
func Sentences(s string) []string {
	return strings.SplitAfter(s, ". ")
}
