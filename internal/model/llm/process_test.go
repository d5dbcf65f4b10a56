//go:build unix

package llm_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const printResult = `echo '{"result":"{\"why\":[],\"stance\":\"supports\"}"}'`

func wrapper(t *testing.T, script string) llm.Config {
	return llm.Config{Model: "m", Binary: write(t, filepath.Join(t.TempDir(), "claude"), "#!/bin/sh\n"+script+"\n")}
}

// family returns a wrapper that leaves a grandchild and then runs script. Both hold
// a named pipe, so started can wait until they run, and gone until neither does.
func family(t *testing.T, script string) (c llm.Config, started, gone func()) {
	pipe := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	opened, closed := make(chan struct{}), make(chan struct{})
	go func() {
		if f, err := os.Open(pipe); err == nil {
			defer f.Close()
			_, _ = f.Read(make([]byte, 1))
			close(opened)
			_, _ = io.Copy(io.Discard, f)
			close(closed)
		}
	}()
	await := func(event chan struct{}, failure string) func() {
		return func() {
			select {
			case <-event:
			case <-time.After(20 * time.Second):
				t.Fatal(failure)
			}
		}
	}
	return wrapper(t, "exec 3>'"+pipe+"'; trap '' TERM; sleep 60 & echo >&3\n"+script), await(opened, "no process started"), await(closed, "a process is left")
}

func TestNoProcessOutlivesItsCall(t *testing.T) {
	for script, want := range map[string]llm.Kind{"sleep 60": llm.Timeout, "yes": llm.Flood, "yes >&2": llm.Flood, "exit 3": llm.Rejected, printResult: ""} {
		c, _, gone := family(t, script)
		if want == llm.Timeout {
			c.Timeout = 2 * time.Second
		}
		// More than a pipe holds, and never read.
		if _, _, err := ask(t, c, llm.Request{Prompt: strings.Repeat("x", 1<<20)}); llm.KindOf(err) != want || want == "" && err != nil {
			t.Errorf("%s: got %v", script, err)
		}
		gone()
	}
}

func TestNoProcessOutlivesOurDeath(t *testing.T) {
	if binary := os.Getenv("TEST_WRAPPER"); binary != "" {
		_, _, err := ask(t, llm.Config{Model: "m", Binary: binary}, question)
		t.Fatalf("want to be killed, got %v", err)
	}
	c, started, gone := family(t, "sleep 60")
	caller := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = append(os.Environ(), "TEST_WRAPPER="+c.Binary, "TMPDIR="+t.TempDir())
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	started()
	_ = caller.Process.Kill()
	_ = caller.Wait()
	gone()
}

func TestWhatAWrapperMayPrint(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("CLAUDE_CODE_MAX_RETRIES", "50")
	const guarded = `[ "$MINDFUL_HARNESS_CHILD$CLAUDE_CODE_DISABLE_ATTACHMENTS$CLAUDE_CODE_MAX_RETRIES$OPENAI_API_KEY$(ls -A)" = 112 ] && `
	for script, want := range map[string]llm.Kind{
		guarded + printResult: "",
		`printf %s '{"result":"` + "```json" + `\n{\"why\":[],\"stance\":\"supports\"}\n` + "```" + `"}'`: "",
		`echo '[{"type":"system"},{"type":"result","structured_output":{"why":[],"stance":"supports"}}]'`: "",
		`echo Hello`: llm.NotJSON,
		`echo "error: unknown option '--safe-mode'" >&2; exit 1`: llm.Unavailable,
	} {
		if got, _, err := ask(t, wrapper(t, script), question); llm.KindOf(err) != want || want == "" && got.Stance != "supports" {
			t.Errorf("%s: got %+v, %v", script, got, err)
		}
	}
}

func TestAChildStartsNoChild(t *testing.T) {
	t.Setenv("MINDFUL_HARNESS_CHILD", "1")
	if _, err := llm.New(wrapper(t, printResult)); !errors.Is(err, llm.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
