// Package rig is the set-up that the benchmarks share: a scratch folder, the
// product built into it, and an exit status of 1 for a missed target.
package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// Megabyte is a million bytes.
const Megabyte = 1_000_000

// A Rig is one run of a benchmark.
type Rig struct {
	Dir    string // a temporary folder, unless one is named, which is kept
	Binary string // built, unless one is named
	// InProcess is for a benchmark that calls the packages, and needs no binary.
	InProcess bool
	missed    bool
}

// Main runs a benchmark, and exits if it fails or misses a target.
func (r *Rig) Main(bench func(context.Context) error) {
	if err := r.run(bench); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (r *Rig) run(bench func(context.Context) error) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := os.Setenv("MINDFUL_HARNESS_MEANING", "off"); err != nil { // judging would swamp what is measured
		return err
	}
	if r.Dir == "" {
		if r.Dir, err = os.MkdirTemp("", "mindful-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(r.Dir)
	}
	if r.Dir, err = filepath.Abs(r.Dir); err != nil {
		return err
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	if r.Dir, err = filepath.EvalSymlinks(r.Dir); err != nil { // a project is known by its real path
		return err
	}
	if r.Binary == "" && !r.InProcess {
		if r.Binary, err = measure.Build(ctx, r.Dir); err != nil {
			return err
		}
	}
	fmt.Printf("%s, %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if err := bench(ctx); err != nil || !r.missed {
		return err
	}
	return errors.New("a target was missed")
}

// Verdict records whether a target was met, and says it in a word.
func (r *Rig) Verdict(met bool) string {
	if met {
		return "met"
	}
	r.missed = true
	return "MISSED"
}

// Path names a file in the folder.
func (r *Rig) Path(format string, args ...any) string {
	return filepath.Join(r.Dir, fmt.Sprintf(format, args...))
}

// Command runs the product on a store, with the folder as its home.
func (r *Rig) Command(ctx context.Context, state string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.Binary, args...)
	cmd.Env = append(os.Environ(), "HOME="+r.Dir, "USERPROFILE="+r.Dir, "MINDFUL_HARNESS_STATE="+state)
	return cmd
}

// Run runs a command to its end, and decodes its JSON into result unless that is nil.
func (r *Rig) Run(ctx context.Context, state string, result any, args ...string) (measure.Cost, error) {
	out, cost, err := measure.Run(r.Command(ctx, state, append([]string{"--json"}, args...)...))
	if err == nil && result != nil {
		err = json.Unmarshal(out, result)
	}
	return cost, err
}

// An Ingest is what reading an mbox did and cost.
type Ingest struct {
	Added, Trips int
	Related      []string
	measure.Cost `json:"-"`
}

// Ingest reads an mbox, and fails unless so many messages were stored.
func (r *Rig) Ingest(ctx context.Context, state, mbox string, messages int) (read Ingest, err error) {
	cost, err := r.Run(ctx, state, &read, "ingest", mbox)
	if read.Cost = cost; err == nil && read.Added != messages {
		err = fmt.Errorf("%s has %d messages, but %d were stored", mbox, messages, read.Added)
	}
	return read, err
}

// Remove deletes an SQLite database, if it is there.
func Remove(state string) error {
	return errors.Join(os.RemoveAll(state), os.RemoveAll(state+"-wal"), os.RemoveAll(state+"-shm"))
}

// Copy copies a closed store to a new file.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
