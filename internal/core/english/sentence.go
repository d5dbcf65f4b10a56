package english

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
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
	for i > 0 && (text.IsAlnum(before[i-1]) || before[i-1] == '.' || before[i-1] >= utf8.RuneSelf) {
		i--
	}
	word := before[i:]
	next, _ := utf8.DecodeRuneInString(rest)
	lower := strings.ToLower(word)
	switch {
	case abbreviations()[lower]:
		return false
	case word != "" && len(word) <= 2 && text.IsDigit(word[0]) && strings.TrimSpace(before[:i]) == "":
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
	end := cutter.WordEnd(s, 0)
	return cutter.Word(s[:end]).Stop && !strings.HasPrefix(s[end:], ".")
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

// fullLine is the length from which a line may have been broken for width alone.
const fullLine = 55

// wrapsInto reports whether next carries on the paragraph of line. Both are trimmed.
func wrapsInto(line, next string) bool {
	if line == "" || next == "" || line[0] == '#' || startsListItem(next) || standsAlone(line) || standsAlone(next) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(next)
	last, _ := utf8.DecodeLastRuneInString(line)
	switch {
	case isSalutation(line):
		return false
	case isLabelled(next):
		return !isLabelled(line) && (endsMidPhrase(line) || unicode.IsLower(first) && len(line) >= fullLine)
	case unicode.IsLower(first):
		return true
	case last == ':':
		return false
	case isLabelled(line), startsListItem(line):
		return endsMidPhrase(line) || len(line) >= fullLine && !unicode.IsUpper(first)
	}
	return last == ',' || endsMidPhrase(line) || !opensSentence(next) && !unicode.IsUpper(first) ||
		len(line) >= fullLine || !opensSentence(next) && hasFunctionWords(line) && hasFunctionWords(next)
}

// endsMidPhrase reports whether line ends in a function word, such as "to" or "the".
func endsMidPhrase(line string) bool {
	word := line[strings.LastIndexByte(line, ' ')+1:]
	return word != "" && 'a' <= word[0] && word[0] <= 'z' && cutter.WordEnd(word, 0) == len(word) && cutter.Word(word).Stop
}

// hasFunctionWords tells running prose from a heading or a name.
func hasFunctionWords(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if stopWords()[word] || word == "is" || word == "has" || word == "was" {
			return true
		}
	}
	return false
}

func startsListItem(line string) bool {
	marker, _, ok := strings.Cut(line, " ")
	if !ok || len(marker) > 6 {
		return false
	}
	switch marker {
	case "-", "*", "+", "•", "◦", "▪", "·", "–", "#", "##", "###", "####":
		return true
	}
	number := strings.TrimLeft(marker, "([")
	n := text.DigitRunEnd(number, 0)
	return 0 < n && n <= 2 && len(number) == n+1 && strings.ContainsAny(number[n:], ".)]") ||
		len(number) == 2 && text.IsLetter(number[0]) && number[1] == ')'
}

func isSalutation(line string) bool {
	if len(line) > 40 {
		return false
	}
	first, _, _ := strings.Cut(strings.ToLower(line), " ")
	switch strings.TrimRight(first, ",!:") {
	case "hi", "hello", "hey", "dear", "greetings", "cheers", "regards", "sincerely":
		return strings.Count(line, " ") <= 3
	case "thanks", "best", "kind", "good":
		return strings.HasSuffix(line, ",") && strings.Count(line, " ") <= 2
	}
	return strings.HasSuffix(line, ",") && !strings.Contains(line, " ") && 'A' <= line[0] && line[0] <= 'Z'
}

// isLabelled reports whether line reads "Label: value".
func isLabelled(line string) bool {
	label, _, ok := strings.Cut(line[:min(len(line), 32)], ": ")
	spaces := strings.Count(label, " ")
	return ok && label != "" && text.IsLetter(label[0]) && !strings.ContainsAny(label, ",.") &&
		(spaces == 0 || spaces <= 2 && label[0] <= 'Z')
}

// standsAlone reports whether line is a table row, a rule, code or a log line.
func standsAlone(line string) bool {
	switch line[len(line)-1] {
	case '{', '}', '|', '\\':
		return true
	case ';':
		if strings.ContainsAny(line, "=(") && !hasFunctionWords(line) {
			return true
		}
	}
	if len(line) >= 3 && strings.ContainsAny(line[:1], "-=_*~`") && line[1] == line[0] && line[2] == line[0] {
		return true
	}
	if len(line) > 15 && line[4] == '-' && line[7] == '-' && line[13] == ':' || // a timestamp
		line[0] == '|' || strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "//") {
		return true
	}
	level, _, _ := strings.Cut(line, " ")
	switch strings.Trim(level, "[]:") {
	case "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL":
		return true
	}
	return has(line, '\t', "\t") || has(line, '|', " | ") || has(line, '<', "<- ") || has(line, '=', ":= ") || strings.Contains(line, "    ")
}

// has is strings.Contains, made quick by looking first for a rare byte of part.
func has(s string, rare byte, part string) bool {
	return strings.IndexByte(s, rare) >= 0 && strings.Contains(s, part)
}
