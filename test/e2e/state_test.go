//go:build slow && unix

package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func (u user) hasFiles(want ...string) {
	u.t.Helper()
	if got, _ := fs.Glob(os.DirFS(filepath.Dir(u.state)), "*"); !slices.Equal(got, want) {
		u.t.Errorf("the folder has %q, want %q", got, want)
	}
}

func (u user) read(path string) []byte {
	data, err := os.ReadFile(path)
	must(u.t, err)
	return data
}

func (u user) mode(path string) fs.FileMode {
	info, err := os.Lstat(path)
	must(u.t, err)
	return info.Mode()
}

func (u user) hasMode(path string, want fs.FileMode) {
	u.t.Helper()
	if got := u.mode(path).Perm(); got != want {
		u.t.Errorf("%s has mode %o, want %o", path, got, want)
	}
}

// isRefused checks that reading, writing and resetting all fail, and leave the files as they are.
func (u user) isRefused(files []string, phrases ...string) {
	u.t.Helper()
	snapshot := func() (all [][]byte) {
		for _, path := range files {
			all = append(all, u.read(path), []byte(u.mode(path).String()))
		}
		return all
	}
	before := snapshot()
	for _, args := range [][]string{{"status"}, believe("other"), {"reset", "--yes"}} {
		u.start(args...).exits(1).says(phrases...)
		if !slices.EqualFunc(before, snapshot(), bytes.Equal) {
			u.t.Fatalf("%s changed one of %q", args[0], files)
		}
	}
}

func (u user) alter(statements string) {
	db := u.database()
	_, err := db.Exec(statements)
	must(u.t, err)
	must(u.t, db.Close())
}

// alterAndCrash leaves the change in the log, as a killed program does.
func (u user) alterAndCrash(statements string) {
	db := u.database()
	_, err := db.Exec("PRAGMA journal_mode = WAL; " + statements)
	must(u.t, err)
	store, log := u.read(u.state), u.read(u.state+"-wal")
	must(u.t, db.Close())
	u.write("mind.db", store)
	u.write("mind.db-wal", log)
}

func (u user) newMind() []byte {
	u.run(believe("key")...)
	return u.read(u.state)
}

func TestUnusableStateIsRefusedAndLeft(t *testing.T) {
	const (
		foreign = "CREATE TABLE recipes (name TEXT)"
		newer   = "INSERT INTO mind_schema (version_id, is_applied) VALUES (999, 1)"
	)
	for name, c := range map[string]struct {
		spoil func(user)
		cause string
	}{
		"text":     {func(u user) { u.write("mind.db", []byte("milk, eggs\n")) }, "not a Mind"},
		"one byte": {func(u user) { u.write("mind.db", []byte("\n")) }, "not a Mind"},
		"cut off":  {func(u user) { u.write("mind.db", u.newMind()[:10_000]) }, "corrupt"},
		"overwritten": {func(u user) {
			data := u.newMind()
			u.write("mind.db", data[:4096], bytes.Repeat([]byte{0xAA}, len(data)-4096))
		}, "corrupt"},
		"foreign":            {func(u user) { u.alter(foreign) }, "not a Mind"},
		"foreign with a log": {func(u user) { u.alterAndCrash(foreign) }, "not a Mind"},
		"newer":              {func(u user) { u.newMind(); u.alter(newer) }, "newer"},
		"newer with a log":   {func(u user) { u.newMind(); u.alterAndCrash(newer) }, "newer"},
		"emptied with a log": {func(u user) { u.newMind(); u.alterAndCrash("DELETE FROM entries"); u.write("mind.db") }, "mind.db-wal"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			c.spoil(u)
			files := []string{u.state}
			if _, err := os.Stat(u.state + "-wal"); err == nil {
				files = append(files, u.state+"-wal")
			}
			u.isRefused(files, u.state, c.cause)
		})
	}
}

func TestSymlinksAreRefused(t *testing.T) {
	for _, name := range []string{"mind.db", "mind.db-wal", "mind.db-shm", "mind.db-journal", "mind.db.lock"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			target, link := u.write("elsewhere.db", u.newMind()), filepath.Join(u.dir, name)
			must(t, os.RemoveAll(link))
			must(t, os.Symlink(target, link))
			u.isRefused([]string{u.state, link, target}, link+" is a symlink")

			must(t, os.Remove(target))
			u.start("status").exits(1).says(link + " is a symlink")
			if _, err := os.Stat(target); err == nil {
				t.Error("a file was made through the dangling link")
			}
		})
	}
}

func TestAFolderAsStateMeansTheStoreInIt(t *testing.T) {
	u := newUser(t)
	u.run(believe("key")...)
	u.state = u.dir
	u.has(1, "beliefs")
}

func TestModes(t *testing.T) {
	u := newUser(t)
	must(t, os.Chmod(u.dir, 0o755))
	u.run("status")
	u.state = filepath.Join(u.dir, "made", "too", "mind.db")
	u.run("status")
	u.hasMode(u.dir, 0o755)
	u.hasMode(filepath.Join(u.dir, "made"), 0o700)
	u.hasMode(filepath.Dir(u.state), 0o700)

	for round, how := range []string{"as made", "after a careless copy"} {
		t.Log(how)
		ingest, pipe := u.ingestFromPipe()
		// Side files last only while the store is open, as it is once more than a pipeful has been read.
		_, err := pipe.Write(mbox(mail(100 * (round + 1))...))
		must(t, err)
		for _, suffix := range []string{"", "-wal", "-shm"} {
			u.hasMode(u.state+suffix, 0o600)
		}
		must(t, pipe.Close())
		ingest.exits(0)
		u.hasMode(u.state+".lock", 0o600)
		must(t, os.Chmod(u.state, 0o644))
	}
}

func TestOddStatePaths(t *testing.T) {
	for _, name := range []string{"my mind", "what?mode=memory", "no#1", "100%", "a%20b%2F", "file:x", "größe 心"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			relative := filepath.Join(name, name+".db")
			u.state = relative
			u.run(believe("key")...)
			u.state = filepath.Join(u.dir, relative)
			u.has(1, "beliefs")
			u.hasFiles(name+".db", name+".db.lock")
		})
	}
}
