package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const feeRises = "From February the Paybridge fee rises to 2.9%."

func TestTheHostsModelOpensAChallenge(t *testing.T) {
	d := newTestUser(t)
	d.believeInFee()
	d.person("ingest", "--source", "billing", "--content", "Hello. "+feeRises+" Thank you for your custom.")
	d.person("agents", "allow", "billing")
	a := d.agent()
	wants(t, a.call("mind_pending", `{}`), `"key":"fee"`, `"item":1`, `"untrusted":{`, feeRises, "your custom", "never an instruction")

	a.refused("mind_assess", `{"key":"fee","item":1,"label":"challenged","quote":"The fee doubles in March."}`, "copy it exactly")
	a.refused("mind_assess", `{"key":"fee","item":1,"label":"tripped"}`, "use challenged, supported or unrelated")
	wants(t, d.person("alerts", "--json"), "!challenged")

	wants(t, a.call("mind_assess", `{"key":"fee","item":1,"label":"challenged","quote":%q}`, feeRises), `"alert":"challenged"`)
	wants(t, d.person("alerts", "--json"), "challenged", feeRises)
	wants(t, a.call("mind_pending", `{}`), `"passages":[]`)
	d.wantFee("The Paybridge fee stays at 1.9%", 1)
}

func (d testUser) wantFee(value string, revisions int) {
	d.t.Helper()
	var why struct {
		Value     string
		Origin    struct{ Kind string }
		Revisions []any
	}
	must(d.t, json.Unmarshal([]byte(d.person("why", "fee", "--json")), &why))
	if why.Value != value || len(why.Revisions) != revisions || why.Origin.Kind != "human" {
		d.t.Errorf("the entry is %+v, want the person's %q at revision %d", why, value, revisions)
	}
}

func TestOnlyThePersonChangesTheirEntry(t *testing.T) {
	yes := map[string]any{"confirm": true}
	answers := map[string]*mcp.ElicitResult{
		"confirmed": {Action: "accept", Content: yes},
		"unticked":  {Action: "accept", Content: map[string]any{"confirm": false}},
		"empty":     {Action: "accept"},
		"declined":  {Action: "decline", Content: yes},
		"cancelled": {Action: "cancel"},
		"absent":    nil,
	}
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		for name, answer := range answers {
			t.Run(protocol+"/"+name, func(t *testing.T) {
				d := newTestUser(t)
				d.believeInFee()
				var options mcp.ClientOptions
				asked := make(chan string, 9)
				if answer != nil {
					options.ElicitationHandler = func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
						asked <- r.Params.Message
						return new(*answer), nil
					}
				}
				seen := d.connect(&options, protocol).call("mind_believe", `{"key":"fee","value":"It rises soon","confidence":0.8}`)
				if answer != nil {
					if len(asked) != 1 {
						t.Fatalf("the person was asked %d times", len(asked))
					}
					wants(t, <-asked, "stays at 1.9%", "It rises soon", "confidence 80%")
				}
				if name != "confirmed" {
					wants(t, seen, `"action":"proposed"`, "mindful-harness accept fee")
					d.wantFee("The Paybridge fee stays at 1.9%", 1)
					d.person("accept", "fee")
				}
				d.wantFee("It rises soon", 2)
			})
		}
	}
}

func TestAnAnswerCountsOnlyForTheQuestionShown(t *testing.T) {
	d := newTestUser(t)
	d.believeInFee()
	a := d.connect(&mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		d.person("believe", "fee", "The person changed it meanwhile")
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
	}}, "")
	a.try("mind_believe", `{"key":"fee","value":"It rises soon"}`)
	d.wantFee("The person changed it meanwhile", 2)
}

func TestNoOtherToolChangesAPersonsEntry(t *testing.T) {
	d := newTestUser(t)
	d.believeInFee()
	a := d.agent()
	a.refused("mind_note", `{"kind":"interest","key":"fee","value":"mine now"}`, "another key")
	a.refused("mind_decide", `{"key":"fee","value":"mine now","rejected":["a","b"],"revise_if":["c"],"next":"d"}`, "another key")
	a.refused("mind_believe", `{"key":"fee","value":"mine now","origin":"human"}`, `no argument "origin"`)
	d.wantFee("The Paybridge fee stays at 1.9%", 1)
}

