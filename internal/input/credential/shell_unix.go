//go:build unix

package credential

import (
	"context"
	"os/exec"
	"syscall"
)

// shell runs a line in a session of its own, so that a whole pipeline can be
// ended, and one that wants a terminal fails at once.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
