package vibe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// What the folder holds.
const (
	configFile          = "config.json"
	runtimeFile         = "runtime.json"
	sessionSettingsFile = "session-settings.json"
	stateFile           = "state.json"
	lockFile            = "state.lock"
	historyFile         = "mode-history.jsonl"
	traceFile           = "trace.jsonl"
	recordsFile         = "working-sessions.jsonl"
	exportsFolder       = "sessions"
	missedFolder        = "missed"
)

const (
	largestConfig = 256 << 10
	largestState  = 16 << 20
	largestLog    = 256 << 20
)

// stamp writes a time with a numeric zone, which every Python can read.
func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05-07:00") }

// readFile returns nil for a file that is not there. It opens no pipe or device, which could block.
func readFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, private.Explain(err)
	case !info.Mode().IsRegular():
		return nil, fault.Failed(path+" is not a plain file", "move it away")
	case info.Size() > limit:
		return nil, fault.TooLarge(fmt.Sprintf("%s is larger than %d KB", path, limit>>10), "shorten it or move it away")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, private.Explain(err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // as Windows saves files
	return data, err
}

// replace writes a file whole, under the lock. It does not wait for the disk, since a hook calls it.
func replace(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if _, err := private.Inspect(path + ".new"); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, private.FileMode); err != nil {
		return private.Explain(err)
	}
	return private.Explain(robustio.Rename(path+".new", path)) // Windows refuses while another process reads it
}

// appendLine adds a line of JSON, on a line of its own even if the last was cut short.
func appendLine(path string, value any) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	info, err := private.Inspect(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, private.FileMode)
	if err != nil {
		return private.Explain(err)
	}
	if last := []byte{0}; info != nil && info.Size() > 0 {
		if _, err := file.ReadAt(last, info.Size()-1); err != nil || last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	_, err = file.Write(append(line, '\n'))
	return private.Explain(errors.Join(err, file.Close()))
}

// readLines reads a file of JSON lines, and counts those that it cannot.
func readLines[T any](path string) (values []T, unreadable int, err error) {
	data, err := readFile(path, largestLog)
	for line := range bytes.Lines(data) {
		var value T
		if json.Unmarshal(line, &value) == nil {
			values = append(values, value)
		} else if len(bytes.TrimSpace(line)) > 0 {
			unreadable++
		}
	}
	return values, unreadable, err
}

func skipped(path string, lines int) []string {
	if lines == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s has lines that cannot be read, and they were skipped (%d)", path, lines)}
}
