package hook

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestBadInputPrintsNothing(t *testing.T) {
	newWorld(t)
	huge := `{"hook_event_name": "SessionStart", "prompt": "` + strings.Repeat("a", maxInput) + `"}`
	for _, input := range []string{"", "{", "[]", "\x00\xff", `{"hook_event_name": 7}`, huge} {
		var out strings.Builder
		if err := Run(t.Context(), app.Options{}, strings.NewReader(input), &out); err == nil || out.Len() > 0 {
			t.Errorf("%.40q: got %q and the error %v", input, &out, err)
		}
	}
}

func TestInputThatNeverEndsIsGivenUpOn(t *testing.T) {
	w := newWorld(t)
	synctest.Test(t, func(t *testing.T) {
		stdin, writer := io.Pipe()
		defer writer.Close()
		var out strings.Builder
		w.says(fmt.Sprint(Run(t.Context(), app.Options{}, stdin, &out)), "gave up")
		w.says(out.String())
		w.must(Statusline(t.Context(), app.Options{}, stdin, &out))
		w.says(out.String(), "active")
	})
}

func TestAPanicIsOnlyAnError(t *testing.T) {
	w := newWorld(t)
	w.says(fmt.Sprint(guard(t.Context(), io.Discard, func(context.Context) (string, error) { panic("oops") })), "oops")
}

func TestOurOwnModelCallsAreIgnored(t *testing.T) {
	w := newWorld(t)
	t.Setenv(childVariable, "1")
	w.says(w.start() + w.prompt("hello") + w.status())
	if files, _ := os.ReadDir(w.home); len(files) != 1 {
		t.Errorf("something was written: %v", files)
	}
}

func TestAMissingOrCorruptMindIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	legacy := w.write("../.mindful-harness/mind.json", `{"beliefs": {}}`)
	w.says(w.start(), "record it with mind_believe")
	w.says(w.start())
	w.says(w.prompt("hello there") + w.editGoMod("changed"))
	if files, _ := os.ReadDir(filepath.Dir(legacy)); len(files) != 1 {
		t.Errorf("something was created: %v", files)
	}
	junk := strings.Repeat("junk", 2000)
	w.must(os.WriteFile(w.state(), []byte(junk), 0o600))
	var out strings.Builder
	w.says(fmt.Sprint(Run(t.Context(), app.Options{}, w.event("SessionStart", nil), &out)), "corrupt")
	w.says(out.String())
	if after, _ := os.ReadFile(w.state()); string(after) != junk {
		t.Error("the file was changed")
	}
}

func TestAnotherWriterDelaysOnlyTheRecord(t *testing.T) {
	w := newWorld(t)
	w.believe(mind.Human, "deps", "Nothing needs cgo", w.watching("go.mod"))
	db, err := sql.Open("sqlite", w.state()+"?_txlock=immediate")
	w.must(err)
	defer db.Close()
	writer, err := db.BeginTx(t.Context(), nil)
	w.must(err)
	w.says(w.editGoMod("changed"), "deps")
	w.says(w.status(), " 0 doubts")
	w.must(writer.Rollback())
	w.says(w.tool("Bash", "command", "ls"))
	w.says(w.status(), " 1 doubt\n")
}

// Each later hook would have to read the log again.
func TestARecordedTripLeavesNoLog(t *testing.T) {
	w := newWorld(t)
	w.believe(mind.Human, "deps", "Nothing needs cgo", w.watching("go.mod"))
	w.says(w.editGoMod("changed"), "deps")
	if info, err := os.Stat(w.state() + "-wal"); err == nil && info.Size() > 0 {
		t.Errorf("the log has %d bytes", info.Size())
	}
}

func TestToolsSideBySideTellOnce(t *testing.T) {
	w := newWorld(t)
	w.believe(mind.Human, "deps", "Nothing needs cgo", w.watching("go.mod"))
	w.write("go.mod", "changed")
	var calls sync.WaitGroup
	var outs [6]strings.Builder
	for i := range outs {
		// One that finds a lock held gives up, and that is no fault.
		calls.Go(func() {
			_ = Run(t.Context(), app.Options{}, w.event("PostToolUse", map[string]any{"tool_name": "Bash"}), &outs[i])
		})
	}
	calls.Wait()
	all := w.tool("Bash", "command", "ls")
	for i := range outs {
		all += outs[i].String()
	}
	if strings.Count(all, "IN DOUBT") != 1 {
		t.Errorf("want to be told once, got:\n%s", all)
	}
}

func TestSessionsAreCleanedUp(t *testing.T) {
	w := newWorld(t)
	kept := func(want int) {
		t.Helper()
		if files, _ := os.ReadDir(filepath.Join(w.home, ".vibe-harness", "told")); len(files) != want {
			t.Errorf("%d sessions are kept, want %d", len(files), want)
		}
	}
	w.start()
	kept(1)
	w.says(w.send("SessionEnd", nil))
	kept(0)
	old, longAgo := w.write("../.vibe-harness/told/old.json", "{}"), time.Now().Add(-sessionLife-time.Hour)
	w.must(os.Chtimes(old, longAgo, longAgo))
	w.start()
	kept(1)
	for i := range mostSessions + 5 {
		w.send("SessionStart", map[string]any{"session_id": fmt.Sprint(i)})
	}
	kept(mostSessions)
}
