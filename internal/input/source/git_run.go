package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// git prepares a command. The path is its folder and never an argument, and
// each way for a repository's config to run a program is shut.
func (r gitReader) git(ctx context.Context, args ...string) *exec.Cmd {
	guards := []string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(guards, args...)...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = r.Location, new(strings.Builder), time.Second
	if target, err := filepath.EvalSymlinks(r.Location); err == nil {
		cmd.Dir = target
	}
	// Inside a git hook, GIT_DIR and its kin name another repository.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }),
		"LC_ALL=C", "GIT_CEILING_DIRECTORIES="+filepath.Dir(cmd.Dir),
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") // a partial clone would fetch a missing commit
	return cmd
}

// head returns the commit that is checked out, or "" if there is none yet.
func (r gitReader) head(ctx context.Context) (string, error) {
	if _, err := checkFolder(r.Location); err != nil {
		return "", err
	}
	cmd := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && fmt.Sprint(cmd.Stderr) == "" && ctx.Err() == nil {
		return "", nil
	}
	return strings.TrimSpace(string(out)), r.explain(ctx, cmd, err)
}

func (r gitReader) explain(ctx context.Context, cmd *exec.Cmd, err error) error {
	said := strings.TrimSpace(fmt.Sprint(cmd.Stderr))
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fault.Failed("reading a repository needs the git program, which was not found", "install git, and check that it is on the PATH")
	case strings.Contains(said, "not a git repository"):
		return fault.Invalid(r.Location+" is not the top of a git repository", "name the folder that holds .git")
	case strings.Contains(said, "dubious ownership"):
		return fault.Refused(r.Location+" belongs to another user, so git will not read it", "if you trust it, add it to git's safe.directory setting")
	}
	return fault.Failed("git cannot read "+r.Location+": "+display.Short(display.Line(cmp.Or(said, err.Error())), 200), "run `git log` there to see what is wrong")
}
