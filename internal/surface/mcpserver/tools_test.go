package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/mcpserver"
)

func TestTheToolListIsSmallAndAnnotated(t *testing.T) {
	d := newTestUser(t)
	tools := d.agent().tools()
	if len(tools) != len(everyTool) {
		t.Errorf("%d tools are listed, want %d", len(tools), len(everyTool))
	}
	reading := []string{"mind_brief", "mind_recall", "mind_why", "mind_list", "mind_vitals", "mind_pending", "mind_harvest"}
	for _, tool := range tools {
		hints := tool.Annotations
		if hints == nil || hints.OpenWorldHint == nil || *hints.OpenWorldHint ||
			(strings.HasPrefix(tool.Name, "mind_") && hints.ReadOnlyHint != slices.Contains(reading, tool.Name)) {
			t.Errorf("%s has the annotations %+v", tool.Name, hints)
		}
	}
	size := len(d.pipe(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)[1])
	if t.Logf("tools/list has %d bytes", size); size >= 12_000 || size == 0 {
		t.Error("want it under 12 KB")
	}
}

func TestBadCallsSayHowToMendThem(t *testing.T) {
	a := newTestUser(t).agent()
	for _, c := range [][]string{
		{"mind_believe", `{"key":"k","value":"v","alternatives":["V"," ","w"]}`, "2 distinct", "arguments: alternatives"},
		{"mind_believe", `{"key":"k","value":"v","alts":["a","b"]}`, `no argument "alts"`, "takes alternatives, cites"},
		{"mind_believe", `{"key":"k","value":"v","alternatives":"a, b"}`, `"alternatives"`, "array"},
		{"mind_believe", `{"key":"k","value":"v","alternatives":["a","b"],"confidence":70}`, "0.7"},
		{"mind_believe", `{"key":"k","value":"v","alternatives":["a","b"],"rests_on":["nothing"]}`, "hold that one first"},
		{"mind_believe", `{"key":"k","expects":[{"who":"Ana"}]}`, "by, party"},
		{"mind_believe", `{"key":"k","review_by":"whenever"}`, "review_by"},
		{"mind_believe", `{"value":"v"}`, "arguments: alternatives"},
		{"mind_decide", `{"key":"k","value":"v"}`, "arguments: rejected, revise_if, next"},
		{"mind_note", `{"kind":"idea","value":"v"}`, "arguments: connects"},
		{"mind_note", `{"kind":"belief","value":"v"}`, "mind_believe"},
		{"mind_why", `{"key":"nothing"}`, "mind_list"},
		{"mind_why", `["fee"]`, "JSON object"},
		{"mind_recall", `{}`, "query"},
		{"mind_recall", `{"query":"q","limit":-1}`, "one result or more"},
		{"mind_list", `{"kind":"hunch"}`, "beliefs, knowledge"},
		{"mind_ingest", `{"text":" "}`},
	} {
		a.refused(c[0], c[1], c[2:]...)
	}
	wants(t, a.call("mind_list", `{"closed":true}`), `"total":0`)
	for range 3 {
		a.call("mind_act", `{"signature":"deploy"}`)
	}
	a.refused("mind_act", `{"signature":"deploy"}`, "arguments: approve")
	a.call("mind_act", `{"signature":"deploy","approve":true}`)
}

func TestRepliesKeepToABudgetAndPage(t *testing.T) {
	a := newTestUser(t).agent()
	const entries = 40
	long := strings.Repeat("lorem ipsum ", 400)
	for i := range entries {
		a.call("mind_believe", `{"key":"k%d","value":"%s end","alternatives":["a","b"],"confidence":0.95}`, i, long)
	}
	a.call("mind_ingest", `{"text":"%s last words"}`, long+long)
	for _, c := range [][2]string{{"mind_brief", `{}`}, {"mind_list", `{}`}, {"mind_recall", `{"query":"lorem k1","limit":900}`}, {"mind_why", `{"key":"k1"}`}} {
		seen := a.call(c[0], "%s", c[1])
		if wants(t, seen, `"held":true`, `"caveat":"unexamined"`, `"confidence":0.95`, `"origin":{"kind":"agent"}`, `"alert":"certainty"`); len(seen) > 8000 {
			t.Errorf("%s gave %d bytes", c[0], len(seen))
		}
	}
	wants(t, a.call("mind_why", `{"key":"k1","full":true}`), long+" end")
	wants(t, a.call("mind_recall", `{"item":1}`), `"next_offset":5000`, "!last words")
	wants(t, a.call("mind_recall", `{"item":1,"offset":5000}`), "last words", "!next_offset")
	keys := map[string]bool{}
	for offset, more := 0, true; more; more = offset > 0 {
		var page struct {
			Entries []struct{ Key string }
			Next    int `json:"next_offset"`
		}
		must(t, json.Unmarshal([]byte(a.call("mind_list", `{"offset":%d}`, offset)), &page))
		for _, e := range page.Entries {
			keys[e.Key] = true
		}
		offset = page.Next
	}
	if len(keys) != entries {
		t.Errorf("the pages had %d of %d entries", len(keys), entries)
	}
}

