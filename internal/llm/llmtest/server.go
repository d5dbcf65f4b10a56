package llmtest

import (
	"net/http/httptest"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/llm"
)

// OpenAI mocks the chat API on loopback. The server's URL is the base URL.
func OpenAI(t testing.TB, _ llm.Model) *httptest.Server { t.Fatal("not written yet"); return nil }

// Anthropic mocks the Messages API on loopback. The server's URL is the base URL.
func Anthropic(t testing.TB, _ llm.Model) *httptest.Server { t.Fatal("not written yet"); return nil }
