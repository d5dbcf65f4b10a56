// Package radicaletest runs a real Radicale CalDAV server on loopback, for tests.
package radicaletest

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// The one account, which is invented.
const (
	User     = "ana"
	Password = "plum-lantern-4471"
)

// A Server lasts as long as its test.
type Server struct {
	URL string // without a closing slash
	t   testing.TB
}

// Start runs a server with no calendars, or skips the test if Radicale is not installed.
func Start(t testing.TB) *Server {
	t.Helper()
	program, err := exec.LookPath("radicale")
	if err != nil {
		t.Skip("Radicale is not on PATH")
	}
	s, dir := &Server{t: t}, t.TempDir()
	users := filepath.Join(dir, "users")
	s.must(os.WriteFile(users, []byte(User+":"+Password+"\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "--config", "", "--server-hosts", "127.0.0.1:0", "--logging-level", "info",
		"--storage-filesystem-folder", filepath.Join(dir, "collections"), "--rights-type", "owner_only", "--auth-delay", "0",
		"--auth-type", "htpasswd", "--auth-htpasswd-filename", users, "--auth-htpasswd-encryption", "plain")
	log, err := cmd.StderrPipe()
	s.must(err)
	s.must(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	listening, said := regexp.MustCompile(`Listening on .*:(\d+)`), ""
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() + "\n" {
		if port := listening.FindStringSubmatch(lines.Text()); port != nil {
			s.URL = "http://127.0.0.1:" + port[1]
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return s
		}
	}
	t.Fatalf("Radicale did not start:\n%s", said)
	return nil
}

// MakeCalendar adds a calendar to the account, and returns its address.
func (s *Server) MakeCalendar(name string) string {
	s.t.Helper()
	s.ask("MKCALENDAR", name+"/", "")
	return s.URL + "/" + User + "/" + name + "/"
}

// Put stores one series at a path such as "work/board.ics". Each event is the lines inside a VEVENT.
func (s *Server) Put(path string, events ...string) {
	s.t.Helper()
	text := "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//test//EN\n"
	for _, e := range events {
		text += "BEGIN:VEVENT\nDTSTAMP:20270101T000000Z\n" + e + "\nEND:VEVENT\n"
	}
	s.ask(http.MethodPut, path, strings.ReplaceAll(text+"END:VCALENDAR\n", "\n", "\r\n"))
}

// Delete removes a series or a calendar.
func (s *Server) Delete(path string) {
	s.t.Helper()
	s.ask(http.MethodDelete, path, "")
}

func (s *Server) ask(method, path, body string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+"/"+User+"/"+path, strings.NewReader(body))
	s.must(err)
	request.SetBasicAuth(User, Password)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		s.t.Fatalf("%s %s: %s", method, path, response.Status)
	}
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
