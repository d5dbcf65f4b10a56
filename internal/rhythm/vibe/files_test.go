package vibe

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

func TestPeekCreatesNothing(t *testing.T) {
	d := newTestUser(t)
	status, nudge := must(d.Peek()), must(d.PushedNudge())
	if _, err := os.Stat(d.options.Dir); err == nil || status.Mode != rhythm.Off || nudge != nil {
		t.Errorf("got %+v, %v and %v", status, nudge, err)
	}
}

// Each operation opens the lock file anew, so goroutines contend as processes do.
func TestManyWritersLoseNothing(t *testing.T) {
	d := newTestUser(t)
	options := d.options
	options.NoWait = true
	hook := must(Open(options))
	var writers sync.WaitGroup
	switched := make(chan bool, 80)
	for i := range 8 {
		writers.Go(func() {
			for j := range 10 {
				must(hook.Prompted())
				switched <- must(d.SetMode([]string{"build", "explore"}[(i+j)%2], "")).Switched
			}
		})
	}
	writers.Wait()
	close(switched)
	want := 0
	for did := range switched {
		if did {
			want++
		}
	}
	if h := must(d.History(100)); h.Interactions != 161 || len(h.Transitions) != want {
		t.Errorf("got %d interactions and %d transitions, want 161 and %d", h.Interactions, len(h.Transitions), want)
	}
}

func TestAPromptThatMeetsTheLockIsCountedLater(t *testing.T) {
	d := newTestUser(t)
	d.options.NoWait = true
	d.work(0)
	lock := must(d.lock())
	d.wait(20)
	must(d.Prompted())
	lock.Close()
	d.wait(20)
	d.expect(40, 0, "")
	if check := d.expect(40, 0, ""); check.Interactions != 4 {
		t.Errorf("got %d interactions", check.Interactions)
	}
}

func TestDamagedStateIsSetAsideAndToldOnce(t *testing.T) {
	for _, damage := range []string{"", "{", "null", "\x00\x00", `{"mode":"nap"}`, `{"mode":"ship","session":{"id":"../x"}}`} {
		d := newTestUser(t)
		d.work(5)
		if err := os.WriteFile(d.path(stateFile), []byte(damage), 0o600); err != nil {
			t.Fatal(err)
		}
		must(d.Peek())
		d.work(5)
		first, second := d.expect(5, 0, ""), d.expect(5, 0, "")
		kept := string(must(os.ReadFile(d.path(stateFile + ".damaged"))))
		if !strings.Contains(strings.Join(first.Warnings, ""), "was damaged") || second.Warnings != nil || kept != damage {
			t.Errorf("%q: warned %q, then %q, and kept %q", damage, first.Warnings, second.Warnings, kept)
		}
	}
}

func TestEveryFileIsPrivate(t *testing.T) {
	d := newTestUser(t)
	must(d.Configure(rhythm.AutoExport, "true"))
	must(d.SetMode("build", ""))
	must(d.Check())
	must(d.Break(""))
	seen := 0
	err := filepath.WalkDir(d.options.Dir, func(path string, entry fs.DirEntry, err error) error {
		seen++
		if mode := must(entry.Info()).Mode(); mode.Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is %v", path, mode)
		}
		return err
	})
	if err != nil || seen != 9 {
		t.Errorf("saw %d files and folders: %v", seen, err)
	}
}

func TestSettingsAsWindowsSavesThem(t *testing.T) {
	const text = "{\r\n\"Nudges.Push\": \"True\"\r\n}\r\n"
	for _, saved := range []string{"\ufeff" + text, "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		d := newTestUser(t)
		d.work(0)
		if err := os.WriteFile(d.path(configFile), []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if c := d.configuration(); !c.values.On(rhythm.Push) || c.problems != nil {
			t.Errorf("%q gave %v", saved, c.problems)
		}
	}
}
