// Package autostart makes `serve` start when its user logs in.
package autostart

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
	"github.com/mindful-harness/mindful-harness/internal/system/setup"
)

const name = "mindful-harness"

// Options say what to start, and on which system.
type Options struct {
	System  string   // as in runtime.GOOS
	Program string   // an absolute path
	State   string   // empty for the default Mind
	Flags   []string // for serve, each as one word
	DryRun  bool
}

func (o Options) arguments() []string {
	if o.State == "" {
		return append([]string{"serve"}, o.Flags...)
	}
	return append([]string{"serve", "--state", o.State}, o.Flags...)
}

// A Report says how the service stands and what was done, or in a dry run would be.
type Report struct {
	Manager   string   `json:"manager"`
	Path      string   `json:"path"`
	Installed bool     `json:"installed"`
	Running   *bool    `json:"running,omitempty"` // set by Status, where the system can tell
	Changed   bool     `json:"changed"`
	DryRun    bool     `json:"dry_run,omitempty"`
	Content   string   `json:"content,omitempty"`
	Commands  []string `json:"commands,omitempty"`
	Log       string   `json:"log,omitempty"`
	Notes     []string `json:"notes,omitempty"`
}

// Install writes the entry and starts the service. A running one is restarted only if its entry changes.
func Install(ctx context.Context, o Options) (Report, error) {
	if err := o.check(); err != nil {
		return Report{}, err
	}
	m, r, before, err := look(o)
	if err != nil {
		return r, err
	}
	content, err := m.entry(o)
	if err != nil {
		return r, err
	}
	r.Changed = !bytes.Equal(before, []byte(content))
	r.Notes = append(r.Notes, "The service does not get your shell's variables, so a password or an API key that is kept in one will be missing. "+
		"Give sources their passwords from the keyring or a command, and a model its key by model.key or model.key_command.")
	if o.DryRun {
		r.Content = content
	} else if err := m.reach(ctx); err != nil {
		return r, err
	} else if r.Changed {
		if err := write(m.path, content); err != nil {
			return r, err
		}
	}
	r.Installed = r.Installed || !o.DryRun
	loaded := m.loaded != nil && m.loaded.succeeds(ctx)
	if loaded && r.Changed {
		if err := r.run(ctx, m.stop); err != nil {
			return r, err
		}
		// launchd unloads in its own time, and until then refuses to load.
		for end := time.Now().Add(30 * time.Second); !o.DryRun && m.loaded.succeeds(ctx) && time.Now().Before(end); {
			time.Sleep(100 * time.Millisecond)
		}
	}
	return r, r.run(ctx, m.start(r.Changed, loaded))
}

// Uninstall stops the service and removes its entry. The Mind is kept.
func Uninstall(ctx context.Context, o Options) (Report, error) {
	m, r, _, err := look(o)
	if err != nil || !r.Installed {
		return r, err
	}
	r.Changed = true
	reached := m.reach(ctx) == nil
	if !reached || m.stop == nil {
		r.Notes = append(r.Notes, "If `serve` is running now, it was not stopped.")
	} else if m.loaded == nil || m.loaded.succeeds(ctx) {
		if err := r.run(ctx, m.stop); err != nil {
			return r, err
		}
	}
	if !o.DryRun {
		if err := os.Remove(m.path); err != nil {
			return r, private.Explain(err)
		}
		r.Installed = false
	}
	if reached {
		err = r.run(ctx, m.forget)
	}
	return r, err
}

// Status says whether the service is installed and running.
func Status(ctx context.Context, o Options) (Report, error) {
	m, r, _, err := look(o)
	if err != nil {
		return r, err
	}
	if err := m.reach(ctx); err != nil {
		r.Notes = append(r.Notes, err.Error())
	} else if m.running != nil {
		r.Running = new(m.running(ctx))
	}
	return r, ctx.Err()
}

// look finds the system's manager and our present entry, if any.
func look(o Options) (m manager, r Report, entry []byte, err error) {
	if os.Geteuid() == 0 && os.Getenv("SUDO_USER") != "" {
		return m, r, nil, fault.Refused("the service belongs to a user, and under sudo it would be root's", "run this again without sudo")
	}
	if m, err = managerOf(o.System); err != nil {
		return m, r, nil, err
	}
	entry, err = os.ReadFile(m.path)
	r = Report{Manager: m.name, Path: m.path, Log: m.log, Installed: err == nil, DryRun: o.DryRun}
	if errors.Is(err, fs.ErrNotExist) {
		return m, r, nil, nil
	}
	return m, r, entry, private.Explain(err)
}

func (o Options) check() error {
	if setup.Temporary(o.Program) {
		return fault.Refused(o.Program+" is a temporary build made by `go run`, which Go will delete",
			"run `go install ./cmd/mindful-harness`, then install the service with the installed program")
	}
	for _, path := range []string{o.Program, o.State} {
		if !writable(path) {
			return fault.Invalid("the path "+path+" has a character that a service's entry cannot hold", "use a plainer path")
		}
	}
	for _, flag := range o.Flags {
		if !writable(flag) || strings.Contains(flag, `"`) {
			return fault.Invalid(flag+" has a character that a service's entry cannot hold", "give it a plainer value")
		}
	}
	return nil
}

func writable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

func write(path, content string) error {
	if err := private.Folder(filepath.Dir(path)); err != nil {
		return err
	}
	return private.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

func (r *Report) run(ctx context.Context, commands []command) error {
	for _, c := range commands {
		if r.Commands = append(r.Commands, c.String()); r.DryRun {
			continue
		}
		if said, err := c.run(ctx); err != nil {
			return fault.Failed("`"+c.String()+"` failed: "+said, "mend that, and run this again")
		}
	}
	return nil
}
