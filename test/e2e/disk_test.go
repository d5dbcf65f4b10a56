//go:build slow && unix

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
)

// withFileSizeLimit stands in for a full disk, which takes privileges to make.
func (u user) withFileSizeLimit(bytes int) user {
	u.env = []string{fmt.Sprint(sizeLimit, "=", bytes)}
	return u
}

func TestFullDiskDuringIngest(t *testing.T) {
	u := newUser(t)
	messages := mail(300)
	u.run(believe("key")...)
	u.run("ingest", u.write("first.mbox", mbox(messages[:20]...)))
	all := u.write("all.mbox", mbox(messages...))
	u.withFileSizeLimit(32<<10).start("ingest", all).exits(1).says(u.state, "full", "free some space")
	u.isWhole()
	u.has(1, "beliefs")
	u.holdsOnce(messages[:20])
	u.run("ingest", all)
	u.holdsOnce(messages)
}

// The log has room for the change, but the store has none to take it over.
func TestFullDiskAfterACommit(t *testing.T) {
	u := newUser(t)
	messages := mail(310)
	u.run("ingest", u.write("first.mbox", mbox(messages[:300]...)))
	u.withFileSizeLimit(512<<10).run("ingest", u.write("rest.mbox", mbox(messages[300:]...)))
	u.holdsOnce(messages)
	u.isWhole()
}

func TestFullDiskOnFirstStart(t *testing.T) {
	u := newUser(t)
	u.withFileSizeLimit(16<<10).start(believe("key")...).exits(1).says(u.state, "full", "free some space")
	u.hasFiles("mind.db.lock")
	u.run(believe("key")...)
	u.has(1, "beliefs")
}

// exported is all that the Mind holds.
func (u user) exported() []byte { return u.run("export").stdout.Bytes() }

// inEverMoreRoom repeats a command with a rising limit until it works, so that
// the disk fills at many points. After each failure, check has a look.
func (u user) inEverMoreRoom(args []string, check func(failed *process)) {
	u.t.Helper()
	u.withFileSizeLimit(0).start(args...).exits(1)
	for room := 4 << 10; room < 16<<20; room += room/2 + 4<<10 {
		p := u.withFileSizeLimit(room).start(args...)
		if p.Wait() == nil {
			return
		}
		if p.ProcessState.ExitCode() != 1 {
			u.t.Fatalf("%q with %d bytes: %v\n%s", args, room, p.ProcessState, &p.stderr)
		}
		check(p)
	}
	u.t.Fatalf("%q never had enough room", args)
}

func withSomeMail(t *testing.T) user {
	u := newUser(t)
	u.run(believe("key")...)
	u.run("ingest", u.write("mail.mbox", mbox(mail(30)...)))
	return u
}

func TestFullDiskLeavesAChangeUnmade(t *testing.T) {
	for name, args := range map[string]func(user) []string{
		"believe": func(user) []string { return believe("other") },
		"undo":    func(user) []string { return []string{"undo"} },
		"import": func(u user) []string {
			u.state = filepath.Join(u.dir, "other.db")
			u.run("ingest", u.write("more.mbox", mbox(mail(60)...)))
			u.run("export", "other.jsonl")
			return []string{"import", "other.jsonl"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := withSomeMail(t)
			before := u.exported()
			u.inEverMoreRoom(args(u), func(p *process) {
				if p.says(u.state, "full", "free some space"); !bytes.Equal(u.exported(), before) {
					t.Fatal("it failed, and changed the Mind")
				}
			})
			if u.run("doctor"); bytes.Equal(u.exported(), before) {
				t.Error("it succeeded, and changed nothing")
			}
		})
	}
}

func TestFullDiskLeavesNoPartOfACopy(t *testing.T) {
	for command, name := range map[string]string{"export": "mind.jsonl", "backup": "copy.db"} {
		t.Run(command, func(t *testing.T) {
			u, folder, named := withSomeMail(t), t.TempDir(), false
			path := filepath.Join(folder, name)
			u.inEverMoreRoom([]string{command, path}, func(p *process) {
				p.says("space")
				named = strings.Contains(p.stderr.String(), path)
				if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
					t.Fatalf("it left %v, %v", left, err)
				}
			})
			if !named {
				t.Error("the last failure did not name", path)
			}
			restored := u
			if restored.state = path; command == "export" {
				restored.state = filepath.Join(folder, "new.db")
				restored.run("import", path)
			}
			if !bytes.Equal(restored.exported(), u.exported()) {
				t.Error("the copy differs")
			}
		})
	}
}

func TestFullDiskKeepsAnEarlierExport(t *testing.T) {
	u := withSomeMail(t)
	earlier := []byte(`{"mindful_harness_export":1}` + "\n")
	path := u.write("mind.jsonl", earlier)
	u.withFileSizeLimit(40<<10).start("export", path).exits(1).says(path, "space")
	if !bytes.Equal(u.read(path), earlier) {
		t.Error("the earlier file is lost")
	}
}

func TestFullDiskDuringForget(t *testing.T) {
	const words = "zebrawood"
	u, halfDone := withSomeMail(t), false
	u.run("ingest", "--content", "The table is "+words+".")
	u.inEverMoreRoom([]string{"forget", "31"}, func(p *process) {
		p.says(u.state, "full", "again")
		deleted := strings.Contains(p.stderr.String(), "the text is deleted")
		if halfDone = halfDone || deleted; halfDone != (u.count("items") == 30) {
			t.Errorf("the Mind has %d items, and it said %s", u.count("items"), &p.stderr)
		}
	})
	if u.run("doctor"); !halfDone || bytes.Contains(u.read(u.state), []byte(words)) {
		t.Errorf("rewriting failed: %t; the text is in the store, or that was never tried", halfDone)
	}
}

func TestFullDiskDuringAMigration(t *testing.T) {
	u := newUser(t)
	db := u.database()
	first, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("../../internal/store/migrations"), goose.WithTableName("mind_schema"))
	must(t, err)
	_, err = first.UpTo(t.Context(), 1)
	must(t, err)
	must(t, db.Close())
	u.alter(`PRAGMA journal_mode = WAL; INSERT INTO settings (mind_id, name, value) VALUES (1, 'model.daily_calls', '17')`)
	u.inEverMoreRoom([]string{"status"}, func(p *process) {
		p.says(u.state, "full", "free some space")
		u.isWhole()
	})
	u.run("doctor")
	u.run("config", "model.daily_calls").shows("17")
}

func TestFullDiskUnderTheRhythm(t *testing.T) {
	u := newUser(t)
	u.run(believe("key")...)
	u.run("vibe", "mode", "build")
	for _, room := range []int{0, 60} {
		full := u.withFileSizeLimit(room)
		full.start("vibe", "mode", "ship").exits(1).says(".vibe-harness", "space")
		full.inWords(`{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"Go on."}`, "hook").exits(0).says("space")
		u.run("vibe").shows(`"build"`)
	}
	u.run("vibe", "mode", "ship")
	if history := u.run("vibe", "history"); history.stderr.Len() > 0 || strings.Count(history.stdout.String(), `"to_mode"`) != 2 {
		t.Errorf("the history is %s%s", &history.stdout, &history.stderr)
	}
}
