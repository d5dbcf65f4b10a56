// Package display makes untrusted text safe to put in a terminal or a command.
package display

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unsafe reports whether r can move a terminal's cursor or reorder its text.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// Line returns s on one line, without control characters.
func Line(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if Unsafe(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, s)), " ")
}

// Lines is like Line, but keeps line breaks and indentation.
func Lines(s string) string {
	return strings.Map(func(r rune) rune {
		if Unsafe(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// Short is like Line, but cuts s at a word to about limit characters.
func Short(s string, limit int) string {
	runes := []rune(Line(s))
	if len(runes) <= limit {
		return string(runes)
	}
	cut := string(runes[:limit])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)/2 {
		cut = cut[:space]
	}
	return strings.TrimRight(cut, ",;:.") + "…"
}

// Command writes a mindful-harness command that a person can paste into a shell.
func Command(verb string, args ...string) string {
	words := []string{"mindful-harness", verb}
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		words = append(words, "--")
	}
	for _, arg := range args {
		words = append(words, ShellWord(arg))
	}
	return strings.Join(words, " ")
}

// ShellWord quotes s, if need be, so that a shell takes it for one word.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@", r)
	}
	if s == "" || strings.ContainsFunc(s, special) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return s
}

// Count writes a number with its noun, such as "1 item" or "1,204 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return Number(n) + " " + noun + "s"
}

// Number writes n with commas between the thousands.
func Number(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Wrap breaks one line of text into lines of about width characters. A width of
// zero or less leaves it whole.
func Wrap(s string, width int) []string {
	if width <= 0 {
		return []string{s}
	}
	var lines []string
	line, length := "", -1
	for word := range strings.SplitSeq(s, " ") {
		size := len([]rune(word))
		if length > 0 && length+1+size > width {
			lines = append(lines, strings.TrimRight(line, " "))
			line, length = "", -1
		}
		if length >= 0 {
			line += " "
		}
		line, length = line+word, length+1+size
	}
	return append(lines, line)
}

// Capitalised returns s with its first letter in upper case.
func Capitalised(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}
