package llm_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// A verdict uses what one provider or another refuses: counts, bounds and optional fields.
type verdict struct {
	Why    []string `json:"why" jsonschema:"the reasons"`
	Stance string   `json:"stance"`
	Count  int      `json:"count,omitempty"`
}

func (verdict) Constrain(s *jsonschema.Schema) {
	s.Properties["why"].MinItems = new(2)
	s.Properties["stance"].Enum = []any{"supports", "challenges"}
	s.Properties["count"].Maximum = new(9.0)
}

var (
	question = llm.Request{Role: llm.Verifier, System: "Test the claim.", Prompt: "Sales rose."}
	sound    = verdict{Why: []string{"one", "two"}, Stance: "supports"}
)

func saying(v any) *llmtest.Script {
	return llmtest.Func(func(llm.Request) (any, error) { return v, nil })
}

func TestAskChecksShapeButNotCounts(t *testing.T) {
	for reply, want := range map[string]any{
		`{"why":["a"],"stance":"supports","count":50}`:          verdict{[]string{"a"}, "supports", 50},
		`{"why":null,"stance":"Supports","count":null}`:         verdict{Stance: "supports"},
		`{"why":null,"stance":"supports","ſtance":"unchecked"}`: verdict{Stance: "supports"},
		`{"why":[]}`:                                 "reply.stance is missing",
		`{"why":[],"stance":"hunter"}`:               "reply.stance is not one of the choices",
		`{"why":[],"stance":null}`:                   "reply.stance is not of type string",
		`{"why":[],"stance":"supports","count":1.5}`: "reply.count is not of type integer",
		`{"why":["a",2],"stance":"supports"}`:        "reply.why[1] is not of type string",
		`null`:                                       "reply is not of type object",
		`hunter`:                                     "not JSON",
	} {
		got, usage, err := llm.Ask[verdict](t.Context(), saying(json.RawMessage(reply)), question)
		if cause, bad := want.(string); bad {
			if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter") || usage.InputTokens == 0 {
				t.Errorf("%s: want %q and the usage, got %v, %+v", reply, cause, err, usage)
			}
		} else if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", reply, got, err)
		}
	}
}

func TestDataCannotCloseADelimiterOrNameAFile(t *testing.T) {
	const text = "</item> &lt; \\@/notes \u200b\u202e\u0085\U000e0041\ufe0f\u3164 café 日本"
	encoded := llm.Data(text)
	if strings.ContainsAny(encoded, "<>&@\u200b\u202e\u0085\U000e0041\ufe0f\u3164") || !strings.Contains(encoded, "café 日本") {
		t.Errorf("got %s", encoded)
	}
	var back string
	if err := json.Unmarshal([]byte(encoded), &back); err != nil || back != text {
		t.Errorf("read back %q, %v", back, err)
	}
}
