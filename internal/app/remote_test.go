package app_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func TestAServersAddressIsNeverAPath(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, state := range []string{"https://minds.example/mind.db", "HTTP://localhost:1", " https:/minds.example"} {
		t.Setenv("MINDFUL_HARNESS_STATE", state)
		for _, given := range []string{state, ""} {
			if _, err := app.Open(t.Context(), app.Options{State: given}); err == nil || !strings.Contains(err.Error(), "a server's address") {
				t.Errorf("%q: %v", state, err)
			}
		}
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it made %v", files)
	}
}
