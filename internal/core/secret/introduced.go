package secret

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A value may stand apart from its label: on a later line, in the next cell of a table, or after
// a few more words. Ordinary prose can stand there too, so it must look more like a secret.

// farthest is how many bytes may lie between a label and its value.
const farthest = 200

// link matches the words that lead from a label to its value, as in "password for the portal is:".
var link = sync.OnceValue(func() *regexp.Regexp {
	const (
		space   = `(?:[ \t\r\x{a0}]|\n[> ]*)+` // which may wrap a line of a quoted reply
		purpose = `(?: (?:for|to|für)(?: [^\s:]*[^\s:.,;?!]){1,5}?)?`
		verb    = `(?:(?:is|was|has been) (?:(?:re)?set|changed) to|is (?:now|below|as follows)|is|was|will be|ist|lautet|est|es)`
	)
	words := strings.ReplaceAll(purpose+`(?: `+verb, " ", space)
	return regexp.MustCompile(`^(?i)\*{0,2}` + words + `\b(?: ?:)?|[ \t\x{a0}]*[:：])`)
})

// introduced finds the secret that stands apart from the label s[start:end].
func introduced(s string, start, end int) (from, to int) {
	kind, end := labelAt(s, start, end)
	if kind == noLabel {
		return 0, 0
	}
	near := s[:min(len(s), end+farthest)]
	linked := link().FindString(near[end:])
	gapStart := afterEmphasis(near, end+len(linked))
	gapEnd := afterGap(near, gapStart)
	if gapEnd == len(near) || gapEnd == gapStart && !strings.HasSuffix(linked, "：") {
		return 0, 0
	}
	from, to, quoted := valueAt(s, afterEmphasis(s, gapEnd))
	if from > gapEnd && !quoted {
		to = from + len(strings.TrimRight(s[from:to], "*"))
	}
	value := s[from:to]
	rest, _, _ := strings.Cut(s[to:min(len(s), to+farthest)], "\n")
	endsLine := strings.Trim(rest, " \t\r\u00a0|*\"'`.") == ""
	if len(value) < 6 || strings.HasPrefix(rest, ":") || !kind.fits(value+"0") { // too short, the next label, or a placeholder
		return 0, 0
	}
	var isSecret bool
	switch {
	case kind == keyLabel:
		isSecret = linked != "" && kind.fits(value) && !strings.ContainsAny(value, ":<")
	case linked == "": // a table's row, or a heading
		isSecret = endsLine && opensLine(s, start) && unlikeProse(value, false)
	default:
		// Even a plain word is a value on a line of its own, unless it could end a wrapped sentence.
		lineBreaks := strings.Count(s[gapStart:gapEnd], "\n")
		setOff := strings.TrimSpace(rest) == "" && (lineBreaks > 1 || lineBreaks == 1 && strings.HasSuffix(linked, ":"))
		isSecret = quoted && endsLine || unlikeProse(value, endsLine) || setOff && isLowerCase(value)
	}
	if !isSecret {
		return 0, 0
	}
	return from, to
}

// labelAt is kindOfLabel for a word in its text, and also knows labels that are more than one ASCII word.
func labelAt(s string, start, end int) (kind label, labelEnd int) {
	switch word := s[start:end]; {
	case strings.EqualFold(word, "contrase") && strings.HasPrefix(s[end:], "ña"):
		return passwordLabel, end + len("ña")
	case word == "passe" && strings.HasSuffix(s[:start], "ot de "):
		return passwordLabel, end
	default:
		return kindOfLabel(word), end
	}
}

// afterEmphasis passes the stars that plain text has for bold type.
func afterEmphasis(s string, i int) int {
	return runEnd(s[:min(len(s), i+len("**"))], i, func(c byte) bool { return c == '*' })
}

// afterGap passes blank space, the bars between cells, and the marks of a quoted reply.
func afterGap(s string, i int) int {
	rest := strings.TrimLeft(s[i:], " \t\r\u00a0|")
	if strings.HasPrefix(rest, "\n") {
		rest = strings.TrimLeft(rest, " \t\r\u00a0|\n>")
	}
	return len(s) - len(rest)
}

// opensLine reports whether at most two words, as in "Your new password", come before i on its line.
func opensLine(s string, i int) bool {
	before := s[max(0, i-farthest):i]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return len(strings.Fields(strings.Trim(line, ">|*# "))) <= 2
}

// unlikeProse reports whether a word mixes its characters as no word, date or address does.
// For one that ends its line, a number or a capital in the middle is enough.
func unlikeProse(word string, endsLine bool) bool {
	_, afterAt, _ := strings.Cut(word, "@")
	if strings.Contains(afterAt, ".") || strings.Contains(word, "://") || strings.HasPrefix(word, "www.") {
		return false
	}
	hasLower := strings.ContainsFunc(word, unicode.IsLower)
	if !hasLower && !strings.ContainsFunc(word, unicode.IsUpper) {
		return endsLine && strings.Trim(word, "0123456789") == ""
	}
	hyphen := strings.LastIndexByte(word, '-')
	if !endsLine && (hyphen > 0 && isLowerCase(word[hyphen+1:]) || strings.ContainsAny(word, ":=/(")) {
		return false // "12-character", or a line of a program
	}
	return strings.ContainsAny(word, "0123456789") || strings.ContainsAny(strings.TrimRight(word, "!"), "!#$%&*+@^") ||
		endsLine && hasLower && strings.ContainsFunc(word[1:], func(r rune) bool { return 'A' <= r && r <= 'Z' })
}

func isLowerCase(word string) bool { return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-") == "" }
