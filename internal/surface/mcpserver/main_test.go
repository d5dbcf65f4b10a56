package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/surface/cli"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

// With asProgram set, the test binary is the program itself.
const asProgram = "TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(meaningtest.WithoutModels{M: m}.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wants(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

// A testUser is one person's home, with a Mind and a project in it.
type testUser struct {
	t                    *testing.T
	home, project, state string
}

func newTestUser(t *testing.T) testUser {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	d := testUser{t, home, filepath.Join(home, "project"), filepath.Join(home, "mind.db")}
	must(t, os.MkdirAll(filepath.Join(d.project, ".git"), 0o700))
	return d
}

func (d testUser) settings() []string {
	return []string{asProgram + "=1", "HOME=" + d.home, "USERPROFILE=" + d.home, "MINDFUL_HARNESS_STATE=" + d.state, "CLAUDE_PROJECT_DIR=" + d.project}
}

func (d testUser) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(d.t, err)
	cmd := exec.CommandContext(d.t.Context(), self, args...)
	cmd.Dir, cmd.Env = d.project, append(os.Environ(), d.settings()...)
	return cmd
}

// person runs a command as the person.
func (d testUser) person(args ...string) string {
	d.t.Helper()
	out, err := d.command(args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (d testUser) write(name, text string) string {
	path := filepath.Join(d.project, name)
	must(d.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (d testUser) believeInFee(more ...string) {
	d.person(append([]string{"believe", "fee", "The Paybridge fee stays at 1.9%", "--alt", "it rises", "--alt", "it falls"}, more...)...)
}

// An agent is the SDK's client, connected to a real process.
type agent struct {
	*mcp.ClientSession
	t *testing.T
}

func (d testUser) agent(args ...string) agent { return d.connect(nil, "", args...) }

func (d testUser) connect(options *mcp.ClientOptions, protocol string, args ...string) agent {
	transport := &mcp.CommandTransport{Command: d.command(append([]string{"mcp"}, args...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, options).
		Connect(d.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	must(d.t, err)
	d.t.Cleanup(func() { _ = session.Close() })
	return agent{session, d.t}
}

// try returns what the model would see.
func (a agent) try(tool, arguments string) (seen string, failed bool) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	must(a.t, err)
	if result.StructuredContent == nil {
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
	body, err := json.Marshal(result.StructuredContent)
	must(a.t, err)
	return string(body), result.IsError
}

func (a agent) call(tool, arguments string, values ...any) string {
	a.t.Helper()
	seen, failed := a.try(tool, fmt.Sprintf(arguments, values...))
	if failed {
		a.t.Fatalf("%s: %s", tool, seen)
	}
	return seen
}

func (a agent) refused(tool, arguments string, parts ...string) {
	a.t.Helper()
	seen, failed := a.try(tool, arguments)
	if !failed {
		a.t.Errorf("%s took %s: %s", tool, arguments, seen)
	}
	wants(a.t, seen, parts...)
}

func (a agent) tools() []*mcp.Tool {
	listed, err := a.ListTools(a.t.Context(), nil)
	must(a.t, err)
	return listed.Tools
}

// everyTool has a valid call of each tool, for a Mind with the belief "fee" and an item 1.
var everyTool = map[string]string{
	"mind_brief": `{}`, "mind_list": `{}`, "mind_vitals": `{}`, "mind_pending": `{}`,
	"mind_recall":  `{"query":"Paybridge fee"}`,
	"mind_why":     `{"key":"fee"}`,
	"mind_believe": `{"key":"rate","value":"The Paybridge fee is low","alternatives":["high","usual"],"if_mentions":["fee rises"]}`,
	"mind_decide":  `{"key":"pay","value":"Pay the Paybridge fee","rejected":["Coinlane","build"],"if_number":["fee > 2"],"next":"sign","rests_on":["fee"]}`,
	"mind_note":    `{"kind":"question","value":"Will the Paybridge fee rise?"}`,
	"mind_ingest":  `{"text":"Coinlane has a new price list."}`,
	"mind_assess":  `{"key":"fee","item":"1","label":"challenged"}`,
	"mind_harvest": `{"path":"plan.md"}`,
	"mind_answer":  `{"key":"rate","action":"keep"}`,
	"mind_act":     `{"signature":"deploy"}`,

	"vibe_check": `{}`, "vibe_nudge": `{}`, "vibe_history": `{}`, "vibe_session_export": `{}`,
	"vibe_set_mode":  `{"mode":"think-with"}`,
	"vibe_configure": `{"setting":"nudges.time_check_minutes","value":"50"}`,
}
