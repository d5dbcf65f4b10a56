package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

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
	return word != "" && 'a' <= word[0] && word[0] <= 'z' && wordEnd(word, 0) == len(word) && formOf(word).stop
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
	n := digitRunEnd(number, 0)
	return 0 < n && n <= 2 && len(number) == n+1 && strings.ContainsAny(number[n:], ".)]") ||
		len(number) == 2 && asciiLetter(number[0]) && number[1] == ')'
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
	return ok && label != "" && asciiLetter(label[0]) && !strings.ContainsAny(label, ",.") &&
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
