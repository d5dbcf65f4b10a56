package secret

import (
	"strings"
	"unicode"
)

// A label says how much a value must look like a secret to be taken for one.
type label int

const (
	noLabel       label = iota
	keyLabel            // its value must look random
	passwordLabel       // its value need only be no plain word
)

func kindOfLabel(name string) label {
	ends := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			// Every word of a text comes here, and few get past their last letter.
			if len(name) >= len(suffix) && name[len(name)-1]|0x20 == suffix[len(suffix)-1] && strings.EqualFold(name[len(name)-len(suffix):], suffix) {
				return true
			}
		}
		return false
	}
	switch {
	case ends("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord", "_pass", "_pwd"):
		return passwordLabel
	case ends("key", "token", "secret", "credential", "credentials", "_auth", "signature"):
		return keyLabel
	}
	return noLabel
}

func (l label) fits(value string) bool {
	if l == noLabel || value == "" || strings.ContainsAny(value[:1], "$<[{%*(~-") { // a placeholder, or a negative number
		return false
	}
	if l == keyLabel {
		return len(value) >= shortestKey && strings.ContainsAny(value, "0123456789") && looksRandom(value) &&
			strings.ContainsFunc(value, unicode.IsLetter) && !isPath(value) && !strings.ContainsAny(value, " (@")
	}
	// One capital may only open a sentence.
	return len(value) >= 6 && !isPath(value) && strings.ContainsFunc(value[1:], func(r rune) bool { return !unicode.IsLower(r) && r != '-' })
}

// isPath tells a path or address from base64, which has slashes but no stops.
func isPath(value string) bool { return strings.Contains(value, "/") && strings.Contains(value, ".") }

// labelled finds the secret that follows a word such as "password" or "Bearer", which ends at i.
func labelled(s, word string, i int) (from, to int) {
	blank := func(c byte) bool { return c == ' ' || c == '\t' }
	if s[i] == '"' || s[i] == '\'' {
		i++
	}
	i = runEnd(s, i, blank)
	kind, assigned := noLabel, false
	switch rest := s[i:]; {
	case strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "="):
		kind, assigned = kindOfLabel(word), rest[0] == '='
		i = runEnd(s, i, func(c byte) bool { return c == ':' || c == '=' || c == '>' })
	case strings.HasPrefix(rest, "is ") || strings.HasPrefix(rest, "is:"):
		kind, i = kindOfLabel(word), i+len("is ")
	case word == "Bearer" || word == "bearer" || word == "Basic":
		kind = keyLabel
	}
	if kind == noLabel {
		return 0, 0
	}
	from, to, quoted := valueAt(s, runEnd(s, i, blank))
	value := s[from:to]
	// What is quoted or assigned is a value, even if it is a plain word.
	if kind.fits(value) || kind == passwordLabel && (quoted || assigned) && len(value) >= 4 && kind.fits(value+"00") {
		return from, to
	}
	return 0, 0
}

func valueAt(s string, i int) (from, to int, quoted bool) {
	const longest = 4096
	s = s[:min(len(s), i+longest)]
	if i < len(s) && strings.IndexByte("\"'`", s[i]) >= 0 {
		quote := s[i]
		if end := runEnd(s, i+1, func(c byte) bool { return c != quote && c != '\n' }); end < len(s) && s[end] == quote {
			return i + 1, end, true
		}
	}
	end := runEnd(s, i, func(c byte) bool { return c > ' ' && c != '"' })
	value := s[i:end]
	if next := strings.IndexByte(value, '&'); next > 0 && strings.Contains(value[next:], "=") {
		value = value[:next] // the next parameter of an address
	}
	return i, i + len(strings.TrimRight(value, ".,;:?)'>")), false
}
