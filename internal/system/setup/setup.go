// Package setup registers the program with an agent's client, by editing that client's own files.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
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
