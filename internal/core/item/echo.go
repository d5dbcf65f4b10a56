package item

import (
	"slices"
	"strings"
	"time"
)

// aboveEcho finds the product's own output in text and returns what a person
// wrote above its headline, which is nothing if there is no headline.
func aboveEcho(text string, countQuoted bool) (above string, found bool) {
	if !strings.Contains(text, "mindful-") {
		return "", false
	}
	var unquoted strings.Builder
	headline, pos := -1, 0
	for line := range strings.Lines(text) {
		if countQuoted || !startsQuoted(line) {
			if headline < 0 && isHeadline(line) {
				headline = pos
			}
			unquoted.WriteString(strings.TrimLeft(line, "> "))
		}
		pos += len(line)
	}
	if hasSignoff(unquoted.String()) || headline >= 0 && strings.Contains(squeeze(unquoted.String()), "mindful-harnessreview") {
		return text[:max(headline, 0)], true
	}
	return "", false
}

func hasSignoff(text string) bool {
	return strings.Contains(text, "mindful-") && strings.Contains(squeeze(text), squeeze(Signoff))
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// isHeadline recognises "Mon 21 Dec: 2 things need you", and the headlines of a day without alerts.
func isHeadline(line string) bool {
	for _, verdict := range []string{": nothing needs you", ": nothing tripped, but "} {
		if date, _, found := strings.Cut(line, verdict); found && endsInDate(date) {
			return true
		}
	}
	if !strings.Contains(line, " need") {
		return false
	}
	words := strings.Fields(line)
	i := slices.IndexFunc(words, func(w string) bool { return w == "thing" || w == "things" })
	return i >= 1 && i+2 < len(words) && isDigit(words[i-1][0]) && (i == 1 || strings.HasSuffix(words[i-2], ":")) &&
		strings.HasPrefix(words[i+1], "need") && strings.TrimRight(words[i+2], ".*,;") == "you"
}

func endsInDate(text string) bool {
	words := strings.Fields(text)
	_, err := time.Parse("2 Jan", strings.Join(words[max(len(words)-2, 0):], " "))
	return err == nil
}

// afterReport passes over a paragraph that a command such as `why` or `alerts` printed. It has
// no sign-off, since people copy it from a terminal, so it is known by its labels.
func afterReport(line, after string) (rest string, ok bool) {
	heads := strings.Contains(line, "  ") || line == "History" || line == "{" || strings.HasPrefix(line, "item ")
	if !isReportLine(line, after) && (!heads || !headsReport(line, after)) {
		return "", false
	}
	for line != "" {
		line, after = nextLine(after)
	}
	return after, true
}

func headsReport(line, after string) bool {
	next, later := nextLine(after)
	switch {
	case line == "{":
		start := after[:min(len(after), 2000)]
		return strings.HasPrefix(next, `"`) && strings.Contains(start, `"key": "`) && containsAny(start, `"alternatives": `, `"found_at": `)
	case strings.HasPrefix(line, "History"):
		return strings.Contains(next, " Made by ")
	}
	return strings.HasPrefix(line, "item ") && strings.HasPrefix(next, `"`) || isReportLine(next, later)
}

func isReportLine(line, after string) bool {
	if line == "" || !strings.ContainsRune("CPOtcsra", rune(line[0])) {
		return false
	}
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	}
	return begins("Could also be: ", "Passed over: ", "Open alert: ") ||
		begins("tripped (", "challenged, said ", "supported, said ", "related", "arrived (") && strings.HasPrefix(strings.TrimLeft(after, " \t"), `"`)
}
