package llm_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

func TestFromEnvironment(t *testing.T) {
	for name, value := range map[string]string{
		"MINDFUL_HARNESS_TIMEOUT": " 1.5 ", "MINDFUL_HARNESS_MAX_OUTPUT_BYTES": "", "MINDFUL_HARNESS_DEBUG": "0",
		"ANTHROPIC_API_KEY": "one", "OPENAI_API_KEY": "other\n", "CLAUDE_BINARY": "wrapper",
	} {
		t.Setenv(name, value)
	}
	want := llm.Config{Provider: llm.OpenAI, Key: "other", Binary: "wrapper", Timeout: 1500 * time.Millisecond, MaxOutputBytes: 10 << 20}
	if got, err := llm.FromEnvironment(llm.Config{Provider: llm.OpenAI}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"2m", "0", "-1", "NaN", "1e30"} {
		t.Setenv("MINDFUL_HARNESS_TIMEOUT", bad)
		if _, err := llm.FromEnvironment(llm.Config{}); err == nil || !strings.Contains(err.Error(), "plain seconds") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestNewSaysWhatIsLacking(t *testing.T) {
	for _, c := range []llm.Config{
		{Model: "m", Binary: filepath.Join(t.TempDir(), "absent")},
		{Model: "m", Provider: llm.Anthropic},
		{Model: "m", Provider: llm.OpenAI},
	} {
		if _, err := llm.New(c); !errors.Is(err, llm.ErrUnavailable) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	for _, c := range []llm.Config{
		{Model: "m", Provider: "other"},
		{Model: "--help"},
		{Model: "m", Provider: llm.OpenAI, BaseURL: "localhost:11434"},
		{Model: "m", Provider: llm.OpenAI, BaseURL: "http://me:hunter@localhost"},
		{Model: "m", Provider: llm.Anthropic, BaseURL: "http://models.invalid", Key: "hunter"},
	} {
		if _, err := llm.New(c); fault.CodeOf(err) != fault.CodeInvalid || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
