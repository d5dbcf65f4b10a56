//go:build slow && unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
)

// A served is a running daemon.
type served struct {
	*process
	daemon.Started
	log servedLog
}

// A servedLog signals each read that a JSON log reports.
type servedLog struct{ read chan struct{} }

func (l servedLog) Write(lines []byte) (int, error) {
	if strings.Contains(string(lines), `"msg":"read"`) {
		l.read <- struct{}{}
	}
	return len(lines), nil
}

func (u user) served(args ...string) served { return u.servedTo(io.Discard, args...) }

func (u user) servedTo(log io.Writer, args ...string) served {
	s := served{process: u.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	s.log.read = make(chan struct{}, 100)
	s.Stdout, s.Stderr = nil, io.MultiWriter(&s.stderr, s.log, log)
	out, err := s.StdoutPipe()
	must(u.t, err)
	must(u.t, s.Start())
	must(u.t, json.NewDecoder(out).Decode(&s.Started))
	return s
}

func (s served) answers(path, token string, status int, phrases ...string) {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodGet, s.URL+path, nil)
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	for _, phrase := range append(phrases, "") {
		if response.StatusCode != status || !strings.Contains(string(body), phrase) {
			s.t.Fatalf("%s: got %d, want %d with %q\n%s", path, response.StatusCode, status, phrase, body)
		}
	}
}

func (s served) stopsAt(signal os.Signal) {
	must(s.t, s.Process.Signal(signal))
	s.exits(0)
}

func TestOneDaemonServesAMindBehindItsToken(t *testing.T) {
	u := newUser(t)
	first := u.served()
	token, err := os.ReadFile(first.TokenFrom)
	must(t, err)
	if info, err := os.Stat(first.TokenFrom); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v, %v", info, err)
	}
	first.answers("/healthz", "", 200, "ok")
	first.answers("/metrics", "", 401)
	first.answers("/nowhere", "", 401)
	u.start("serve", "--listen", "127.0.0.1:0").exits(1).says(first.URL, fmt.Sprint(first.Process.Pid))
	must(t, first.Process.Kill())
	first.exits(-1)

	second := u.served()
	second.answers("/metrics", strings.TrimSpace(string(token)), 200, "\nmindful_items 0\n")
	second.stopsAt(syscall.SIGINT)
}

func TestTheDaemonReadsANewSourceAndResumesWithoutRepeats(t *testing.T) {
	const token = "a-token-of-some-length"
	u, _ := withJobs(t, 0, readQuarryNews)
	u = u.with("MINDFUL_HARNESS_TOKEN="+token, "MINDFUL_HARNESS_NOW=")
	u.configure("model.daily_calls", 0) // so that a job stays in the queue
	u.run(append(believe("quarry"), "--revise-if", "the quarry closes")...)
	notes := filepath.Join(u.dir, "notes")
	must(t, os.Mkdir(notes, 0o700))
	for run := 1; run <= 2; run++ {
		s := u.served("--log-format", "json", fmt.Sprint("--with-llm=", run == 2))
		draft := u.write("draft", fmt.Appendf(nil, "The quarry closes after %d more loads.", run))
		must(t, os.Rename(draft, filepath.Join(notes, fmt.Sprint(run, ".txt"))))
		if run == 1 {
			u.run("source", "add", "folder", notes, "--name", "notes")
		}
		signalled(t, s.log.read)
		s.answers("/metrics", token, 200, fmt.Sprintf("\nmindful_items %d\n", run), fmt.Sprintf("\nmindful_jobs_waiting %d\n", run-1),
			`mindful_source_up{source="notes",kind="folder"} 1`)
		s.stopsAt(syscall.SIGTERM)
		for line := range strings.Lines(s.stderr.String()) {
			if !json.Valid([]byte(line)) || strings.Contains(line, token) || strings.Contains(line, "quarry") {
				t.Errorf("logged %s", line)
			}
		}
	}
}

func TestTheDaemonWorksTheJobsThatTheUserQueued(t *testing.T) {
	called := make(chan struct{}, 100)
	u, _ := withJobs(t, 1, func(r llm.Request) (any, error) {
		called <- struct{}{}
		return readQuarryNews(r)
	})
	s := u.served()
	signalled(t, called)
	s.stopsAt(syscall.SIGTERM)
}

func signalled(t *testing.T, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(time.Minute):
		t.Fatal("nothing came for a minute")
	}
}
