// Package setup registers the program with an agent's client, by editing that client's own files.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// name is the server's name in every client, and the program's usual one.
const name = "mindful-harness"

// Options say what to register, and where.
type Options struct {
	Client  string
	Program string // the absolute path of the binary
	State   string // the absolute path or the address of the Mind, or empty for the default
	Mind    string // which of the Minds there, or empty for the default
	Remove  bool
	DryRun  bool
}

// A Report says what was changed or, in a dry run, what would be.
type Report struct {
	Client  string   `json:"client"`
	DryRun  bool     `json:"dry_run"`
	Changes []Change `json:"changes"`
	Notes   []string `json:"notes"`
	Next    []string `json:"next"`
}

// A Change is what happens to one file. Its details quote only our own
// settings, as their neighbours often hold keys.
type Change struct {
	Path    string   `json:"path"`
	Action  string   `json:"action"` // create, update or delete
	Details []string `json:"details"`
}

// A plan works out every edit before any is made, so that one bad file stops them all.
type plan struct {
	Options
	edits []edit
	notes []string
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// Run adds the program to a client's settings, or takes it out.
func Run(o Options) (Report, error) {
	c, err := clientNamed(o.Client)
	if err != nil {
		return Report{}, err
	}
	p := &plan{Options: o, notes: []string{}}
	if !o.Remove {
		if err := p.checkPaths(); err != nil {
			return Report{}, err
		}
	}
	at, err := findFolders()
	if err != nil {
		return Report{}, err
	}
	if err := c.plan(p, at); err != nil {
		return Report{}, err
	}
	if !o.DryRun {
		if err := apply(p.edits); err != nil {
			return Report{}, err
		}
	}
	report := Report{Client: c.name, DryRun: o.DryRun, Changes: []Change{}, Notes: p.notes, Next: []string{}}
	for _, e := range p.edits {
		report.Changes = append(report.Changes, Change{Path: e.path, Action: e.action(), Details: e.details})
	}
	if !o.Remove && !o.DryRun {
		report.Next = c.next
	}
	return report, nil
}

func (p *plan) checkPaths() error {
	for _, path := range []string{p.Program, p.State} {
		if strings.Contains(path, "${") {
			return fault.Invalid("a client would read the ${ in "+path+" as a variable", "use a path without it")
		}
	}
	if Temporary(p.Program) {
		p.note("%s is a temporary build made by `go run`, and the agent will lose it when Go deletes it. "+
			"Run `go install ./cmd/mindful-harness`, then run setup again with the installed program.", p.Program)
	}
	return nil
}

// args returns the arguments that run a command on the chosen Mind.
func (p *plan) args(command string) []string {
	args := []string{command}
	if p.State != "" {
		args = append(args, "--state", p.State)
	}
	if p.Mind != "" {
		args = append(args, "--mind", p.Mind)
	}
	return args
}

// serverArgs keeps the flags, such as --tools, that the user added to an earlier registration.
func (p *plan) serverArgs(former []string) []string {
	args := p.args("mcp")
	if !slices.Contains(former, "mcp") || !strings.HasPrefix(former[0], "--state") && former[0] != "mcp" {
		return args
	}
	for i, arg := range former {
		state := arg == "--state" || strings.HasPrefix(arg, "--state=") || i > 0 && former[i-1] == "--state"
		mind := arg == "--mind" || strings.HasPrefix(arg, "--mind=") || i > 0 && former[i-1] == "--mind"
		if arg != "mcp" && !state && !mind {
			args = append(args, arg)
		}
	}
	return args
}

// Program returns the absolute path of the running binary. It prefers the name
// it was started by, since a package manager's link outlives the version behind it.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if started, err := exec.LookPath(os.Args[0]); err == nil {
		a, errA := os.Stat(started)
		b, errB := os.Stat(self)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			self = started
		}
	}
	return filepath.Abs(self)
}

// Temporary reports whether a binary is where `go run` builds it, or in Go's build cache.
func Temporary(program string) bool {
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`).MatchString(filepath.ToSlash(program))
}

// shellLine is for settings that a shell reads. On Windows that is Git Bash.
func (p *plan) shellLine(command string) string {
	words := append([]string{p.Program}, p.args(command)...)
	for i, word := range words {
		words[i] = quote(filepath.ToSlash(word))
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	if regexp.MustCompile(`^[\w@:./-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// runs reports whether a shell line is our command and nothing more. A line
// that the user has built around it is theirs.
func runs(line string, programs []string, command string) bool {
	const word = `(?:'[^']*'|\\'|[\w@:./~-])+`
	match := regexp.MustCompile(`^(` + word + `) ` + command + `(?: --state ` + word + `)?(?: --mind ` + word + `)?$`).FindStringSubmatch(line)
	if match == nil {
		return false
	}
	return strings.TrimSuffix(path.Base(strings.Trim(match[1], "'")), ".exe") == name ||
		slices.ContainsFunc(programs, func(program string) bool { return quote(filepath.ToSlash(program)) == match[1] })
}

const byteOrderMark = "\ufeff"

// A file is a client's file as it was found.
type file struct {
	path    string
	target  string // where path leads, through any links
	content []byte // nil if there is no file
	mode    fs.FileMode
}

// An edit gives a file new content, or deletes it if that is nil.
type edit struct {
	file
	after   []byte
	details []string
}

func (e edit) action() string {
	switch {
	case e.after == nil:
		return "delete"
	case e.content == nil:
		return "create"
	}
	return "update"
}

func load(path string) (file, error) {
	f := file{path: path, target: follow(path), mode: private.FileMode}
	info, err := private.Inspect(f.target)
	if info == nil {
		return f, err
	}
	f.mode = info.Mode().Perm()
	f.content, err = os.ReadFile(f.target)
	return f, private.Explain(err)
}

// follow resolves links, even one to a file that is not there yet.
func follow(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// text splits off the mark that some Windows editors put first.
func (f file) text() (mark, body []byte) {
	body = bytes.TrimPrefix(f.content, []byte(byteOrderMark))
	return slices.Clone(f.content[:len(f.content)-len(body)]), body
}

func (f file) newline() string {
	if bytes.Contains(f.content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// refuse explains why a file, and so every other, is left as it is.
func (f file) refuse(why, remedy string) error {
	return fault.Failed(f.path+" "+why+", so nothing was changed", remedy)
}

func (f file) unparsed(cause error) error {
	return f.refuse("cannot be parsed ("+cause.Error()+")", "mend the file, and run setup again")
}

func (p *plan) change(f file, after []byte, details ...string) error {
	if f.mode&0o200 == 0 {
		return f.refuse("is read-only", "make it writable, and run setup again")
	}
	p.edits = append(p.edits, edit{file: f, after: after, details: details})
	return nil
}

// apply makes the edits. If one fails, it takes back those before it.
func apply(edits []edit) error {
	for i, e := range edits {
		if err := e.put(e.after); err != nil {
			for _, done := range slices.Backward(edits[:i]) {
				err = errors.Join(err, done.put(done.content))
			}
			return err
		}
	}
	return nil
}

func (f file) put(content []byte) error {
	if content == nil {
		err := os.Remove(f.target)
		if filepath.Base(f.target) == skillFile {
			_ = os.Remove(filepath.Dir(f.target)) // fails, rightly, if the user keeps anything else there
		}
		return private.Explain(err)
	}
	if err := private.Folder(filepath.Dir(f.target)); err != nil {
		return err
	}
	err := private.Write(f.target, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return private.Explain(os.Chmod(f.target, f.mode))
}
