package text

import "strings"

// Gap returns what stands between tokens[i] and the token before it.
func Gap(s string, tokens []Token, i int) string {
	start, end := 0, len(s)
	if 0 < i && i <= len(tokens) {
		start = tokens[i-1].End
	}
	if 0 <= i && i < len(tokens) {
		end = tokens[i].Start
	}
	return s[start:max(start, end)]
}

// Among reports whether word is in list, whose words are parted by single spaces.
func Among(word, list string) bool {
	for from := 0; word != ""; from++ {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		from += at
		if end := from + len(word); (from == 0 || list[from-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// Superscripts are the raised digits, in order.
const Superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹"

// Raised returns a digit as a superscript, and any other character as it is.
func Raised(r rune) rune {
	if r < '0' || r > '9' {
		return r
	}
	return []rune(Superscripts)[r-'0']
}
