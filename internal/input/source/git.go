package source

import (
	"bufio"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
)

// A gitReader reads the commits of whatever is checked out.
type gitReader struct {
	Spec
	around Surroundings
}

// A gitCursor has the newest commit of each line of history that was read, the latest last.
type gitCursor struct {
	Tips []string `json:"tips"`
}

// mostTips bounds the cursor. The commits of a line that drops out are only read again.
const mostTips = 100

func (c *gitCursor) advance(hash string, parents []string) json.RawMessage {
	c.Tips = append(slices.DeleteFunc(c.Tips, func(tip string) bool { return slices.Contains(parents, tip) }), hash)
	c.Tips = c.Tips[max(0, len(c.Tips)-mostTips):]
	data, _ := json.Marshal(c)
	return data
}

func settleGit(s Spec) (Spec, error) {
	s, err := settlePath(s)
	if err == nil {
		_, err = gitReader{Spec: s}.head(context.Background())
	}
	return s, err
}

func openGit(s Spec, around Surroundings) Reader { return gitReader{s, around} }

func (r gitReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	var at gitCursor
	_ = json.Unmarshal(cursor, &at) // without one, all is read
	head, err := r.head(ctx)
	if err != nil || head == "" || slices.Contains(at.Tips, head) {
		return err
	}
	revisions := head + "\n"
	for _, tip := range at.Tips {
		if _, err := hex.DecodeString(tip); err == nil && len(tip) == len(head) {
			revisions += "^" + tip + "\n"
		}
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	// A tip may have been pruned since a rebase, hence --ignore-missing.
	log := r.git(running, "log", "--no-show-signature", "--no-patch", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-color",
		"--encoding=UTF-8", "--date-order", "--reverse", "-z", "--format=tformat:%H%x00%P%x00%an%x00%ae%x00%aI%x00%s%x00%B",
		"--ignore-missing", "--stdin", "--")
	log.Stdin = strings.NewReader(revisions)
	out, err := log.StdoutPipe()
	if err == nil {
		err = log.Start()
	}
	if err != nil {
		return repository.Explain(ctx, log, err)
	}
	for commit, parents := range commitsIn(out) {
		part := commit.Part(r.Location, r.formatOptions(r.around)).Since(r.Since)
		if !yield(Step{Part: &part, Cursor: at.advance(commit.Hash, parents)}) {
			stop()
			_ = log.Wait()
			return nil
		}
	}
	return repository.Explain(ctx, log, log.Wait())
}

// commitsIn yields each commit with its parents. Git lets no NUL into a field.
func commitsIn(log io.Reader) iter.Seq2[format.Commit, []string] {
	return func(yield func(format.Commit, []string) bool) {
		in := bufio.NewReader(log)
		for {
			var c format.Commit
			var parents, date string
			for _, field := range []*string{&c.Hash, &parents, &c.Name, &c.Address, &date, &c.Subject, &c.Message} {
				text, err := in.ReadString(0)
				if err != nil {
					return
				}
				*field = text[:len(text)-1]
			}
			c.Written, _ = time.Parse(time.RFC3339, date) // zero stands for unknown
			if !yield(c, strings.Fields(parents)) {
				return
			}
		}
	}
}

func (r gitReader) Test(ctx context.Context) (string, error) {
	head, err := r.head(ctx)
	if err != nil || head == "" {
		return "no commits yet", err
	}
	list := r.git(ctx, "rev-list", "--count", head, "--")
	out, err := list.Output()
	count, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	return display.Count(count, "commit"), repository.Explain(ctx, list, err)
}

// git prepares a command for the repository at the source's path, and never for one above it.
func (r gitReader) git(ctx context.Context, args ...string) *exec.Cmd {
	cmd := repository.Git(ctx, r.Location, args...)
	if target, err := filepath.EvalSymlinks(r.Location); err == nil {
		cmd.Dir = target
	}
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(cmd.Dir))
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
	return strings.TrimSpace(string(out)), repository.Explain(ctx, cmd, err)
}
