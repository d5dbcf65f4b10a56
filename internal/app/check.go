package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/input/sharedentry"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A FileCheck is the result of one file tripwire.
type FileCheck struct {
	Key      string        `json:"key"`
	Value    string        `json:"value"`
	Kind     tripwire.Name `json:"kind"`
	Rule     string        `json:"rule"`
	Tripped  bool          `json:"tripped"`
	Untested bool          `json:"untested,omitempty"` // which counts as tripped
	Quote    string        `json:"quote,omitempty"`
	File     string        `json:"file,omitempty"` // from the top of the repository, if it is in it
	Line     int           `json:"line,omitempty"`
	Commit   string        `json:"commit,omitempty"`
	Effect   Impact        `json:"effect,omitempty"`
	Resting  []string      `json:"resting_on_it,omitempty"`
	KeptIn   string        `json:"kept_in,omitempty"` // the file of a shared entry

	probe filewatch.Probe
}

// An Impact is what the checkout's files do to a rule.
type Impact string

// The effects. Only the first fails a check.
const (
	Broken        Impact = "broken"
	AlreadyBroken Impact = "already_broken" // at the base too
	Touched       Impact = "touched"
)

func (c FileCheck) standing() bool { return tripwire.Tripwire{Kind: c.Kind}.Of().Standing }

// A Checked is the result of all the file tripwires.
type Checked struct {
	Checks   []FileCheck           `json:"checks"`
	Mistakes []sharedentry.Mistake `json:"mistakes,omitempty"`
	// Edited has the shared entries whose own files or documents differ from the base. They have no rule.
	Edited []FileCheck `json:"edited,omitempty"`
	OK     bool        `json:"ok"`
}

// CheckFolder tests the rules that apply in a folder: its repository's shared ones and, if there is a Mind on
// this machine, those in it that are not another project's. Given a base, it says what the changes since have done.
func CheckFolder(ctx context.Context, o Options, folder, base string) (result Checked, err error) {
	here := repository.CheckoutOf(folder)
	now, err := Clock()
	if err != nil {
		return result, err
	}
	shared := sharedentry.Read(here.Root, now())
	var stored []mind.Entry
	var linked []store.Outline
	a, err := openIfThere(ctx, o)
	if a != nil {
		defer a.Close()
		if _, err = a.followSet(ctx, here, shared); err == nil {
			_, err = read(ctx, a, func(tx *store.Tx) (_ any, err error) {
				if linked, err = tx.OutlinesLinked(); err == nil {
					stored, err = tx.EntriesOnFiles()
				}
				return nil, err
			})
		}
	}
	if err != nil {
		return result, err
	}
	entries, atHome := applyingIn(here, shared, stored)
	result = Checked{Checks: append([]FileCheck{}, testFiles(ctx, entries...)...), Mistakes: shared.Mistakes}
	if a != nil {
		if err := a.recordChecks(ctx, atHome, without(result.Checks, func(c FileCheck) bool { return c.probe.Confined && here.Root != "" })); err != nil {
			return result, err
		}
	}
	for i, c := range result.Checks {
		if c.Untested || c.Tripped && c.standing() {
			result.Checks[i].Effect = Broken
		} else if c.Tripped {
			result.Checks[i].Effect = Touched
		}
	}
	if base != "" {
		if err := result.compare(ctx, folder, base, here, shared); err != nil {
			return result, err
		}
	}
	result.finish(here, slices.Concat(outlinesOf(shared.Entries), linked))
	return result, ctx.Err()
}

// openIfThere returns nil in place of making a Mind, or of reaching a server, which holds no file tripwires.
func openIfThere(ctx context.Context, o Options) (*App, error) {
	if ServerIn(o.State) != "" {
		return nil, nil
	}
	path, err := StatePath(o.State)
	if _, missing := os.Stat(path); err != nil || errors.Is(missing, fs.ErrNotExist) && !store.IsPostgres(path) {
		return nil, err
	}
	return Open(ctx, o)
}

// applyingIn returns the entries to test in a checkout, and those of them whose trips the Mind keeps, since they were made there.
func applyingIn(here repository.Checkout, shared sharedentry.Set, stored []mind.Entry) (all, atHome []mind.Entry) {
	confirmed := map[string]map[string]string{}
	for _, e := range stored {
		_, gone := os.Stat(e.Dir)
		switch {
		case e.Shared != nil && here.Root != "":
			if here.Is(e.Dir) {
				confirmed[e.Shared.Name] = e.Files
			}
		case here.Root != "" && e.Project != "" && !here.Is(e.Project) && gone == nil: // one that has gone may be this one, moved
		case here.Own(e.Dir) != e.Dir:
			e.Dir = here.Own(e.Dir)
			all = append(all, e)
		default:
			all, atHome = append(all, e), append(atHome, e)
		}
	}
	for _, e := range shared.Entries {
		all = append(all, confirmedAs(e, confirmed[e.Key]))
	}
	return all, atHome
}

// confirmedAs gives a shared entry the digests that a Mind has for it. With none, what is committed counts as confirmed.
func confirmedAs(e mind.Entry, digests map[string]string) mind.Entry {
	e.Files = map[string]string{}
	for _, rule := range e.FileTripwires() {
		e.Files[rule.Arg] = cmp.Or(digests[rule.Arg], filewatch.Committed)
	}
	return e
}

