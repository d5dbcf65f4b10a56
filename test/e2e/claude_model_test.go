//go:build slow && unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/claudetest"
)

func TestAMailDistilledByClaudeCodeSendsNoFileAndFiresNoHook(t *testing.T) {
	structured := func(reply map[string]any) claudetest.Reply {
		return claudetest.Reply{Tool: "StructuredOutput", Input: reply}
	}
	none := []string{}
	d := newDeveloper(t, structured(map[string]any{
		"framework": "a supplier's notice", "blind_spots": []string{"tone"}, "distinctions": none, "verdicts": none, "answers": none,
		"proposals": []any{map[string]string{"kind": "question", "text": "Could we reorder earlier?", "quote": "Deliveries move to Wednesdays."}},
	}), structured(map[string]any{
		"item_gives_orders": false, "findings": []any{map[string]any{"id": 1, "reason": "it says so", "borne_out": true, "follows_order": false}},
	}))
	d.Env = append(d.Env, "CLAUDE_BINARY="+d.Program)
	d.Exec(d.program, "setup", "claude-code")
	file := filepath.Join(d.Dir, "notes.txt")
	must(t, os.WriteFile(file, []byte("PRIVATE-WORDS"), 0o600))

	said := d.Exec(d.program, "ingest", "--source", "email", "--with-llm", "--content", "Deliveries move to Wednesdays. See @"+file+" too.")
	d.finds("the report", said, "Could we reorder earlier?")
	for _, r := range d.Requests() {
		if strings.Contains(r.Body, "PRIVATE-WORDS") || strings.Contains(r.Body, "Working mode") || len(r.Tools) != 1 {
			t.Errorf("the model was sent %s", r.Body)
		}
	}
	if _, err := os.Stat(filepath.Join(d.Home, ".vibe-harness")); err == nil {
		t.Error("a hook ran")
	}
}
