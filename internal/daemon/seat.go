package daemon

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/private"
)

// A seat is the right to be a Mind's one daemon. The system frees it however the process ends.
type seat struct {
	lock *flock.Flock
	note string // a file of its own, since Windows lets nobody read a locked one
}

func takeSeat(state string) (*seat, error) {
	s := &seat{flock.New(state+".serve.lock", flock.SetPermissions(private.FileMode)), state + ".serve"}
	if _, err := private.Inspect(s.lock.Path()); err != nil {
		return nil, err
	}
	taken, err := s.lock.TryLock()
	if err != nil {
		return nil, private.Explain(err)
	}
	if !taken {
		return nil, fault.Failed("this Mind is already served"+s.holder(), "use that one, or stop it first")
	}
	_ = os.Remove(s.note) // one is there only if the last daemon was killed
	return s, nil
}

func (s *seat) holder() string {
	var first Started
	if data, err := os.ReadFile(s.note); err != nil || json.Unmarshal(data, &first) != nil {
		return " by a process that is starting"
	}
	return fmt.Sprintf(" at %s by process %d", first.URL, first.PID)
}

func (s *seat) announce(url, tokenFrom string) (Started, error) {
	started := Started{URL: url, TokenFrom: tokenFrom, PID: os.Getpid()}
	return started, private.Write(s.note, func(w io.Writer) error { return json.NewEncoder(w).Encode(started) })
}

func (s *seat) leave() {
	_ = os.Remove(s.note) // the next daemon clears one that is left
	_ = s.lock.Close()
}
