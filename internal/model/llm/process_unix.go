//go:build unix

package llm

import (
	"cmp"
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a new process group, and returns a function that ends the group.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	leader, release := startGuard()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
	dieWithParent(cmd.SysProcAttr)
	kill := func() { _ = syscall.Kill(-cmp.Or(leader, cmd.Process.Pid), syscall.SIGKILL) }
	cmd.Cancel = func() error {
		kill()
		return nil
	}
	if err := cmd.Start(); err != nil {
		release()
		return nil, err
	}
	return func() {
		kill()
		release()
	}, nil
}

// startGuard starts a shell that leads a new group, and kills it when our end of
// a pipe closes. So the group ends even if we are killed; the parent-death signal
// reaches no grandchild, and macOS has none. With no shell, the leader is 0.
func startGuard() (leader int, release func()) {
	guard := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	pipe, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return 0, func() {}
	}
	return guard.Process.Pid, func() {
		_ = pipe.Close()
		_ = guard.Wait()
	}
}
