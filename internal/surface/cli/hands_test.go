package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func TestChallengeShowsItsTrailThroughEachHTTPProvider(t *testing.T) {
	for _, provider := range []string{llm.OpenAI, llm.Anthropic} {
		t.Run(provider, func(t *testing.T) {
			result := handstest.Sound()
			result.Reasoning += " Better the devil you know.\x1b[2J"
			result.Evidence = []hands.Citation{{Item: 1, Quote: "The fee rises to 2.9%.", Bearing: "Against staying"}}
			result.Proposals = []hands.Proposal{{Entry: "payments", Value: "Use Coinlane", Alternatives: []string{"stay", "build"}, Confidence: 0.6, Reason: "The fee."}}
			result.Questions = []hands.OpenQuestion{{Text: "What does Coinlane charge?", RoutedTo: "firehose"}}
			var refusing atomic.Bool
			model := llmtest.Func(func(r llm.Request) (any, error) {
				for _, role := range []llm.Role{llm.Worker, llm.Advocate, llm.Questioner} { // a role is not sent over HTTP
					if title, _, _ := strings.Cut(r.System, "\n"); strings.HasSuffix(title, string(role)) {
						r.Role = role
					}
				}
				if refusing.Load() {
					return nil, llm.Fail(llm.Refusal, "")
				}
				return handstest.Play(result, hands.Lookup{Tool: "item", What: "1"}, hands.Lookup{Tool: "entry", What: "payments"})(r)
			})
			mock := llmtest.OpenAI
			if provider == llm.Anthropic {
				mock = llmtest.Anthropic
			}
			for name, value := range map[string]string{
				"MINDFUL_HARNESS_STATE": filepath.Join(t.TempDir(), "mind.db"), "MINDFUL_HARNESS_PROVIDER": provider,
				"MINDFUL_HARNESS_BASE_URL": mock(t, model).URL, "ANTHROPIC_API_KEY": "invented", "OPENAI_API_KEY": "invented",
			} {
				t.Setenv(name, value)
			}
			run := func(status int, args []string, wanted ...string) string {
				t.Helper()
				var out strings.Builder
				if got := Main(t.Context(), args, strings.NewReader(""), &out, &out); got != status {
					t.Fatalf("%v exits %d: %s", args, got, out.String())
				}
				for _, want := range wanted {
					if !strings.Contains(out.String(), want) {
						t.Errorf("%v lacks %q: %s", args, want, out.String())
					}
				}
				return out.String()
			}
			run(0, strings.Fields("decide payments Paybridge --over Coinlane --over in-house --if-number fee>2.5% --next sign --confidence 0.95"))
			run(0, []string{"ingest", "--source", "call", "--content", "The fee rises to 2.9%."})
			challenge := strings.Fields("challenge payments --model invented-1")
			refusing.Store(true)
			run(1, challenge, "refused to answer", "No model was used")
			run(1, strings.Fields("investigate fee? --model invented-1"), "refused to answer", "only a search")
			refusing.Store(false)
			trail := run(0, challenge, "The advocate objected", "The framework questioner objected", "The worker conceded",
				"A change is as good as a rest", "accept payments", "counts as examined", "6 calls")
			if strings.ContainsFunc(trail, func(r rune) bool { return r != '\n' && display.Unsafe(r) }) {
				t.Errorf("a control character got through: %q", trail)
			}
			id := regexp.MustCompile(`h-\w+`).FindString(trail)
			run(0, []string{"hands", id}, trail)
			run(0, []string{"hands"}, id, "waiting")
			run(0, []string{"why", "payments"}, "hands "+id, "Examined by a model")
			run(0, strings.Fields("investigate fee? --model invented-1"), "stays open until you answer")
		})
	}
}