func TestTheModeLetsAlertsThrough(t *testing.T) {
	d := newTestUser(t)
	d.believeInFee("--confidence", "0.95")
	a := d.agent()
	a.call("mind_believe", `{"key":"go","value":"Go is 1.22","alternatives":["older","newer"],"if_lacks":["go.mod:go 1.22"]}`)
	a.call("mind_note", `{"kind":"curiosity","value":"Why tabs?"}`)
	for _, c := range [][]string{
		{"explore", `"key":"go"`, `"key":"fee"`, "Why tabs?", "!older"},
		{"think-with", `"key":"go"`, `"key":"fee"`, "!Why tabs?", "older"},
		{"build", `"key":"go"`, `!"key":"fee"`, `"alerts_waiting_for_another_mode":1`},
		{"cool-off", `!"key"`, `"alerts_waiting_for_another_mode":2`},
	} {
		for range 2 { // some switches ask to be repeated
			a.call("vibe_set_mode", `{"mode":%q}`, c[0])
		}
		wants(t, a.call("mind_brief", `{}`), append(c[1:], `"mode":"`+c[0]+`"`)...)
	}
}

func TestEachHalfLoadsAlone(t *testing.T) {
	d := newTestUser(t)
	for _, half := range []string{"vibe", "mind"} {
		a := d.agent("--tools", half)
		for _, tool := range a.tools() {
			if a.try(tool.Name, everyTool[tool.Name]); !strings.HasPrefix(tool.Name, half) {
				t.Errorf("--tools %s has %s", half, tool.Name)
			}
		}
		if _, err := os.Stat(d.state); (err == nil) != (half == "mind") {
			t.Errorf("after --tools %s, looking for the state gave %v", half, err)
		}
	}
}

func TestAMindThatCannotBeOpenedIsAToolError(t *testing.T) {
	d := newTestUser(t)
	must(t, os.WriteFile(d.state, []byte(strings.Repeat("not a database ", 99)), 0o600))
	a := d.agent()
	a.refused("mind_brief", `{}`, "cannot be opened", d.state)
	a.call("vibe_check", `{}`)
	must(t, os.Remove(d.state))
	a.call("mind_brief", `{}`)
}

func TestAPanicFailsOneCall(t *testing.T) {
	server := mcpserver.New(mcpserver.Options{NoVibe: true, Mind: func(context.Context) (*app.App, error) { panic("broken") }})
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	defer session.Close()
	if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "mind://brief"}); err == nil {
		t.Error("the resource was read")
	}
	agent{session, t}.refused("mind_brief", `{}`, "other calls still work")
}

func TestHarvestReadsOnlyTheProjectsDocuments(t *testing.T) {
	const plan = "# Plan\n\n## Assumptions\n\n- The quarry stays open all winter.\n"
	d := newTestUser(t)
	d.write("plan.md", plan)
	private := filepath.Join(t.TempDir(), "private.md")
	must(t, os.WriteFile(private, []byte(plan), 0o600))
	must(t, os.Symlink(private, filepath.Join(d.project, "link.md")))
	relative, err := filepath.Rel(d.project, private)
	must(t, err)

	a := d.agent()
	wants(t, a.call("mind_harvest", `{"path":"plan.md"}`), "The quarry stays open all winter", `"path":"plan.md"`, `"line":5`)
	wants(t, a.call("mind_list", `{}`), "!quarry")
	for _, path := range []string{private, relative, "link.md"} {
		a.refused("mind_harvest", fmt.Sprintf(`{"path":%q}`, path), "project", "!quarry")
	}
}
