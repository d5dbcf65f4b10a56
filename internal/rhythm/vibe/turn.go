package vibe

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const (
	stateVersion = 1
	hookWait     = 3 * time.Millisecond
	usualWait    = 10 * time.Second
)

var errBusy = &fault.Error{Code: fault.CodeFailed, Cause: "another process is holding the rhythm's lock", Remedy: "try again in a moment"}

// stored is the state file.
type stored struct {
	Version int `json:"version"`
	rhythm.State
	Notice string `json:"notice,omitempty"` // kept until someone has been told
}

// A turn is one operation's view of the state, the settings and the clock.
type turn struct {
	stored
	vibe    *Vibe
	config  configuration
	now     time.Time
	damaged bool
}

func (v *Vibe) load(config configuration) (*turn, error) {
	t := &turn{vibe: v, config: config, now: v.Now()}
	data, err := readFile(v.path(stateFile), largestState)
	if err != nil && fault.CodeOf(err) != fault.CodeTooLarge {
		return nil, err
	}
	parsed := json.Unmarshal(data, &t.stored) == nil
	if t.Version > stateVersion {
		return nil, fault.Failed(v.path(stateFile)+" was written by a newer Mindful Harness", "upgrade this one")
	}
	if parsed && t.plausible() {
		return t, nil
	}
	t.stored = stored{Version: stateVersion, State: rhythm.State{Mode: rhythm.Off}}
	if t.damaged = data != nil || err != nil; t.damaged {
		t.Notice = v.path(stateFile) + " was damaged, so the mode and the session start afresh; history and settings are intact"
	}
	return t, nil
}

func (s stored) plausible() bool {
	_, err := hex.DecodeString(s.Session.ID) // it goes into a file name
	return err == nil && slices.Contains(rhythm.Modes, s.Mode) && (s.Pending == "" || slices.Contains(rhythm.Modes, s.Pending))
}

// update runs do while it holds the lock, and then stores the state.
func update[T any](v *Vibe, do func(*turn) (T, error)) (result T, err error) {
	config := v.configuration()
	lock, err := v.lock()
	if err != nil {
		return result, err
	}
	defer lock.Close()
	missed := v.missedPrompts()
	t, err := v.load(config) // reads the clock under the lock, so that turns are in order
	if err != nil {
		return result, err
	}
	if t.damaged {
		if err := os.Rename(v.path(stateFile), v.path(stateFile+".damaged")); err != nil {
			return result, private.Explain(err)
		}
	}
	if err := t.catchUp(missed); err != nil {
		return result, err
	}
	if result, err = do(t); err != nil {
		return result, err
	}
	if err = replace(v.path(stateFile), t.stored); err == nil {
		v.clearPrompts(missed)
	}
	return result, err
}

// act is update for an operation that counts as activity.
func act[T any](v *Vibe, do func(*turn) (T, error)) (T, error) {
	return update(v, func(t *turn) (result T, err error) {
		if err := t.touch(t.now); err != nil {
			return result, err
		}
		return do(t)
	})
}

// lookBack is act for an operation about past work, which starts no session.
func lookBack[T any](v *Vibe, do func(*turn) (T, error)) (T, error) {
	return update(v, func(t *turn) (result T, err error) {
		if t.running() {
			t.Touch(t.now, t.config.values)
		} else if err := t.end(); err != nil {
			return result, err
		}
		return do(t)
	})
}

