package item

import "strings"

func nextLine(text string) (trimmed, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line), rest
}

func startsQuoted(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), ">")
}

func hasPrefixFold(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if len(s) >= len(p) && (s[0]|0x20 == p[0]|0x20) && strings.EqualFold(s[:len(p)], p) {
			return true
		}
	}
	return false
}

func equalsAny(s string, options ...string) bool {
	for _, o := range options {
		if len(s) == len(o) && strings.EqualFold(s, o) {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}
