package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func TestTheDemoMovesWhole(t *testing.T) {
	dir := t.TempDir()
	from, to, copied, file := filepath.Join(dir, "from.db"), filepath.Join(dir, "to.db"), filepath.Join(dir, "copy.db"), filepath.Join(dir, "mind.jsonl")
	t.Setenv(clockVariable, "2026-12-21T10:00:00+01:00")
	run := func(state string, args ...string) string {
		var stdout, stderr bytes.Buffer
		if status := Main(t.Context(), append([]string{"--state", state}, args...), nil, &stdout, &stderr); status != exitOK {
			t.Fatalf("%q exits %d: %s", args, status, &stderr)
		}
		return strings.ReplaceAll(stdout.String(), filepath.Base(state), "")
	}
	run(from, "demo", "--save", from)
	run(from, "keep", "paybridge")
	run(from, "act", "send the update")
	run(from, "config", "review.belief_days", "3")
	run(from, "export", file)
	run(from, "backup", copied)
	t.Setenv(clockVariable, "2026-12-22T10:00:00-08:00")
	run(to, "import", file)
	run(to, "import", file)
	run(to, "doctor")
	if first, err := os.ReadFile(file); err != nil || string(first) != run(to, "export") {
		t.Fatalf("the second export differs from the first (%v)", err)
	}
	commands := [][]string{
		{"status"}, {"alerts"}, {"brief"}, {"vitals"}, {"drift"}, {"categories"}, {"items", "--limit", "99"}, {"recall", "fee rises"},
		{"status", "--as-of", "2026-12-12"}, {"alerts", "--as-of", "2026-12-17"}, {"act", "send the update"}, {"undo"}, {"undo"}, {"alerts"},
	}
	for _, e := range runJSON[struct{ Entries []app.Entry }](t, "--state", from, "list").Entries {
		commands = slices.Insert(commands, 0, []string{"why", e.Key})
	}
	for _, args := range append(commands, []string{"ingest", "--source", "note", "--content", "Paybridge's fee rises to 3.4%."}, []string{"export"}) {
		args = append(args, "--json")
		want := run(from, args...)
		for _, state := range []string{to, copied} {
			if got := run(state, args...); got != want {
				t.Errorf("%q in %s:\n%s\nwant:\n%s", args, filepath.Base(state), got, want)
			}
		}
	}
}
