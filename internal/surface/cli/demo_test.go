package cli

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

// runJSON runs a command that must succeed, and decodes what it prints.
func runJSON[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := Main(t.Context(), append([]string{"--json"}, args...), nil, &stdout, &stderr); status != exitOK {
		t.Fatalf("%q exits %d: %s", args, status, &stderr)
	}
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
		t.Fatalf("%q: %v", args, err)
	}
	return result
}

func TestResearcherDemo(t *testing.T) {
	played := runJSON[replay](t, "demo", "researcher")
	var rules []string
	for _, e := range played.Events {
		rules = append(rules, e.Key+": "+e.Evidence[0].Rule)
	}
	if want := []string{"colonies: colony loss > 15%", "blue-light: retraction of 10.5555/jfp.2024.0412"}; !slices.Equal(rules, want) {
		t.Fatalf("tripped %q, want %q", rules, want)
	}
	if first := played.Brief.Needs[0]; first.Key != "blue-light" || len(first.Resting) != 1 {
		t.Errorf("first in the brief: %+v", first)
	}
}

func TestDemo(t *testing.T) {
	state := filepath.Join(t.TempDir(), "demo.db")
	t.Setenv("MINDFUL_HARNESS_STATE", state)
	t.Setenv(clockVariable, "2026-12-21T10:00:00+01:00")
	undercut := []string{"budget", "hiring", "larkspur", "paybridge", "pricing", "runway"}

	var tripped []string
	played := runJSON[replay](t, "demo", "--save", state)
	if m := played.Brief.Meetings; len(m) != 2 || len(m[0].Questions) != 0 || len(m[1].Questions) != 1 {
		t.Errorf("meetings: %+v", m)
	}
	for _, height := range []int{24, 30, 34, 50} {
		text := played.Brief.Text(display.Style{Width: 79, Height: height})
		if strings.Count(text, "\n") >= height || strings.Count(text, "mindful-harness review") != 3 || !strings.Contains(text, "(ovens-offline)") {
			t.Errorf("on a screen of %d lines:\n%s", height, text)
		}
		if whole := strings.Contains(text, "It could be"); whole != (height >= 34) {
			t.Errorf("on a screen of %d lines, the alternatives are shown: %t", height, whole)
		}
	}
	for _, e := range played.Events {
		tripped = append(tripped, e.Key)
	}
	if slices.Sort(tripped); !slices.Equal(tripped, undercut) {
		t.Fatalf("tripped %q, want %q", tripped, undercut)
	}

	newsletters := []string{"crustweekly", "canalrunners", "lookup", "pocketledger", "pagerdown", "stadsbib", "provingdrawer"}
	for _, e := range runJSON[struct{ Entries []app.Entry }](t, "list").Entries {
		for _, ev := range runJSON[app.Why](t, "why", e.Key).Evidence {
			if slices.ContainsFunc(newsletters, func(domain string) bool { return strings.Contains(ev.Author+ev.ExternalID, domain+".") }) {
				t.Errorf("a newsletter is %s evidence for %s: %q", ev.Label, e.Key, ev.Quote)
			}
		}
	}

	for _, key := range undercut {
		runJSON[app.Changed](t, "keep", key)
	}
	runJSON[app.Ingested](t, "ingest", "../../../examples/founders-inbox/mail")
	t.Setenv(clockVariable, "2026-12-22T09:00:00+01:00")
	for _, alert := range runJSON[struct{ Alerts []mind.Alert }](t, "alerts").Alerts {
		if alert.Kind != mind.AlertDrift || slices.Contains(undercut, alert.Key) {
			t.Errorf("after keep, %s has a %s alert", alert.Key, alert.Kind)
		}
	}
}

func TestRealModelsCatchTheDemosPlainSentences(t *testing.T) {
	meaningtest.Need(t)
	var caught []string
	for _, e := range runJSON[replay](t, "demo").Events {
		caught = append(caught, e.Key+" "+string(e.Kind))
		if e.Key == "pricing" && !strings.Contains(e.Quote, "free plan") {
			t.Errorf("pricing is challenged by %q", e.Quote)
		}
	}
	want := []string{"budget tripped", "hiring tripped", "larkspur challenged", "paybridge challenged", "pricing challenged", "runway challenged"}
	if slices.Sort(caught); !slices.Equal(caught, want) {
		t.Errorf("caught %q, want %q", caught, want)
	}
}
