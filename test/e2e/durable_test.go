//go:build slow && unix

package e2e

import (
	"database/sql"
	"fmt"
	"io"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

func (u user) database() *sql.DB {
	db, err := sql.Open("sqlite", u.state)
	must(u.t, err)
	return db
}

// isWhole has SQLite check the store, and checks that each item is searchable.
func (u user) isWhole() {
	u.t.Helper()
	db := u.database()
	defer db.Close()
	var verdict string
	var items, indexed int
	must(u.t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict))
	must(u.t, db.QueryRow("SELECT (SELECT COUNT(*) FROM items), (SELECT COUNT(*) FROM item_terms)").Scan(&items, &indexed))
	if verdict != "ok" || items != indexed {
		u.t.Errorf("integrity: %s; %d items, %d indexed", verdict, items, indexed)
	}
}

// ingestFromPipe starts an ingest that cannot end before the pipe is closed.
func (u user) ingestFromPipe() (*process, io.WriteCloser) {
	p := u.command("ingest", "/dev/stdin")
	pipe, err := p.StdinPipe()
	must(u.t, err)
	must(u.t, p.Start())
	return p, pipe
}

// awaitItems returns when `status` reports more than least items.
func (u user) awaitItems(least int) {
	u.t.Helper()
	for range 3000 {
		if u.count("items") > least {
			return
		}
	}
	u.t.Fatalf("the ingest never got past %d items", least)
}

func TestThirtyTwoFirstStarts(t *testing.T) {
	u := newUser(t)
	u.state = filepath.Join(u.dir, "not", "yet", "mind.db")
	var all []*process
	for i := range 16 {
		all = append(all, u.start(believe(fmt.Sprint("key", i))...), u.start("ingest", "--content", fmt.Sprint("Note number ", i)))
	}
	for _, p := range all {
		p.exits(0)
	}
	u.has(16, "beliefs")
	u.has(16, "items")
	u.isWhole()
}

func TestKillDuringIngest(t *testing.T) {
	u := newUser(t)
	messages := mail(1500)
	// The second kill meets a store that has been through the first.
	for round, sent := range []int{300, 1400} {
		before := u.count("items")
		ingest, pipe := u.ingestFromPipe()
		go func() { _, _ = pipe.Write(mbox(messages[:sent]...)) }() // the kill may break the pipe
		u.awaitItems(before)
		u.run(believe(fmt.Sprint("key", round))...)
		acknowledged := u.count("items")
		must(t, ingest.Process.Signal(syscall.SIGKILL))
		ingest.exits(-1)
		if kept := u.count("items"); kept < acknowledged {
			t.Fatalf("%d items were acknowledged and %d kept", acknowledged, kept)
		}
		u.has(round+1, "beliefs")
	}
	u.run("ingest", u.write("all.mbox", mbox(messages...)))
	u.holdsOnce(messages)
	u.isWhole()
}

func TestWritesGetTheirTurnDuringAnIngest(t *testing.T) {
	u := newUser(t)
	ingest, pipe := u.ingestFromPipe()
	stop, sent := make(chan struct{}), make(chan int, 1)
	go func() {
		n := 0
		defer func() { sent <- n }()
		defer pipe.Close()
		for m := range corpus.Messages(1) {
			select {
			case <-stop:
				return
			default:
			}
			if _, err := pipe.Write(corpus.Mbox(m)); err != nil {
				return
			}
			n++
		}
	}()
	u.awaitItems(0)
	for i := range 3 {
		u.run(believe(fmt.Sprint("key", i))...) // the mail has no end until these are through
	}
	close(stop)
	n := <-sent
	ingest.exits(0)
	u.has(n, "items")
	u.has(3, "beliefs")
}
