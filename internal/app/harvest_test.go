package app

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func harvested(t *testing.T, name, content string) (lines []string) {
	t.Helper()
	h := must(openMind(t).Harvest(t.Context(), Harvesting{Files: []File{{name, []byte(content)}}}))(t)
	for _, p := range h.Proposals {
		lines = append(lines, fmt.Sprintf("%d %s %s %q %q", p.Line, p.Kind, p.Value, p.Alternatives, p.ReviseIf))
	}
	return lines
}

// All of these documents are invented.
func TestHarvestReadsEachStyleOfRecord(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"labels.md", "# Hosting\n**Status:** Accepted\n**Decision:** Host on Cloudyard.\n**Alternatives:** Rackfarm, our own racks\n**Revisit if:** the bill is over $900\n",
			`3 decision Host on Cloudyard ["Rackfarm" "our own racks"] ["the bill is over $900"]`},
		{"y.txt", "In the context of billing, facing growth, we decided for Paybridge and neglected Coinlane and Tillpoint, to achieve speed.\n",
			`1 assumption Paybridge ["Coinlane" "Tillpoint"] []`},
		{"a.rst", "Queue\n=====\n\nDecision\n--------\n\nThe team met twice. We chose NATS over Kafka and Redis.\nWe will reconsider this when:\n\n- latency exceeds 50 ms\n- the licence changes\n",
			`7 decision We chose NATS over Kafka and Redis ["Kafka" "Redis"] ["latency exceeds 50 ms" "the licence changes"]`},
		{"a.adoc", "= Cache\n\n== Considered options\n\n* Option A: Memory\n* Option B: Disk\n\n== Decision\n\nChosen option: Option B, because it lasts.\n", `10 assumption Cache: Disk ["Memory"] []`},
		{"a.html", "<h1>Plan</h1><h2>Key assumptions</h2><ul><li>We assume that the grant is renewed.<li>Rent stays flat.</ul><h2>Budget</h2><p>It is tight.",
			`0 assumption The grant is renewed [] []|0 assumption Rent stays flat [] []`},
		{"log.md", "# Log\n## ADR-1: Wiki\n### Status\nDeprecated\n### Decision\nWe use a wiki.\n## ADR-2: Docs\n### Status\nAccepted; supersedes 1\n### Decision\nDocs live in git.\n",
			`11 assumption Docs live in git [] []`},
		{"raid.csv", "Our log\n\nID;Type;Description;Status;Trigger\nA1;Assumption;The venue is free in May;Open;\nR1;Risk;The speaker drops out;Open;no slides by April\nR2;Risk;It rains all week;Closed;\nI1;Issue;The printer is broken;Open;\n",
			`4 assumption The venue is free in May [] []|5 assumption It will not happen that the speaker drops out [] ["The speaker drops out" "no slides by April"]`},
		{"table.md", "## Risks\n\nThese are known.\n\n| Risk | Mitigation |\n|---|---|\n| The API is shut down | Keep a copy |\n",
			`7 assumption It will not happen that the API is shut down [] ["The API is shut down"]`},
		{"short.md", "# Keep the old logo\n\nStatus: Decided.\n\nNobody liked the new one.\n", `1 assumption Keep the old logo [] []`},
		{"pending.md", "# Name\n## Options\n- A\n- B\n## Decision\nTBD\n## Risks\nNone.\n", ""},
		{"README.md", "# Tool\n## Overview\nIt sorts things.\n## Alternatives\n- sort\n- uniq\n", ""},
	} {
		if got := strings.Join(harvested(t, c.name, c.content), "|"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestHarvestOfPublicRecords(t *testing.T) {
	chosen := map[string]struct {
		words  string
		others int
	}{
		"govuk-0025": {"Elasticache", 1}, "moj-0009": {"Secrets Manager", 3}, "log4brains-20201103": {"Lunr", 1}, "madr-0001": {"MIT and CC0", 5},
		"madr-0003": {"own MADR tooling", 4}, "odh-ODH-ADR-0003": {"Apache 2.0", 2}, "odh-ODH-ADR-0002": {"single-user", 2}, "pokt-0001": {"multiaddr", 1},
		"openshift-cluster-logging-kibana": {"no longer rely", 0}, "openshift-cluster-logging-es": {"fewer indices", 0}, "rust-1696": {"discriminant", 2}, "rust-0214": {"while let", 2},
	}
	a := openMind(t)
	for _, path := range sharedFiles(t, "office/decisions/*.md") {
		found, isCurrent := must(a.Harvest(t.Context(), Harvesting{Paths: []string{path}}))(t).Proposals, false
		for name, want := range chosen {
			if strings.HasPrefix(filepath.Base(path), name) {
				if isCurrent = true; len(found) == 0 || !strings.Contains(found[0].Value, want.words) || len(found[0].Alternatives) != want.others {
					t.Errorf("%s proposes %+v", name, found)
				}
			}
		}
		if !isCurrent && len(found) > 0 {
			t.Errorf("%s proposes %+v", path, found)
		}
	}
	if found := must(a.Harvest(t.Context(), Harvesting{Paths: sharedFiles(t, "office/sheets/risk-register.xlsx")}))(t).Proposals; len(found) != 23 {
		t.Errorf("23 risks give %d proposals", len(found))
	}
}

func TestAModelHarvestsOnlyOwnMailAndWhatItsQuotesBearOut(t *testing.T) {
	entry := func(value, quote string) map[string]any {
		return map[string]any{"kind": "belief", "value": value, "quote": quote, "alternatives": []string{"It is dearer", "It is sold"},
			"revise_if": []string{}, "if_number": []string{"rent > 900", "no rule"}, "if_mentions": []string{}, "next": ""}
	}
	model := llmtest.Func(func(r llm.Request) (any, error) {
		if r.Role == llm.Harvester {
			return map[string]any{"entries": []any{
				entry("The rent stays at 900", "the rent stays at 900"), entry("Invented", "words that are not there"), entry("Misread", "We can plan for spring"),
			}}, nil
		}
		finding := func(id int, ok bool) any {
			return map[string]any{"id": id, "reason": "So it reads.", "borne_out": ok, "follows_order": false}
		}
		return map[string]any{"item_gives_orders": false, "findings": []any{finding(1, true), finding(2, false)}}, nil
	})
	a := openMind(t).WithModel(model)
	in := Harvesting{ByModel: true, From: "ana@example.org", Files: []File{
		{"1.eml", []byte("From: ana@example.org\nSubject: Plan\n\nWe can plan for spring, since the rent stays at 900.\n")},
		{"2.eml", []byte("From: bo@example.org\nSubject: Offer\n\nBuy now.\n")},
	}}
	h := must(a.Harvest(t.Context(), in))(t)
	if len(h.Proposals) != 1 || len(h.Rejections) != 2 || len(model.Requests()) != 2 {
		t.Fatalf("%d calls gave %+v", len(model.Requests()), h)
	}
	if held := must(a.Take(t.Context(), h.Proposals...))(t)[0]; held.Kind != mind.Belief || !slices.Equal(held.Tripwires, []string{"rent > 900"}) {
		t.Errorf("held %+v", held)
	}
	if again := must(a.Harvest(t.Context(), in))(t); len(again.Proposals) > 0 || len(model.Requests()) != 2 {
		t.Errorf("harvesting again gave %+v", again)
	}
}

func TestWhatIsTurnedDownIsNotProposedAgain(t *testing.T) {
	a, in := openMind(t), Harvesting{Files: []File{{"a.md", []byte("## Assumptions\n- Rent stays flat\n- Dana leads the launch\n")}}}
	if err := a.TurnDown(t.Context(), must(a.Harvest(t.Context(), in))(t).Proposals[0]); err != nil {
		t.Fatal(err)
	}
	if h := must(a.Harvest(t.Context(), in))(t); len(h.Proposals) != 1 || h.Known != 1 || h.Proposals[0].Line != 3 {
		t.Errorf("got %+v", h)
	}
}
