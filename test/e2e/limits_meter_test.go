//go:build slow && unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// meter stands between a test and a command, because Linux counts a child's
// peak memory from its parent's size. It writes that peak to a file.
func meter(report string, args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		panic(err)
	}
	if err := os.WriteFile(report, fmt.Append(nil, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss), 0o600); err != nil {
		panic(err)
	}
	return cmd.ProcessState.ExitCode()
}