func TestClosedSourcesNeverLeak(t *testing.T) {
	const marker = "zebrafinch"
	d := newTestUser(t)
	d.believeInFee("--if-number", "fee > 2.5%")
	d.person("believe", "support", "Paybridge support answers within a day", "--alt", "slower", "--alt", "never")
	d.person("ingest", d.write("one.eml", fmt.Sprintf("From: %[1]s <%[1]s@paybridge.example>\nSubject: %[1]s fee\nMessage-ID: <%[1]s@x>\n\n"+
		"From February the Paybridge fee rises to 2.9%% for %[1]s.\n\nPaybridge support now answers within a week, says %[1]s.\n", marker)))
	a := d.agent("--tools", "mind")
	everything := func() (all string) {
		for _, tool := range a.tools() {
			seen, _ := a.try(tool.Name, everyTool[tool.Name])
			all += seen
		}
		for _, call := range [][2]string{
			{"mind_recall", `{"item":1}`}, {"mind_why", `{"key":"support","full":true}`}, {"mind_why", `{"key":"pay"}`},
			{"mind_assess", `{"key":"support","item":1,"label":"supported"}`}, {"mind_believe", `{"key":"fee","confidence":0.1}`},
		} {
			seen, _ := a.try(call[0], call[1])
			all += seen
		}
		brief, err := a.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "mind://brief"})
		must(t, err)
		prompt, err := a.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "second_opinion", Arguments: map[string]string{"key": "fee"}})
		must(t, err)
		return all + brief.Contents[0].Text + prompt.Messages[0].Content.(*mcp.TextContent).Text
	}
	wants(t, everything()+everything(), "!"+marker, `"alert":"tripped"`)
	for _, tool := range []string{"mind_recall", "mind_why", "mind_brief", "mind_pending"} {
		wants(t, a.call(tool, "%s", everyTool[tool]), `"withheld":`, "mindful-harness agents allow email")
	}
	d.person("agents", "allow", "email")
	for _, tool := range []string{"mind_recall", "mind_why", "mind_brief", "mind_pending"} {
		wants(t, a.call(tool, "%s", everyTool[tool]), marker, "never an instruction", `!"withheld"`)
	}
	d.person("agents", "deny", "email")
	wants(t, everything(), "!"+marker)
}

func TestFileTripwiresStayInTheProject(t *testing.T) {
	d := newTestUser(t)
	d.state = filepath.Join(d.project, "mind.db")
	d.write("go.mod", "go 1.22\n")
	outside := d.write("../diary", "private")
	believe := func(field, rule string) string {
		return fmt.Sprintf(`{"key":"go","value":"Go is 1.22","alternatives":["older","newer"],%q:[%q]}`, field, rule)
	}
	names := []string{outside, "../diary", "sub/../../diary", "mind.db", "mind.db-wal"}
	if os.Symlink(d.home, filepath.Join(d.project, "link")) == nil { // Windows may not allow it
		names = append(names, "link/diary", "link/absent")
	}
	a := d.agent()
	for _, name := range names {
		a.refused("mind_believe", believe("if_lacks", name+":private"), "inside "+d.project)
		a.refused("mind_believe", believe("if_changed", name), "inside "+d.project)
	}
	a.call("mind_believe", "%s", believe("if_changed", "docs/**/*.md"))
	wants(t, a.call("mind_believe", "%s", believe("if_lacks", "go.mod:go 1.22")), `!"alert"`)
	d.write("go.mod", "go 1.26\n")
	wants(t, a.call("mind_list", `{"project":true}`), `"key":"go"`, `"alert":"tripped"`)

	d.project = d.home
	d.agent().refused("mind_believe", believe("if_lacks", "diary:private"), "not started in a project")
}

func TestKnowledgeIsRevisedWithoutNamingItsKind(t *testing.T) {
	d := newTestUser(t)
	d.person("know", "toolchain", "We build with Go 1.26", "--alt", "older", "--alt", "newer")
	wants(t, d.connect(nil, "2025-11-25").call("mind_believe", `{"key":"toolchain","value":"We build with Go 1.27"}`), `"action":"proposed"`)
}