// compare sets each rule's effect by what has changed since a base.
func (r *Checked) compare(ctx context.Context, folder, base string, here repository.Checkout, shared sharedentry.Set) error {
	if _, err := repository.Root(folder); err != nil {
		return fault.Invalid("a base needs a git repository, and "+folder+" is not in one", "run this inside the project")
	}
	commit, err := repository.ForkPoint(ctx, here.Root, base)
	if err != nil {
		return err
	}
	changed, err := repository.Changed(ctx, here.Root, commit)
	if err != nil {
		return err
	}
	var inside []*FileCheck
	var probes []filewatch.Probe
	for i, c := range r.Checks {
		if root, _ := repository.Root(c.probe.Dir); root == here.Root && !c.Untested && filepath.IsLocal(c.probe.Rule.Path()) {
			inside, probes = append(inside, &r.Checks[i]), append(probes, c.probe)
		}
	}
	differences, err := filewatch.Since(ctx, probes, commit)
	for i, d := range differences {
		inside[i].explain(d, slices.Contains(changed, sharedentry.Path(inside[i].Key)))
	}
	r.Edited = editedSince(changed, shared)
	return err
}

// explain sets the effect of a difference. A rule that is itself new or changed is broken by whoever wrote it.
func (c *FileCheck) explain(d filewatch.Difference, rewritten bool) {
	harmful := "-"
	if c.probe.Rule.Of().Forbids {
		harmful = "+"
	}
	harm := without(d.Lines, func(line tripwire.Line) bool { return line.Change != harmful })
	switch {
	case c.Effect == Broken && len(harm) == 0 && !rewritten:
		c.Effect = AlreadyBroken
	case c.Effect == Broken && len(harm) > 0 && (harmful == "+" || c.Line == 0):
		if c.File != harm[0].File || c.Line != harm[0].Number {
			c.quoteChange(harm[0].File, harm, "This change breaks the rule: "+c.Rule+".")
		}
	case c.Effect == Broken:
	case len(d.Files) == 0:
		c.Effect = ""
	default:
		c.Effect = Touched
		c.quoteChange(d.Files[0], d.Lines, "This change touches the rule: "+c.Rule+".")
	}
}

func (c *FileCheck) quoteChange(file string, lines []tripwire.Line, what string) {
	if c.File, c.Line, c.Commit = file, 0, ""; len(lines) > 0 {
		c.File, c.Line = lines[0].File, lines[0].Number
	}
	c.Quote = filewatch.Result{Finding: tripwire.Finding{Wrong: what, Now: lines}}.Quote()
}

func editedSince(changed []string, shared sharedentry.Set) (edited []FileCheck) {
	for _, file := range changed {
		name := strings.TrimSuffix(path.Base(file), path.Ext(file))
		if file == sharedentry.Path(name) {
			c := FileCheck{Key: name, Effect: Touched, File: file, KeptIn: file, Quote: "This change removes the entry."}
			if e := shared.Entry(name); e != nil {
				c.Value, c.Quote = e.Value, "This change adds or edits the entry."
			} else if slices.ContainsFunc(shared.Mistakes, func(m sharedentry.Mistake) bool { return m.File == file }) {
				continue
			}
			edited = append(edited, c)
		}
		for _, e := range shared.Entries {
			if e.WrittenIn != nil && e.WrittenIn.Path == filepath.Join(e.Dir, file) {
				edited = append(edited, FileCheck{
					Key: e.Key, Value: e.Value, Effect: Touched, File: file, Line: e.WrittenIn.Line, KeptIn: sharedentry.Path(e.Key),
					Quote: "This change edits " + file + ", which the entry was taken from.",
				})
			}
		}
	}
	return edited
}

func (r *Checked) finish(here repository.Checkout, linked []store.Outline) {
	r.OK = r.Mistakes == nil
	resting := restingOn(linked)
	for _, checks := range [][]FileCheck{r.Checks, r.Edited} {
		for i := range checks {
			c := &checks[i]
			if r.OK = r.OK && c.Effect != Broken; c.Effect != "" {
				c.Resting = resting(c.Key)
			}
			if c.probe.Confined {
				c.KeptIn = sharedentry.Path(c.Key)
			}
			if c.File != "" && c.probe.Dir != "" && !filepath.IsAbs(c.File) {
				if name, inside := below(here.Root, filepath.Join(realPath(c.probe.Dir), c.File)); inside {
					c.File = name
				}
			}
		}
	}
}

func outlinesOf(entries []mind.Entry) (outlines []store.Outline) {
	for _, e := range entries {
		if o := store.OutlineOf(e); o != nil {
			outlines = append(outlines, *o)
		}
	}
	return outlines
}

// restingOn returns what finds the keys of the nearest entries that rest on one, through any depth. It leaves out a model's.
func restingOn(linked []store.Outline) func(key string) []string {
	above := map[string][]*store.Outline{}
	for i, o := range linked {
		for _, base := range o.RestsOn {
			above[base] = append(above[base], &linked[i])
		}
	}
	return func(key string) (resting []string) {
		seen := map[string]bool{key: true}
		for queue := slices.Clone(above[key]); len(queue) > 0 && len(resting) < mind.RestingShown; queue = queue[1:] {
			if o := queue[0]; !seen[o.Key] {
				if seen[o.Key], queue = true, append(queue, above[o.Key]...); o.Origin != mind.Model {
					resting = append(resting, o.Key)
				}
			}
		}
		return resting
	}
}
