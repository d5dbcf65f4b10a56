package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/dialogue"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

// reply has more distinct words than a hook reads.
func reply(turn int) string {
	var words strings.Builder
	for i := range 200 {
		fmt.Fprintf(&words, "the part%dof%d ", i, turn)
	}
	return words.String()
}

// converse turns conversation signals on, if asked to, and fills the session's window.
func (b *bench) converse(session string) error {
	if !b.conversation {
		return nil
	}
	v, err := vibe.Open(vibe.Options{Dir: filepath.Join(b.Dir, ".vibe-harness")})
	if err != nil {
		return err
	}
	if _, err := v.Configure(rhythm.DialogueEnabled, "true"); err != nil {
		return err
	}
	for turn := range dialogue.Window {
		if err := v.Asked(session, reply(2*turn+1), ""); err != nil {
			return err
		}
		if err := v.Answered(session, reply(2*turn+2)); err != nil {
			return err
		}
	}
	return nil
}
