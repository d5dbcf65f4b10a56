package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"SessionStart","session_id":"../a"}`)
	f.Add(`{"hook_event_name":"UserPromptSubmit","prompt":"Does anything need cgo?"}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"Edit","tool_input":{"file_path":"go.mod"}}`)
	f.Add(`{"hook_event_name":"Stop","last_assistant_message":"Done."}`)
	f.Add(`{"hook_event_name":"SessionEnd","cwd":"a"}`)
	var state []byte // a Mind is slow to make, so each run copies the first
	f.Fuzz(func(t *testing.T, input string) {
		e, err := readEvent(strings.NewReader(input))
		if err != nil {
			return
		}
		w := newWorld(t)
		t.Chdir(w.repo)
		if state == nil {
			w.believe(mind.Human, "deps", "Nothing needs cgo", w.watching("go.mod"))
			state, err = os.ReadFile(w.state())
			w.must(err)
		} else {
			w.write("../.mindful-harness/mind.db", string(state))
		}
		if strings.Contains(e.Cwd, "..") || strings.HasPrefix(e.Cwd, "/") { // stay in the test's own folder
			return
		}
		var out bytes.Buffer
		if err := Run(t.Context(), app.Options{}, strings.NewReader(input), &out); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		fuzztest.Storable(t, out.String())
		var reply struct {
			HookSpecificOutput struct{ HookEventName, AdditionalContext string }
		}
		if out.Len() == 0 {
			return
		}
		w.must(json.Unmarshal(out.Bytes(), &reply))
		if got := reply.HookSpecificOutput; got.AdditionalContext != "" && got.HookEventName != e.Name || len(got.AdditionalContext) > budget {
			t.Fatalf("the reply is misnamed or too long: %s", &out)
		}
	})
}
