// Package measure builds the product and times it as a child process.
package measure

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Build compiles the product into dir without cgo, and returns the binary's path.
// The working folder must be inside the module.
func Build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "mindful-harness")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/mindful-harness/mindful-harness/cmd/mindful-harness")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, _, err := Run(cmd)
	return binary, err
}

// A Cost is what one process used.
type Cost struct {
	Wall time.Duration
	CPU  time.Duration // user and system
	// Peak is the largest resident size in bytes, or 0 where the system does
	// not say. Linux counts from the parent's size, so keep the parent small.
	Peak int64
}

// Run runs cmd to its end and returns its standard output and its cost.
func Run(cmd *exec.Cmd) ([]byte, Cost, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, Cost{}, fmt.Errorf("%s: %w: %s", cmd, err, strings.TrimSpace(stderr.String()))
	}
	return stdout.Bytes(), Ended(cmd, time.Since(start)), nil
}

// Ended returns the cost of a command that has been waited for.
func Ended(cmd *exec.Cmd, wall time.Duration) Cost {
	state := cmd.ProcessState
	return Cost{Wall: wall, CPU: state.UserTime() + state.SystemTime(), Peak: peak(state)}
}

// Median returns the median of each measure. costs must not be empty.
func Median(costs []Cost) Cost {
	return Cost{
		Wall: median(costs, func(c Cost) time.Duration { return c.Wall }),
		CPU:  median(costs, func(c Cost) time.Duration { return c.CPU }),
		Peak: median(costs, func(c Cost) int64 { return c.Peak }),
	}
}

func median[T ~int64](costs []Cost, of func(Cost) T) T {
	sorted := slices.SortedFunc(slices.Values(costs), func(a, b Cost) int { return cmp.Compare(of(a), of(b)) })
	return (of(sorted[(len(sorted)-1)/2]) + of(sorted[len(sorted)/2])) / 2
}
