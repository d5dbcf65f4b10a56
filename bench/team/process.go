package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

func (b *bench) command(ctx context.Context, d *database, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Binary, append([]string{"--json", "--state", d.address}, args...)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + b.Dir}, measure.Warnings{}
	return cmd
}

func stop(process *exec.Cmd) {
	_ = process.Process.Signal(os.Interrupt) // it may have ended
	_ = process.Wait()
}

// serving runs do once a server is up, and has done its first tasks for every Mind.
func (b *bench) serving(ctx context.Context, d *database, do func(server *exec.Cmd, url string) error) error {
	server := b.command(ctx, d, "serve", "--listen", "127.0.0.1:0")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	defer stop(server)
	var started struct{ URL string }
	if err := json.NewDecoder(out).Decode(&started); err != nil {
		return fmt.Errorf("the server did not start: %w", err)
	}
	if err := d.await(ctx, `SELECT COUNT(*) >= 2 * (SELECT COUNT(*) FROM mindful_harness.minds) FROM mindful_harness.duties`); err != nil {
		return err
	}
	return do(server, started.URL)
}

// An effort is the CPU time of our processes and of PostgreSQL's.
type effort struct{ wall, ours, postgres time.Duration }

// effortDuring leaves out a PostgreSQL process that ends meanwhile.
func (d *database) effortDuring(ctx context.Context, ours []*exec.Cmd, do func() error) (e effort, err error) {
	before, err := d.postgresCPU(ctx)
	if err != nil {
		return e, err
	}
	first, err := cpuOf(ours)
	if err != nil {
		return e, err
	}
	began := time.Now()
	if err := do(); err != nil {
		return e, err
	}
	e.wall = time.Since(began)
	last, err := cpuOf(ours)
	if err != nil {
		return e, err
	}
	e.ours = last - first
	after, err := d.postgresCPU(ctx)
	for pid, cpu := range after {
		e.postgres += cpu - before[pid]
	}
	return e, err
}

func cpuOf(processes []*exec.Cmd) (sum time.Duration, err error) {
	for _, p := range processes {
		u, err := measure.Running(p.Process.Pid)
		if err != nil {
			return 0, err
		}
		sum += u.CPU
	}
	return sum, nil
}

// postgresCPU covers the database's connections and the server's own processes, but not the one that asks.
func (d *database) postgresCPU(ctx context.Context) (map[int]time.Duration, error) {
	rows, err := d.sql.QueryContext(ctx, `SELECT pid FROM pg_stat_activity
		WHERE pid <> pg_backend_pid() AND (datname IS NULL OR datname = current_database())`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := map[int]time.Duration{}
	for rows.Next() {
		var pid int
		if err := rows.Scan(&pid); err != nil {
			return nil, err
		}
		if u, err := measure.Running(pid); err == nil {
			all[pid] = u.CPU
		}
	}
	return all, rows.Err()
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg") // it is only shown
	minute, _, _ := strings.Cut(string(text), " ")
	return minute
}
