//go:build slow && unix

package e2e

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// An aim says when a command is killed.
type aim int

const (
	spare    aim = iota
	atRandom     // in the later part of its usual time
	atCommit     // just after its first commit, when whatever it left for a second is missing
)

func (m *trial) anyAim() aim { return oneOf(m, spare, spare, spare, atRandom, atCommit, atCommit) }

// perform runs a command, and reports whether a kill ended it.
func (m *trial) perform(how aim, args []string, accepted bool) (killed bool) {
	p, started := m.atNow().command(args...), time.Now()
	if how == atCommit && len(m.mind.histories) > 0 { // before that, there may be no store to watch
		m.killAtCommit(p)
	} else {
		must(m.t, p.Start())
		if how == atRandom {
			delay := float64(cmp.Or(m.took[args[0]], m.took["ingest"])) * (0.6 + 0.4*m.fate.Float64())
			defer time.AfterFunc(time.Duration(delay), func() { _ = p.Process.Kill() }).Stop()
		}
		_ = p.Wait() // the status says it all
	}
	status := p.ProcessState.ExitCode()
	m.log = append(m.log, fmt.Sprintf("%q: status %d", args, status))
	if status == -1 {
		return true
	}
	if m.took[args[0]] = time.Since(started); (status == 0) != accepted || strings.Contains(p.stderr.String(), "goroutine") {
		m.t.Fatalf("%q: status %d, and the reference accepts it: %t\n%s", args, status, accepted, &p.stderr)
	}
	return false
}

// killAtCommit runs a process until it ends or the Mind's counters move, as they do with every change.
func (m *trial) killAtCommit(p *process) {
	driver, address, minds := "sqlite", "file:"+m.state+"?mode=ro&_pragma=busy_timeout(60000)", "minds"
	if strings.HasPrefix(m.state, "postgres") {
		driver, address, minds = "pgx", m.state, "mindful_harness.minds"
	}
	db, err := sql.Open(driver, address)
	must(m.t, err)
	defer db.Close()
	counters := func() (sum int64) {
		must(m.t, db.QueryRow("SELECT CAST(SUM(seq + last_item + watch + rewrites) AS BIGINT) FROM "+minds).Scan(&sum))
		return sum
	}
	before := counters()
	must(m.t, p.Start())
	ended := make(chan error, 1)
	go func() { ended <- p.Wait() }()
	for len(ended) == 0 && counters() == before {
		// Go's timers round up to a millisecond, which is time enough for a second commit.
		_, _ = unix.Select(0, nil, nil, nil, &unix.Timeval{Usec: 150})
	}
	_ = p.Process.Kill()               // it may have ended
	if <-ended; counters() != before { //nolint:errcheck // it was killed on purpose
		m.done["a commit under aim"]++
	}
}

// awaitServer lets PostgreSQL finish a commit whose sender has died.
func (m *trial) awaitServer() {
	if !strings.HasPrefix(m.state, "postgres") {
		return
	}
	db, err := sql.Open("pgx", m.state)
	must(m.t, err)
	defer db.Close()
	m.await("the killed command's connections to end", func() (ended bool) {
		must(m.t, db.QueryRow(`SELECT COUNT(*) = 1 FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend'`).Scan(&ended))
		return ended
	})
}
