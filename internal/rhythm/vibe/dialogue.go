package vibe

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/dialogue"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const (
	dialogueFolder  = "conversations"
	dialogueVersion = 1
	largestDialogue = 64 << 10
	mostDialogues   = 20
	dialogueKept    = 24 * time.Hour
)

// storedDialogue is a conversation's file. Its events come one at a time, so it needs no lock.
type storedDialogue struct {
	Version int `json:"version"`
	dialogue.Conversation
}

// Asked notes the terms of a prompt made under the given intent, if conversation.enabled is on.
func (v *Vibe) Asked(conversation, prompt, intent string) error {
	return v.noteDialogue(conversation, func(c *dialogue.Conversation, now time.Time) { c.Prompt(prompt, intent, now) })
}

// Answered notes the terms of the agent's reply, if conversation.enabled is on.
func (v *Vibe) Answered(conversation, reply string) error {
	return v.noteDialogue(conversation, func(c *dialogue.Conversation, now time.Time) { c.Reply(reply, now) })
}

// EndConversation deletes what was noted of a conversation.
func (v *Vibe) EndConversation(conversation string) error {
	if err := os.Remove(v.dialoguePath(conversation)); !errors.Is(err, fs.ErrNotExist) {
		return private.Explain(err)
	}
	return nil
}

// eraseDialogue deletes all conversation data. Each salt is in its conversation's file.
func (v *Vibe) eraseDialogue() error { return private.Explain(os.RemoveAll(v.path(dialogueFolder))) }

// dialogueEnabled reads only the layers that can set it, which spares a hook the search for a project's file.
func (v *Vibe) dialogueEnabled() bool {
	c := configuration{values: rhythm.Settings{}, sources: map[string]string{}, files: map[string]string{}}
	c.read(v, fromUser, v.path(configFile))
	c.read(v, fromRuntime, v.path(runtimeFile))
	return c.values.On(rhythm.DialogueEnabled) && v.configuration().values.On(rhythm.DialogueEnabled) // a session may have it off
}

func (v *Vibe) dialoguePath(conversation string) string {
	sum := sha256.Sum256([]byte(conversation))
	return filepath.Join(v.path(dialogueFolder), hex.EncodeToString(sum[:12])+".json")
}

func (v *Vibe) noteDialogue(conversation string, note func(*dialogue.Conversation, time.Time)) error {
	if conversation == "" || !v.dialogueEnabled() {
		return nil
	}
	path, now := v.dialoguePath(conversation), v.Now()
	c, found := readDialogue(path)
	if !found {
		c.Salt = make([]byte, 16)
		_, _ = rand.Read(c.Salt) // never fails
	}
	if note(&c, now); len(c.Turns) == 0 {
		return nil
	}
	if !found {
		if err := private.Folder(filepath.Dir(path)); err != nil {
			return err
		}
		v.pruneDialogues(now)
	}
	if err := overwrite(path, storedDialogue{dialogueVersion, c}); err != nil {
		return err
	}
	return private.Explain(os.Chtimes(path, now, now)) // so that the latest is found without reading them all
}

// overwrite writes in place, and blanks what is left of the old content: renaming
// over a file, or emptying it, makes some file systems wait for the disk.
func overwrite(path string, s storedDialogue) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	info, err := private.Inspect(path)
	if err != nil {
		return err
	}
	flags := os.O_WRONLY | os.O_CREATE
	if info != nil && info.Size() > largestDialogue {
		flags |= os.O_TRUNC
	} else if info != nil {
		data = append(data, bytes.Repeat([]byte{' '}, max(0, int(info.Size())-len(data)))...)
	}
	file, err := os.OpenFile(path, flags, private.FileMode)
	if err != nil {
		return private.Explain(err)
	}
	_, err = file.Write(data)
	return private.Explain(errors.Join(err, file.Close()))
}

// readDialogue takes a damaged file for a missing one: a few turns are no loss.
func readDialogue(path string) (c dialogue.Conversation, found bool) {
	var s storedDialogue
	data, _ := readFile(path, largestDialogue)
	if json.Unmarshal(data, &s) != nil || s.Version != dialogueVersion || len(s.Salt) == 0 {
		return c, false
	}
	return s.Conversation, true
}

// dialogueFiles lists the conversations, latest first.
func (v *Vibe) dialogueFiles() (files []fs.FileInfo) {
	entries, _ := os.ReadDir(v.path(dialogueFolder)) // there may be no folder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

func (v *Vibe) pruneDialogues(now time.Time) {
	for i, file := range v.dialogueFiles() {
		if i >= mostDialogues-1 || now.Sub(file.ModTime()) > dialogueKept {
			_ = os.Remove(filepath.Join(v.path(dialogueFolder), file.Name())) // the next conversation tries again
		}
	}
}

// dialogueFacts describe the conversation that was last active. It is read when a fact first is.
func (v *Vibe) dialogueFacts() []rhythm.Fact {
	var latest *dialogue.Conversation
	fact := func(name string, read func(dialogue.Conversation, rhythm.State) (float64, bool)) rhythm.Fact {
		return rhythm.Fact{Name: name, Read: func(s rhythm.State, now time.Time) (float64, bool) {
			if latest == nil {
				latest = new(v.latestDialogue(now))
			}
			if len(latest.Turns) == 0 {
				return 0, false
			}
			return read(*latest, s)
		}}
	}
	return []rhythm.Fact{
		fact("turns_off_intent", func(c dialogue.Conversation, s rhythm.State) (float64, bool) { return c.TurnsAway(s.Intent) }),
		fact("approvals_in_a_row", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) { return c.Approvals(), true }),
		fact("echo_percent", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			percent, _, known := c.Echo()
			return percent, known
		}),
		fact("recent_openings", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			_, openings, known := c.Echo()
			return openings, known
		}),
		fact("repeat_percent", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			percent, _, known := c.Repetition()
			return percent, known
		}),
		fact("recent_advances", func(c dialogue.Conversation, _ rhythm.State) (float64, bool) {
			_, advances, known := c.Repetition()
			return advances, known
		}),
	}
}

// latestDialogue has no turns if the layer is off or the conversation is stale.
func (v *Vibe) latestDialogue(now time.Time) (c dialogue.Conversation) {
	files := v.dialogueFiles()
	if len(files) == 0 {
		return c
	}
	settings := v.configuration().values
	if settings.On(rhythm.DialogueEnabled) {
		c, _ = readDialogue(filepath.Join(v.path(dialogueFolder), files[0].Name()))
	}
	return c.Fresh(now, settings.Duration(rhythm.DialogueStaleMinutes))
}
