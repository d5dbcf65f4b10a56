package llmtest

import (
	"encoding/json"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A ShownEntry is an entry as the judge of passages, or its verifier, is shown it.
type ShownEntry struct {
	ID, Held string
	Passages []struct {
		ID          int
		Older       bool
		Quote, Text string
	}
}

// EntriesShown returns the entries in a prompt of the judge or its verifier, and nil for any other prompt.
func EntriesShown(r llm.Request) (entries []ShownEntry) {
	for line := range strings.Lines(r.Prompt) {
		var e ShownEntry
		if json.Unmarshal([]byte(line), &e) == nil && e.Passages != nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// Doubting answers as a judge that finds a passage to undercut its entry
// if it has one of some sentences, and as a verifier that agrees.
func Doubting(r llm.Request, sentences ...string) map[string]any {
	entries, checks := []object{}, []object{}
	for _, e := range EntriesShown(r) {
		findings := []object{}
		for _, p := range e.Passages {
			checks = append(checks, object{"passage": p.ID, "reason": "It says so.", "undercuts": true, "is_order": false})
			for _, sentence := range sentences {
				if strings.Contains(p.Text, sentence) {
					findings = append(findings, object{"passage": p.ID, "quote": sentence, "reason": "It has changed.", "verdict": "undercuts", "points_to": ""})
				}
			}
		}
		entries = append(entries, object{"entry": e.ID, "findings": findings})
	}
	if r.Role == llm.Verifier {
		return object{"checks": checks}
	}
	return object{"entries": entries}
}
