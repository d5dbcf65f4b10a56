package credential

import (
	"context"
	"os/exec"
	"syscall"
)

// shell passes the line whole, since cmd.exe does not undo the usual quoting of arguments.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
