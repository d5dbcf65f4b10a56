package cli

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/model/suggest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func TestSuggestionsAreCheckedAndLeftForThePerson(t *testing.T) {
	server := llmtest.OpenAI(t, llmtest.Func(func(llm.Request) (any, error) {
		return suggest.Suggestion{
			Framework: "a renewal", Alternatives: []string{"fewer seats", "LARKSPUR RENEWS", "they will definitely leave", "it's late"},
			IfMentions: []string{"RFP", "?!"}, IfNumber: []string{"seats < 40", "seats fall"},
		}, nil
	}))
	t.Setenv("MINDFUL_HARNESS_STATE", filepath.Join(t.TempDir(), "mind.db"))
	t.Setenv("MINDFUL_HARNESS_PROVIDER", "openai")
	t.Setenv("MINDFUL_HARNESS_BASE_URL", server.URL)
	type reply struct {
		Stored  bool
		Command string
	}

	got := runJSON[reply](t, "believe", "renewal", "Larkspur renews", "--suggest", "--model", "m")
	want := `mindful-harness believe --alt='fewer seats' --alt='it'\''s late' --if-mentions=RFP --if-number='seats < 40' renewal 'Larkspur renews'`
	if got.Stored || got.Command != want {
		t.Errorf("got %+v", got)
	}
	got = runJSON[reply](t, "believe", "renewal", "Larkspur renews", "--alt", "a", "--alt", "b", "--suggest", "--model", "m")
	if why := runJSON[app.Why](t, "why", "renewal"); !got.Stored || !slices.Equal(why.Alternatives, []string{"a", "b"}) || why.Tripwires != nil {
		t.Errorf("held %+v", why.Entry)
	}
}