func (v *Vibe) lock() (*flock.Flock, error) {
	if err := private.Folder(v.options.Dir); err != nil {
		return nil, err
	}
	wait := usualWait
	if v.options.NoWait {
		wait = hookWait
	}
	lock := flock.New(v.path(lockFile), flock.SetPermissions(private.FileMode))
	if held, err := lock.TryLock(); held || err != nil {
		return lock, private.Explain(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	_, err := lock.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errBusy
	}
	return lock, private.Explain(err)
}

func (t *turn) running() bool { return t.Session.Running(t.now, t.config.values) }

// touch records activity, in a new session if the last one is over.
func (t *turn) touch(at time.Time) error {
	if !t.Session.Running(at, t.config.values) {
		if err := t.end(); err != nil {
			return err
		}
		_ = os.Remove(t.vibe.path(traceFile)) // if it stays, its lines name their session
		t.EndMode()
		t.Begin(newID(), at)
	}
	t.Touch(at, t.config.values)
	return nil
}

// end closes an open session and keeps its record.
func (t *turn) end() error {
	if !t.Session.Open() {
		return nil
	}
	t.Session.Ended, t.BreakNote = true, ""
	if t.config.values.On(rhythm.AutoExport) {
		if _, err := t.export(); err != nil {
			t.Notice = fmt.Sprint("the last session was not exported: ", err)
		}
	}
	if err := appendLine(t.vibe.path(recordsFile), t.Session); err != nil {
		return err
	}
	if err := os.Remove(t.vibe.path(sessionSettingsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return private.Explain(err)
	}
	return t.learn()
}

func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Prompted records a person's prompt as activity. If the lock is held, it
// leaves the prompt's time for the next operation to count.
func (v *Vibe) Prompted() (Status, error) {
	status, err := act(v, func(t *turn) (Status, error) {
		status := t.status()
		if t.Session.Interactions == 1 {
			status.BreakNote = t.BreakNote
		}
		return status, nil
	})
	if !errors.Is(err, errBusy) {
		return status, err
	}
	if err := private.Folder(v.path(missedFolder)); err != nil {
		return Status{}, err
	}
	name := fmt.Sprintf("%d-%s", v.Now().UnixMilli(), newID())
	if err := os.WriteFile(filepath.Join(v.path(missedFolder), name), nil, private.FileMode); err != nil {
		return Status{}, private.Explain(err)
	}
	return v.Peek()
}

// missedPrompts lists, oldest first, the empty files that are named for the times of uncounted prompts.
func (v *Vibe) missedPrompts() []os.DirEntry {
	missed, _ := os.ReadDir(v.path(missedFolder)) // usually there is no folder
	return missed
}

func (t *turn) catchUp(missed []os.DirEntry) error {
	for _, file := range missed {
		var millis int64
		if _, err := fmt.Sscanf(file.Name(), "%d-", &millis); err != nil {
			continue
		}
		at := time.UnixMilli(millis).In(t.now.Location())
		if at.Before(t.Session.Last) {
			at = t.Session.Last
		}
		if err := t.touch(at); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vibe) clearPrompts(missed []os.DirEntry) {
	for _, file := range missed {
		_ = os.Remove(filepath.Join(v.path(missedFolder), file.Name())) // at worst it is counted again
	}
}

// A Nudge is a suggestion to the person.
type Nudge = rhythm.Nudge

// A Check is the working state, with the nudge that is due, if any.
type Check struct {
	Status
	Nudge    *Nudge   `json:"nudge"`
	Guidance []string `json:"guidance"`
	Why      Why      `json:"-"`
}

// Why explains a check.
type Why struct {
	Trace     []rhythm.Evaluation `json:"trace"`
	LastNudge rhythm.Given        `json:"last_nudge,omitzero"` // before this check
}

// Explained is a check that shows its reasons as JSON too.
type Explained struct {
	Check
	Why
}

// Explained returns the check with its reasons.
func (c Check) Explained() Explained { return Explained{c, c.Why} }

// Check counts as activity, and evaluates the rules. A nudge that it returns starts the cooldown.
func (v *Vibe) Check() (Check, error) {
	return act(v, func(t *turn) (Check, error) {
		last := t.LastNudge
		nudge, trace, err := t.govern()
		return Check{t.tell(), nudge, t.Mode.Profile().Guidance, Why{trace, last}}, err
	})
}

// PushedNudge returns a due nudge, only if nudges.push is on. It is not activity.
func (v *Vibe) PushedNudge() (*Nudge, error) {
	if !v.configuration().values.On(rhythm.Push) {
		return nil, nil
	}
	return update(v, func(t *turn) (*Nudge, error) {
		if !t.running() {
			return nil, nil
		}
		nudge, _, err := t.govern()
		return nudge, err
	})
}

// A traceLine is one evaluation of the rules. Traces have their own file so that the state stays small.
type traceLine struct {
	SessionID   string              `json:"session_id,omitempty"`
	Timestamp   string              `json:"timestamp"`
	Evaluations []rhythm.Evaluation `json:"evaluations"`
}

func (t *turn) govern() (*Nudge, []rhythm.Evaluation, error) {
	if err := t.keepPast(); err != nil {
		return nil, nil, err
	}
	nudge, trace := t.Govern(t.config.rules, t.vibe.facts(), t.now, t.config.values)
	return nudge, trace, appendLine(t.vibe.path(traceFile), traceLine{t.Session.ID, stamp(t.now), trace})
}
