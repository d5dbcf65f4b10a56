package distill

import "strings"

// FindQuote looks for a quote in each text however either is wrapped, and returns the text's own bytes.
func FindQuote(texts []string, quote string) (string, bool) {
	words := strings.Fields(quote)
	if len(words) == 0 {
		return "", false
	}
	for _, text := range texts {
		if found, ok := verbatim(text, words); ok {
			return found, true
		}
	}
	return "", false
}

func verbatim(text string, words []string) (string, bool) {
	for from := 0; ; from++ {
		start := strings.Index(text[from:], words[0])
		if start < 0 {
			return "", false
		}
		from += start
		rest, matched := text[from:], true
		for _, word := range words {
			if rest, matched = strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n\u00a0"), word); !matched {
				break
			}
		}
		if matched {
			return text[from : len(text)-len(rest)], true
		}
	}
}
