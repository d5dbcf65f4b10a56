//go:build slow && unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/surface/cli"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

// With asProgram set, the test binary is the program itself.
const (
	asProgram = "TEST_AS_PROGRAM"
	sizeLimit = "TEST_FILE_SIZE_LIMIT"
	asMeter   = "TEST_AS_METER" // it runs its arguments, and writes their peak memory to this file
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		syscall.Umask(0) // so that every mode is the program's own choice
		os.Exit(meaningtest.WithoutModels{M: m}.Run())
	}
	if report := os.Getenv(asMeter); report != "" {
		os.Exit(meter(report, os.Args[1:]))
	}
	var limit syscall.Rlimit
	if _, err := fmt.Sscan(os.Getenv(sizeLimit), &limit.Cur); err == nil {
		limit.Max = limit.Cur
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
			panic(err)
		}
	}
	if os.Getenv(namesLeadHome) != "" {
		resolveNamesToLoopback()
	}
	os.Exit(cli.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A user runs the program on one Mind.
type user struct {
	t          *testing.T
	dir, state string
	env        []string
}

func newUser(t *testing.T) user {
	t.Parallel()
	dir := t.TempDir()
	return user{t: t, dir: dir, state: filepath.Join(dir, "mind.db")}
}

// A process is one run of the program.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (u user) command(args ...string) *process {
	self, err := os.Executable()
	must(u.t, err)
	p := &process{t: u.t, Cmd: exec.CommandContext(u.t.Context(), self, append([]string{"--state", u.state, "--json"}, args...)...)}
	p.Env = append([]string{asProgram + "=1", "HOME=" + u.dir, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), "GORACE=" + os.Getenv("GORACE")}, u.env...)
	p.Dir, p.Stdout, p.Stderr = u.dir, &p.stdout, &p.stderr
	return p
}

func (u user) start(args ...string) *process {
	p := u.command(args...)
	must(u.t, p.Start())
	return p
}

// exits waits for the process and checks its status.
func (p *process) exits(want int) *process {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != want {
		p.t.Fatalf("%q: %v, want status %d\n%s", p.Args[1:], err, want, &p.stderr)
	}
	return p
}

// says checks that stderr is one line, with a remedy and each of the phrases.
func (p *process) says(phrases ...string) {
	p.t.Helper()
	line := p.stderr.String()
	lacks := func(phrase string) bool { return !strings.Contains(line, phrase) }
	if strings.Count(line, "\n") != 1 || lacks("; ") || slices.ContainsFunc(phrases, lacks) {
		p.t.Errorf("%q said %q, want one line with a remedy and %q", p.Args[1:], line, phrases)
	}
}

func (u user) run(args ...string) *process {
	u.t.Helper()
	return u.start(args...).exits(0)
}

func believe(key string) []string {
	return []string{"believe", key, "the quarry stays open", "--alt", "it is sold", "--alt", "it closes"}
}

// count returns one of the counts of `status`.
func (u user) count(what string) int {
	u.t.Helper()
	var status struct{ Counts map[string]int }
	must(u.t, json.Unmarshal(u.run("status").stdout.Bytes(), &status))
	return status.Counts[what]
}

func (u user) has(want int, what string) {
	u.t.Helper()
	if got := u.count(what); got != want {
		u.t.Errorf("the Mind has %d %s, want %d", got, what, want)
	}
}

// holdsOnce checks that the Mind's items are exactly these messages.
func (u user) holdsOnce(messages []corpus.Message) {
	u.t.Helper()
	var listed struct {
		Items []struct {
			ID string `json:"external_id"`
		}
	}
	must(u.t, json.Unmarshal(u.run("items", "--limit", "100000").stdout.Bytes(), &listed))
	times := map[string]int{}
	for _, it := range listed.Items {
		times[strings.Trim(it.ID, "<>")]++
	}
	for _, m := range messages {
		if times[m.ID] != 1 {
			u.t.Fatalf("%s is stored %d times", m.ID, times[m.ID])
		}
	}
	if len(listed.Items) != len(messages) {
		u.t.Errorf("%d items are listed, want %d", len(listed.Items), len(messages))
	}
	u.has(len(messages), "items")
}

func (u user) write(name string, parts ...[]byte) string {
	path := filepath.Join(u.dir, name)
	must(u.t, os.WriteFile(path, bytes.Join(parts, nil), 0o644))
	return path
}

func mail(n int) (messages []corpus.Message) {
	for m := range corpus.Messages(1) {
		if messages = append(messages, m); len(messages) == n {
			break
		}
	}
	return messages
}

func mbox(messages ...corpus.Message) (data []byte) {
	for _, m := range messages {
		data = append(data, corpus.Mbox(m)...)
	}
	return data
}
