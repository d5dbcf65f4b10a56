package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

const (
	greeting = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{"elicitation":{}},"clientInfo":{"name":"pipe","version":"1"}}}` + "\n" +
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
	noID = -1
)

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

// pipe sends every line, closes the input, and returns the answers by id.
func (d testUser) pipe(lines ...string) map[int]string {
	cmd := d.command("mcp")
	cmd.Stdin = strings.NewReader(greeting + strings.Join(lines, "\r\n"))
	out, err := cmd.Output()
	if err != nil {
		d.t.Errorf("the server ended with %v", err)
	}
	answers := map[int]string{}
	for line := range strings.Lines(string(out)) {
		message := struct {
			JSONRPC, Method string
			ID              int
		}{ID: noID}
		if json.Unmarshal([]byte(line), &message) != nil || message.JSONRPC != "2.0" {
			d.t.Errorf("this is not JSON-RPC: %s", line)
		}
		if message.Method == "" {
			answers[message.ID] += line
		}
	}
	return answers
}

func TestPipelinedCallsFromSeveralServersLoseNothing(t *testing.T) {
	d := newTestUser(t)
	const servers, rounds = 4, 20
	var all sync.WaitGroup
	for server := range servers {
		all.Go(func() {
			var lines []string
			for i := range rounds {
				key := fmt.Sprintf("k%d-%d", server, i)
				lines = append(lines,
					callLine(len(lines)+1, "mind_believe", `{"key":"`+key+`","value":"v","alternatives":["a","b"]}`),
					callLine(len(lines)+2, "mind_believe", `{"key":"`+key+`","confidence":0.7}`), // needs the one before
					callLine(len(lines)+3, "mind_believe", `{"key":"shared","value":"`+key+`","alternatives":["a","b"]}`),
					callLine(len(lines)+4, "mind_ingest", `{"text":"A note on `+key+`."}`))
			}
			answers := d.pipe(lines...)
			for i := range lines {
				wants(t, answers[i+1], "structuredContent", "!isError")
			}
		})
	}
	all.Wait()
	var found struct {
		Counts    struct{ Beliefs, Items int }
		Revisions []any
	}
	must(t, json.Unmarshal([]byte(d.person("status", "--json")), &found))
	must(t, json.Unmarshal([]byte(d.person("why", "shared", "--json")), &found))
	if n := servers * rounds; found.Counts.Beliefs != n+1 || found.Counts.Items != n || len(found.Revisions) != n {
		t.Errorf("kept %+v and %d revisions, of %d each", found.Counts, len(found.Revisions), n)
	}
}

func TestBadLinesAndUnansweredQuestionsDoNotStopABatch(t *testing.T) {
	d := newTestUser(t)
	d.believeInFee()
	answers := d.pipe(
		"not JSON", "", "[]", strings.Repeat("x", 17<<20),
		callLine(1, "mind_believe", `{"key":"fee","confidence":0.1}`),
		callLine(2, "no_such_tool", `{}`),
		callLine(3, "mind_vitals", `{}`), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}`,
		callLine(4, "mind_list", `{}`))
	wants(t, answers[noID], "not JSON", "not one JSON-RPC", "16 MiB")
	wants(t, answers[1], `"action":"proposed"`)
	wants(t, answers[2], `"error"`)
	wants(t, answers[4], `"confidence":0.5`)
}

func TestTheInspectorListsAndCallsEveryTool(t *testing.T) {
	inspector, err := exec.LookPath("mcp-inspector")
	if err != nil {
		t.Skip("mcp-inspector is not installed")
	}
	d := newTestUser(t)
	d.believeInFee()
	d.agent().call("mind_ingest", `{"text":%q}`, feeRises)
	d.agent().call("mind_believe", "%s", everyTool["mind_believe"]) // mind_answer needs it, and may run first
	d.write("plan.md", "# Plan\n\n## Assumptions\n\n- The quarry stays open all winter.\n")
	inspect := func(t *testing.T, args ...string) []byte {
		target := append([]string{"--cli"}, d.command("mcp").Args...)
		for _, setting := range d.settings() {
			target = append(target, "-e", setting)
		}
		cmd := exec.CommandContext(t.Context(), inspector, append(target, args...)...)
		var complaints strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = d.project, append(os.Environ(), d.settings()...), &complaints
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v\n%s%s", err, out, &complaints)
		}
		return out
	}
	var listed struct{ Tools []struct{ Name string } }
	must(t, json.Unmarshal(inspect(t, "--method", "tools/list"), &listed))
	if len(listed.Tools) != len(everyTool) {
		t.Errorf("the inspector lists %v", listed.Tools)
	}
	for _, tool := range listed.Tools {
		t.Run(tool.Name, func(t *testing.T) {
			t.Parallel()
			var arguments map[string]json.RawMessage
			must(t, json.Unmarshal([]byte(everyTool[tool.Name]), &arguments))
			args := []string{"--method", "tools/call", "--tool-name", tool.Name}
			for name, value := range arguments {
				args = append(args, "--tool-arg", name+"="+strings.Trim(string(value), `"`))
			}
			wants(t, string(inspect(t, args...)), `"content"`, `!"isError": true`)
		})
	}
}
