package claudetest

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

func TestClaudeCodeReadsAScriptedToolCall(t *testing.T) {
	c := New(t, Reply{Tool: "StructuredOutput", Input: object{"colour": "teal"}}, Reply{Text: "Done."})
	out := c.Run("-p", "Name a colour.", "--output-format", "json", "--json-schema", `{"type":"object","properties":{"colour":{"type":"string"}}}`)
	var result struct {
		Output struct{ Colour string } `json:"structured_output"`
	}
	if err := json.Unmarshal([]byte(out), &result); err != nil || result.Output.Colour != "teal" {
		t.Errorf("want the scripted colour, got %v: %s", err, out)
	}
	if first := c.Requests()[0]; !first.Offers("StructuredOutput") || !strings.Contains(first.Text(), "Name a colour.") {
		t.Errorf("the recorded request lacks the tool or the prompt: %s", first.Body)
	}
}

func TestClaudeCodeReadsAScriptedError(t *testing.T) {
	c := New(t, Reply{Status: 400, Text: "the scripted fault"})
	cmd := exec.CommandContext(t.Context(), c.Program, "-p", "Hello.")
	cmd.Dir, cmd.Env = c.Dir, c.Env
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "the scripted fault") {
		t.Errorf("want a failure with the message, got %v: %s", err, out)
	}
}
