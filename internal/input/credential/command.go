package credential

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// outputLimit has room for the longest of bearer tokens.
const outputLimit = 64 << 10

// fromCommand returns the first line that a command prints. Errors quote neither
// the command nor its output, since either may hold the password.
func fromCommand(ctx context.Context, line string) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &boundedOutput{stop: stop}
	cmd := shell(ctx, line)
	cmd.Stdout = out
	cmd.WaitDelay = time.Second // an agent that it starts may keep the pipe open
	err := cmd.Run()
	first, _, _ := strings.Cut(string(out.data), "\n")
	first = strings.TrimSuffix(first, "\r")
	var cause string
	switch {
	case out.overflowed:
		cause = fmt.Sprintf("printed more than %d KiB", outputLimit>>10)
	case ctx.Err() != nil:
		cause = "did not finish in time"
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		cause = fmt.Sprintf("failed (%v)", err)
	case first == "":
		cause = "printed nothing on its first line"
	default:
		return first, nil
	}
	return "", fault.Failed("the password command "+cause, "run it yourself, and check that it prints the password without asking on the terminal")
}

type boundedOutput struct {
	data       []byte
	overflowed bool
	stop       func()
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > outputLimit {
		b.overflowed = true
		b.stop()
	} else {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}
