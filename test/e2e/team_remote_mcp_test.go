//go:build slow && unix

package e2e

import (
	"context"
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A proxied is the SDK's client, connected to `mcp` with a server for its state.
type proxied struct {
	*mcp.ClientSession
	t *testing.T
}

func (u user) proxied(protocol string) proxied {
	p := u.command("mcp")
	p.Stdout = nil
	agrees := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, &mcp.ClientOptions{ElicitationHandler: agrees}).
		Connect(u.t.Context(), &mcp.CommandTransport{Command: p.Cmd}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	must(u.t, err)
	u.t.Cleanup(func() { _ = session.Close() })
	return proxied{session, u.t}
}

func (p proxied) calls(tool, arguments string, fails bool, phrase string) {
	p.t.Helper()
	result, err := p.CallTool(p.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	must(p.t, err)
	if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != fails || !strings.Contains(text, phrase) {
		p.t.Errorf("%s gave %s, want %q", tool, text, phrase)
	}
}

func TestMCPOutlastsItsServer(t *testing.T) {
	const holding = `{"key":"cache","value":"The cache is warm","alternatives":["it is cold","there is none"]}`
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			operator := withToken(newUser(t))
			operator.run(believe("quarry")...)
			s := operator.served()
			ana, reader := operator.afar(s, "ana", "member"), operator.afar(s, "rui", "reader")
			s.stopsAt(syscall.SIGTERM)

			agent := ana.proxied(protocol)
			tools, err := agent.ListTools(t.Context(), nil)
			must(t, err)
			own, err := operator.proxied(protocol).ListTools(t.Context(), nil)
			if must(t, err); len(tools.Tools) != len(own.Tools)-1 { // a server has no files for mind_harvest
				t.Errorf("%d tools are listed, and %d without a server", len(tools.Tools), len(own.Tools))
			}
			_, err = agent.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "review"})
			must(t, err)
			agent.calls("mind_believe", holding, true, "the server at "+s.URL+" is down")
			agent.calls("vibe_set_mode", `{"mode":"build"}`, false, "build")

			s = operator.served("--listen", strings.TrimPrefix(s.URL, "http://"))
			agent.calls("mind_believe", holding, false, `"key":"cache"`)
			operator.run("why", "cache").shows(`"kind": "agent"`, `"name": "ana"`)
			agent.calls("mind_believe", `{"key":"lone","value":"No other way"}`, true, "alternatives")
			agent.calls("mind_believe", `{"key":"quarry","value":"The quarry floods"}`, false, `"action":"proposed"`) // a holder confirms nothing
			owners := withToken(ana).proxied(protocol)
			owners.calls("mind_believe", `{"key":"quarry","value":"The quarry is sold"}`, false, `"action":"revise"`)
			agent.calls("mind_brief", `{}`, false, `"mode":"build"`)
			if brief, err := agent.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "mind://brief"}); err != nil || !strings.Contains(brief.Contents[0].Text, `"mode":"build"`) {
				t.Errorf("the brief is %+v, %v", brief, err)
			}
			reading := reader.proxied(protocol)
			reading.calls("mind_why", `{"key":"quarry"}`, false, "The quarry is sold")
			reading.calls("mind_believe", holding, true, "a reader's token")
			owners.calls("mind_believe", strings.ReplaceAll(holding, "cache", "oven"), false, `"key":"oven"`)
			operator.run("why", "oven").shows(`"name": "tester"`)
			operator.run("token", "revoke", "ana")
			agent.calls("mind_list", `{}`, true, "wrong or revoked")
			s.stopsAt(syscall.SIGTERM)
		})
	}
}
