package vibe

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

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
