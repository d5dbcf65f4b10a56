package autostart

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A manager is one system's way to start a program at login. Only name, path, entry and start are always set.
type manager struct {
	name, path, log string
	entry           func(Options) (string, error)

	probe   command // succeeds if the manager is there
	loaded  command // succeeds if it has taken in our entry
	start   func(changed, loaded bool) []command
	stop    []command
	forget  []command // after the entry is removed
	running func(context.Context) bool
}

const byHand = "start `mindful-harness serve` from your own login script or process manager"

func managerOf(system string) (manager, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return manager{}, fault.Failed("the home folder is not known", "set HOME")
	}
	switch system {
	case "linux":
		return systemd(home), nil
	case "darwin":
		return launchd(home), nil
	case "windows":
		return startupFolder(home), nil
	}
	return manager{}, fault.Failed("there is no known service manager on "+system, byHand)
}

func (m manager) reach(ctx context.Context) error {
	if m.probe == nil {
		return nil
	}
	if said, err := m.probe.run(ctx); err != nil {
		return fault.Failed("there is no service manager for this user: "+m.name+" did not answer ("+said+")", byHand)
	}
	return nil
}

type command []string

func (c command) String() string { return strings.Join(c, " ") }

func (c command) run(ctx context.Context) (said string, err error) {
	out, err := exec.CommandContext(ctx, c[0], c[1:]...).CombinedOutput()
	if said = strings.TrimSpace(string(out)); err != nil {
		said = cmp.Or(said, err.Error())
	}
	return said, err
}

func (c command) succeeds(ctx context.Context) bool {
	_, err := c.run(ctx)
	return err == nil
}

// searchPath is carried into the service, which would otherwise not find git or a password command.
func searchPath() string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) || !writable(dir) })
	return cmp.Or(strings.Join(dirs, ":"), "/usr/bin:/bin")
}
