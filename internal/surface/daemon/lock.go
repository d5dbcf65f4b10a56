package daemon

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// A daemonLock is the right to be a Mind's one daemon. The system frees it however the process ends.
type daemonLock struct {
	lock *flock.Flock
	note string // a file of its own, since Windows lets nobody read a locked one
}

// lockFor returns nil on PostgreSQL, which any number may serve.
func lockFor(a *app.App) (*daemonLock, error) {
	if a.Postgres() {
		return nil, nil
	}
	return takeDaemonLock(a.Path())
}

func takeDaemonLock(state string) (*daemonLock, error) {
	s := &daemonLock{flock.New(state+".serve.lock", flock.SetPermissions(private.FileMode)), state + ".serve"}
	if _, err := private.Inspect(s.lock.Path()); err != nil {
		return nil, err
	}
	taken, err := s.lock.TryLock()
	if err != nil {
		return nil, private.Explain(err)
	}
	if !taken {
		return nil, s.refusal()
	}
	_ = os.Remove(s.note) // one is there only if the last daemon was killed
	return s, nil
}

// An announcement is the note that a daemon leaves, which only its user can read.
type announcement struct {
	Started
	Links gate.LinkKey `json:"link_key"`
}

func (h announcement) started(login bool) Started {
	if login {
		h.LoginURL = h.Links.Link(h.URL)
	}
	return h.Started
}

type alreadyServed struct {
	error
	by announcement
}

func (s *daemonLock) refusal() error {
	var first announcement
	if data, err := os.ReadFile(s.note); err != nil || json.Unmarshal(data, &first) != nil {
		return fault.Failed("this Mind is already served by a process that is starting", "use that one, or stop it first")
	}
	cause := fmt.Sprintf("this Mind is already served at %s by process %d", first.URL, first.PID)
	return &alreadyServed{fault.Failed(cause, "use that one, which `serve --open` shows, or stop it first"), first}
}

func (s *daemonLock) announce(h announcement) error {
	if s == nil {
		return nil
	}
	return private.Write(s.note, func(w io.Writer) error { return json.NewEncoder(w).Encode(h) })
}

func (s *daemonLock) leave() {
	if s == nil {
		return
	}
	_ = os.Remove(s.note) // the next daemon clears one that is left
	_ = s.lock.Close()
}
