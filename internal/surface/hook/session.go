package hook

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const (
	mostMarks    = 1000
	mostSessions = 100
	sessionLife  = 7 * 24 * time.Hour
	lockTime     = 50 * time.Millisecond
)

// How a session has heard of a doubt.
const (
	listed = "listed" // among the rest at its start, which leaves room for one reminder
	told   = "told"
)

// A session is what one conversation has been told. It has hashes, and no text.
type session struct {
	Mode  rhythm.Mode `json:"mode"`
	Marks []string    `json:"marks"`
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func mark(how, id string) string { return hash(how + " " + id) }

func (s *session) heard(id string, ways ...string) bool {
	return len(s.Marks) > 0 && slices.ContainsFunc(ways, func(how string) bool { return slices.Contains(s.Marks, mark(how, id)) })
}

func (s *session) hasAny(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return s.heard(id, listed, told) })
}

// unheard returns the assumptions with a doubt that was not heard of in one of the ways.
func (s *session) unheard(all []app.Assumption, ways ...string) []app.Assumption {
	return slices.DeleteFunc(slices.Clone(all), func(a app.Assumption) bool {
		return !slices.ContainsFunc(a.Doubt.IDs, func(id string) bool { return !s.heard(id, ways...) })
	})
}

func (s *session) note(how string, doubted []app.Assumption) {
	for _, a := range doubted {
		for _, id := range a.Doubt.IDs {
			if !s.heard(id, how) {
				s.Marks = append(s.Marks, mark(how, id))
			}
		}
	}
	s.Marks = s.Marks[max(0, len(s.Marks)-mostMarks):]
}

func (s *session) forget(ids []string) {
	for _, id := range ids {
		gone := []string{mark(listed, id), mark(told, id)}
		s.Marks = slices.DeleteFunc(s.Marks, func(m string) bool { return slices.Contains(gone, m) })
	}
}

func sessionPath(id string) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".vibe-harness", "told", hash(id)+".json"), err
}

// recall reads a session. One that is missing or damaged has been told nothing.
func recall(id string) *session {
	s := &session{Mode: rhythm.Off}
	if path, err := sessionPath(id); err == nil {
		if data, err := os.ReadFile(path); err == nil {
			_ = json.Unmarshal(data, s)
		}
	}
	return s
}

// remember changes a session under a lock. It is not synced to disk, since
// losing it only means saying something twice.
func remember(id string, change func(*session)) error {
	path, err := sessionPath(id)
	if err != nil {
		return err
	}
	folder := filepath.Dir(path)
	if err := private.Folder(folder); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTime)
	defer cancel()
	lock := flock.New(folder+".lock", flock.SetPermissions(private.FileMode))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	if info, err := private.Inspect(path); err != nil {
		return err
	} else if info == nil {
		sweep(folder)
	}
	s := recall(id)
	change(s)
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, private.FileMode)
}

func forgetSession(id string) error {
	path, err := sessionPath(id)
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// sweep makes room for a new session, as not every one says that it has ended.
func sweep(folder string) {
	entries, _ := os.ReadDir(folder) // what is missed now goes next time
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if i >= mostSessions-1 || time.Since(file.ModTime()) > sessionLife {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}

// firstTime reports, once ever, that something has not been said yet.
func firstTime(what string) bool {
	path, err := sessionPath("")
	if err != nil || private.Folder(filepath.Dir(path)) != nil {
		return false
	}
	file, err := os.OpenFile(filepath.Dir(path)+"-"+what, os.O_CREATE|os.O_EXCL, private.FileMode)
	return err == nil && file.Close() == nil
}
