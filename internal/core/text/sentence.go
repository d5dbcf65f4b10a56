package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestSentence is where, in bytes, a run without a stop is cut.
const longestSentence = 600

// SentenceSpans returns the start and end offset of each sentence of s. Each is
// trimmed, and keeps the line breaks that only wrap it.
func SentenceSpans(s string) [][2]int {
	spans := make([][2]int, 0, len(s)/64+1)
	start := 0
	line := lineAt(s, 0)
	for pos := 0; pos < len(s); {
		end := pos + len(line)
		next := lineAt(s, end)
		if !wrapsInto(strings.TrimSpace(line), strings.TrimSpace(next)) {
			spans = appendSentences(spans, s[:end], start)
			start = end
		}
		pos, line = end, next
	}
	return spans
}

func lineAt(s string, pos int) string {
	if n := strings.IndexByte(s[pos:], '\n'); n >= 0 {
		return s[pos : pos+n+1]
	}
	return s[pos:]
}

// appendSentences appends the sentences of the paragraph s[start:].
func appendSentences(spans [][2]int, s string, start int) [][2]int {
	for i := start; i < len(s); i++ {
		if '?' < s[i] && s[i] < utf8.RuneSelf || s[i] == ' ' {
			continue
		}
		end := 0
		switch s[i] {
		case '.', '!', '?':
			if after := pastClosers(s, i+1); stopsSentence(s[start:i], s[i], s[after:]) {
				end = after
			}
		case 0xd8, 0xe0, 0xe3, 0xef:
			if r, size := utf8.DecodeRuneInString(s[i:]); strings.ContainsRune("。！？｡।؟", r) {
				end = pastClosers(s, i+size)
			}
		}
		if end > 0 {
			spans = appendTrimmed(spans, s[:end], start)
			start, i = end, end-1
		}
	}
	return appendTrimmed(spans, s, start)
}

func pastClosers(s string, i int) int {
	return len(s) - len(strings.TrimLeft(s[i:], `"')]*_”’»」』）！？`))
}

// stopsSentence reports whether the mark between before and after ends a sentence.
func stopsSentence(before string, mark byte, after string) bool {
	rest := strings.TrimLeftFunc(after, unicode.IsSpace)
	if len(rest) == len(after) {
		return false
	}
	if mark != '.' {
		return true
	}
	i := len(before)
	for i > 0 && (asciiAlnum(before[i-1]) || before[i-1] == '.' || before[i-1] >= utf8.RuneSelf) {
		i--
	}
	word := before[i:]
	next, _ := utf8.DecodeRuneInString(rest)
	lower := strings.ToLower(word)
	switch {
	case abbreviations()[lower]:
		return false
	case word != "" && len(word) <= 2 && asciiDigit(word[0]) && strings.TrimSpace(before[:i]) == "":
		return false // the number of a list item
	case (numberedAbbreviations()[lower] || isCurrencyCode(lower)) && (unicode.IsDigit(next) || next == '('):
		return false
	case isInitial(word) || lower == "inc" || lower == "ltd" || lower == "co" || lower == "corp" || lower == "jr":
		return opensSentence(rest)
	case unicode.IsLower(next):
		// Some people write without capitals, but a short word is more often an abbreviation.
		return len(word) > 4 && !strings.Contains(word, ".")
	}
	return true
}

// isInitial reports whether word is a letter, or letters with stops between them.
func isInitial(word string) bool {
	last := word[strings.LastIndexByte(word, '.')+1:]
	r, size := utf8.DecodeRuneInString(last)
	return size == len(last) && unicode.IsLetter(r) && len(word) <= 7
}

// opensSentence reports whether s starts with a capitalised function word,
// which cannot be the rest of a name.
func opensSentence(s string) bool {
	if s == "" || s[0] < 'A' || s[0] > 'Z' {
		return false
	}
	end := wordEnd(s, 0)
	return formOf(s[:end]).stop && !strings.HasPrefix(s[end:], ".")
}

// appendTrimmed appends s[start:] without its outer space, in pieces if it is too long.
func appendTrimmed(spans [][2]int, s string, start int) [][2]int {
	s = s[:start+len(strings.TrimRightFunc(s[start:], unicode.IsSpace))] // or each blank line would trim all those before it
	for start < len(s) {
		rest := strings.TrimLeftFunc(s[start:], unicode.IsSpace)
		start = len(s) - len(rest)
		if len(rest) > longestSentence {
			rest = rest[:cutPoint(rest)]
		}
		spans = append(spans, [2]int{start, start + len(strings.TrimRightFunc(rest, unicode.IsSpace))})
		start += len(rest)
	}
	return spans
}

func cutPoint(s string) int {
	if i := strings.LastIndexAny(s[:longestSentence], " \t\n"); i > 0 {
		return i
	}
	i := longestSentence
	for i > longestSentence-utf8.UTFMax && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}
