package llm

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// pipeGrace is how long a grandchild may hold the pipes after the child has gone.
const pipeGrace = time.Second

// An outcome is what a child printed, and how it ended.
type outcome struct {
	stdout, stderr []byte
	exit           error
}

// run runs the program within the limits, and ends everything that it started.
func (c claude) run(ctx context.Context, args []string, folder, stdin string) (outcome, error) {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	flooded := func() { stop(c.flood()) }
	stdout, stderr := &bounded{room: c.MaxOutputBytes, full: flooded}, &bounded{room: c.MaxOutputBytes, full: flooded}

	cmd := exec.CommandContext(ctx, c.Binary, args...)
	cmd.Dir = folder
	cmd.Env = childEnvironment(cmd.Environ())
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(stdin), stdout, stderr, pipeGrace

	// Linux sends the parent-death signal when the starting thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	endGroup, err := startGroup(cmd)
	if err != nil {
		if ctx.Err() != nil {
			return outcome{}, context.Cause(ctx)
		}
		return outcome{}, Fail(Unavailable, "Claude Code did not start: "+err.Error()).remedy("check CLAUDE_BINARY, or install it again")
	}
	defer endGroup()
	exit := cmd.Wait()
	if ctx.Err() != nil {
		return outcome{}, context.Cause(ctx)
	}
	if errors.Is(exit, exec.ErrWaitDelay) {
		exit = nil
	}
	return outcome{stdout.kept, stderr.kept, exit}, nil
}

// bounded keeps what is written to it, and calls full rather than keep too much.
type bounded struct {
	kept []byte
	room int64
	full func()
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.room -= int64(len(p)); b.room < 0 {
		b.full()
	} else {
		b.kept = append(b.kept, p...)
	}
	return len(p), nil
}
