//go:build unix

package credential

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

func TestFetch(t *testing.T) {
	keyring.MockInit()
	t.Setenv("MAIL_PASSWORD", "open sesame")
	if err := Store("work", "open sesame"); err != nil {
		t.Fatal(err)
	}
	for _, r := range []Ref{{Keyring: "work"}, {Env: "MAIL_PASSWORD"}, {Command: `printf 'open sesame\r\nuser: ana\n' | cat`}, {Command: `printf %s "$MAIL_PASSWORD"`}} {
		if got, err := r.Fetch(t.Context()); got != "open sesame" || err != nil {
			t.Errorf("%+v gave %q, %v", r, got, err)
		}
	}
	if err := Delete("work"); err != nil || fault.CodeOf(Delete("work")) != fault.CodeNotFound {
		t.Errorf("the password was not deleted once: %v", err)
	}
}

func TestFailuresAreExplainedWithoutThePassword(t *testing.T) {
	keyring.MockInitWithError(errors.New("no bus"))
	for r, want := range map[Ref]string{
		{Keyring: "work"}:     "--password-env",
		{Env: "NO_SUCH_NAME"}: "NO_SUCH_NAME is not set",
		{Command: "echo sesame; echo sesame >&2; exit 3"}: "exit status 3",
		{Command: "echo; echo sesame"}:                    "printed nothing",
		{Command: "yes sesame | cat"}:                     "more than 64 KiB",
	} {
		got, err := r.Fetch(t.Context())
		if got != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%+v gave %q, %v; want %q", r, got, err, want)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := (Ref{Command: "sleep 600 | cat"}).Fetch(ctx); err == nil || !strings.Contains(err.Error(), "in time") {
		t.Errorf("a command that hangs gave %v", err)
	}
}
