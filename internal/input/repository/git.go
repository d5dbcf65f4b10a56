package repository

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Git prepares a command in a folder, with no pager, hook, file monitor or network.
func Git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	guards := []string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(guards, args...)...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, new(strings.Builder), time.Second
	// Inside a git hook, GIT_DIR and its kin name another repository.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }),
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") // a partial clone would fetch a missing commit
	return cmd
}

// Explain words the failure of a command from Git.
func Explain(ctx context.Context, cmd *exec.Cmd, err error) error {
	said := strings.TrimSpace(fmt.Sprint(cmd.Stderr))
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fault.Failed("reading a repository needs the git program, which was not found", "install git, and check that it is on the PATH")
	case strings.Contains(said, "not a git repository"):
		return fault.Invalid(cmd.Dir+" is not the top of a git repository", "name the folder that holds .git")
	case strings.Contains(said, "dubious ownership"):
		return fault.Refused(cmd.Dir+" belongs to another user, so git will not read it", "if you trust it, add it to git's safe.directory setting")
	}
	return fault.Failed("git cannot read "+cmd.Dir+": "+display.Short(display.Line(cmp.Or(said, err.Error())), 200), "run `git log` there to see what is wrong")
}

func ask(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := Git(ctx, dir, append([]string{"--literal-pathspecs"}, args...)...)
	out, err := cmd.Output()
	return strings.TrimSuffix(string(out), "\n"), Explain(ctx, cmd, err)
}

func names(out string) []string { return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }) }

// Files lists the files in dir that are tracked or not ignored; given some paths, only those.
func Files(ctx context.Context, dir string, paths ...string) ([]string, error) {
	out, err := ask(ctx, dir, append([]string{"ls-files", "-z", "--others", "--cached", "--exclude-standard", "--"}, paths...)...)
	return slices.Compact(names(out)), err // a file in conflict is listed once for each side
}

// Changed lists the files in dir that differ from a commit, new and deleted ones too.
func Changed(ctx context.Context, dir, commit string) ([]string, error) {
	tracked, err := ask(ctx, dir, "diff", "-z", "--name-only", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv", "--end-of-options", commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := ask(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard")
	return slices.Compact(slices.Sorted(slices.Values(names(tracked + untracked)))), err
}

// Commit returns the id of the commit that a name such as HEAD stands for, or "".
func Commit(ctx context.Context, dir, name string) string {
	id, _ := ask(ctx, dir, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return id
}

// ForkPoint returns the commit at which the checkout left a branch, so that what came to that branch later does not count.
func ForkPoint(ctx context.Context, dir, name string) (string, error) {
	id := Commit(ctx, dir, name)
	if id == "" {
		return "", fault.Invalid(fmt.Sprintf("git knows no commit called %q here", name), "fetch it first; a shallow clone may lack it")
	}
	fork, _ := ask(ctx, dir, "merge-base", id, "HEAD") // a shallow clone has none
	return cmp.Or(fork, id), nil
}

// Uncommitted stands in for the commit of a file that differs from HEAD.
const Uncommitted = "not committed"

// LastCommit returns the short id of the commit that last changed a file.
func LastCommit(ctx context.Context, dir, file string) string {
	if dirty, _ := ask(ctx, dir, "status", "--porcelain", "--", file); dirty != "" {
		return Uncommitted
	}
	id, _ := ask(ctx, dir, "log", "-1", "--no-show-signature", "--format=%h", "--", file)
	return id
}

// EachAt calls do with what each of some files held at a commit. It leaves out those that were not there, or were over a size.
func EachAt(ctx context.Context, dir, commit string, files []string, mostBytes int, do func(file string, content []byte)) error {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.ContainsAny(file, "\r\n") })
	if len(files) == 0 {
		return nil
	}
	var asked bytes.Buffer
	for _, file := range files {
		fmt.Fprintf(&asked, "%s:./%s\n", commit, file)
	}
	cmd := Git(ctx, dir, "cat-file", "--batch=%(objectsize)")
	cmd.Stdin = &asked
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Explain(ctx, cmd, err)
	}
	out := bufio.NewReader(pipe)
	for _, file := range files {
		header, _ := out.ReadString('\n') // Wait reports a failure
		size, err := strconv.Atoi(strings.TrimSpace(header))
		if err != nil { // it is missing
			continue
		}
		if size > mostBytes {
			_, _ = out.Discard(size + 1)
			continue
		}
		content := make([]byte, size+1) // and a newline
		if _, err := io.ReadFull(out, content); err == nil {
			do(file, content[:size])
		}
	}
	return Explain(ctx, cmd, cmd.Wait())
}
