//go:build slow

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOutputToAFullDisk(t *testing.T) {
	u := withSomeMail(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	for _, command := range []string{"export", "items", "brief", "show"} {
		p := u.command(command)
		p.Stdout = full
		must(t, p.Start())
		p.exits(1).says("no space left")
	}
}

func (s served) hasRoomFor(bytes uint64) {
	must(s.t, unix.Prlimit(s.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
}

// A logWatch signals each line that has a phrase.
type logWatch struct {
	phrase string
	seen   chan struct{}
}

func (w logWatch) Write(lines []byte) (int, error) {
	if strings.Contains(string(lines), w.phrase) && len(w.seen) < cap(w.seen) {
		w.seen <- struct{}{}
	}
	return len(lines), nil
}

func TestServeRecoversFromAFullDisk(t *testing.T) {
	u := withToken(newUser(t))
	notes := filepath.Join(u.dir, "notes")
	must(t, os.Mkdir(notes, 0o700))
	u.run("source", "add", "folder", notes)
	complaints := logWatch{"is full", make(chan struct{}, 1)}
	s := u.servedTo(complaints, "--log-format", "json")
	post := func(status int, text string) string {
		return newVisitor(t).gets(status, s.URL+"/api/v1/items", `{"text":"`+text+`"}`, "Authorization", "Bearer "+httpToken, "Content-Type", "application/json")
	}
	post(http.StatusOK, "Acknowledged before.")

	s.hasRoomFor(0)
	if answer := post(http.StatusInternalServerError, "Refused meanwhile."); !strings.Contains(answer, "free some space") {
		t.Errorf("it answered %s", answer)
	}
	must(t, os.Rename(u.write("draft", []byte("Saved meanwhile.")), filepath.Join(notes, "note.txt")))
	signalled(t, complaints.seen)
	s.answers("/api/v1/items", httpToken, http.StatusOK, "Acknowledged before.")

	s.hasRoomFor(unix.RLIM_INFINITY)
	post(http.StatusOK, "Acknowledged after.")
	u.await("the note", func() bool { return u.count("items") >= 3 })
	s.stopsAt(syscall.SIGTERM)
	u.has(3, "items")
	u.run("items").shows("Acknowledged before.", "Saved meanwhile.", "Acknowledged after.")
	u.run("doctor")
}
