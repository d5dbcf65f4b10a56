package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func TestVibeToolsAndResources(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "server"}, nil)
	addVibe(server, vibe.Options{Dir: t.TempDir()})
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()

	list, err := client.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	listed, _ := json.Marshal(list.Tools)
	t.Logf("the tools take %d bytes", len(listed))
	if len(list.Tools) != 6 || len(listed) > 3500 {
		t.Errorf("%d tools take %d bytes", len(list.Tools), len(listed))
	}

	for _, c := range []struct {
		tool, arguments, want string
		fails                 bool
	}{
		{"vibe_check", `{}`, `"nudge":null`, false},
		{"vibe_set_mode", `{"mode":"ship"}`, "only if they confirm", false},
		{"vibe_set_mode", `{"mode":"ship"}`, "Recommend one option", false},
		{"vibe_set_mode", `{"mode":"nap"}`, "use explore, build", true},
		{"vibe_set_mode", `{"mode":""}`, "use explore, build", true},
		{"vibe_set_mode", `{}`, "arguments: mode", true},
		{"vibe_configure", `{"setting":"nudges.interaction_threshold","value":2}`, `"source":"session","value":2`, false},
		{"vibe_configure", `{"setting":"friction.enabled","value":"maybe"}`, "give true or false", true},
		{"vibe_configure", `{"setting":"colour"}`, "activity.new_session_minutes", true},
		{"vibe_check", `{}`, `"rule":"interaction_count"`, false},
		{"vibe_nudge", `{}`, `"defeated_by":"cooldown_suppression"`, false},
		{"vibe_history", `{}`, `"to_mode":"ship"`, false},
		{"vibe_session_export", `{}`, `.json"`, false},
	} {
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
		if err != nil {
			t.Fatal(err)
		}
		seen, _ := json.Marshal(result.StructuredContent)
		if result.IsError {
			seen, _ = json.Marshal(result.Content)
		}
		if result.IsError != c.fails || !strings.Contains(string(seen), c.want) {
			t.Errorf("%s %s gave %s, want %s", c.tool, c.arguments, seen, c.want)
		}
	}

	for uri, want := range map[string]string{"vibe://context": "Recommend one option", "vibe://status": `"mode":"ship"`} {
		read, err := client.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil || !strings.Contains(read.Contents[0].Text, want) {
			t.Errorf("%s gave %+v, %v", uri, read, err)
		}
	}
}
