package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/input/sharedentry"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A repository's files say what its shared entries are. The Mind keeps a copy of each, to set against what it reads.

// Followed is what came of reading a repository's shared entries.
type Followed struct {
	Added, Changed int // the second counts the first too
	Mistakes       []sharedentry.Mistake
}

// Follow brings the Mind's copies in line with the repository that holds a folder.
func (a *App) Follow(ctx context.Context, folder string) (Followed, error) {
	here := repository.CheckoutOf(a.reachable(folder))
	if here.Root == "" || !a.asOf.IsZero() {
		return Followed{}, a.caller.Needs(ReadMind)
	}
	shared := sharedentry.Read(here.Root, a.Now())
	if shared.Entries == nil { // Check notices files that have gone
		return Followed{Mistakes: shared.Mistakes}, nil
	}
	return a.followSet(ctx, here, shared)
}

// follow also does for a checkout that has gone, which leaves no entries.
func (a *App) follow(ctx context.Context, root string) (Followed, error) {
	here := repository.CheckoutOf(root)
	if here.Root != root {
		here = repository.CheckoutOf("")
		here.Root = root
	}
	return a.followSet(ctx, here, sharedentry.Read(root, a.Now()))
}

func (a *App) followSet(ctx context.Context, here repository.Checkout, shared sharedentry.Set) (done Followed, err error) {
	if done.Mistakes = shared.Mistakes; here.Root == "" {
		return done, nil
	}
	a = a.writingAs(mind.Origin{Kind: mind.Repository})
	var holdings []Holding
	var removed []mind.Entry
	_, err = read(ctx, a, func(tx *store.Tx) (any, error) {
		for _, e := range foundationsFirst(shared) {
			key, mine, err := copyOf(tx, here, e.Key)
			if err != nil {
				return nil, err
			}
			if e.Shared = (&mind.Sharing{Name: e.Key, Digest: sharedentry.Digest(e)}); isCurrent(mine, e) {
				continue
			}
			h := Holding{Kind: e.Kind, Key: key, Reason: "read from " + sharedentry.Path(e.Key), InView: Seeing()}
			if h.Draft, err = a.draftOfShared(tx, here, e, mine); err != nil {
				return nil, err
			}
			holdings = append(holdings, h)
		}
		stored, err := tx.EntriesOnFiles()
		removed = without(stored, func(e mind.Entry) bool {
			return e.Shared == nil || e.Dir != here.Root || sharedentry.Has(e.Dir, e.Shared.Name)
		})
		return nil, err
	})
	if err != nil {
		return done, err
	}
	for _, h := range holdings {
		changed, err := a.hold(ctx, h)
		switch _, ours := errors.AsType[*fault.Error](err); {
		case ours && fault.CodeOf(err) != fault.CodeFailed:
			done.Mistakes = append(done.Mistakes, sharedentry.Mistake{File: sharedentry.Path(h.Draft.Shared.Name), Line: 1, Message: "your Mind cannot take this: " + err.Error()})
		case err != nil:
			return done, err
		case changed.Action == mind.Create:
			done.Added++
			fallthrough
		default:
			done.Changed++
		}
	}
	for _, e := range removed {
		_, err := a.Respond(ctx, Response{Action: mind.Retire, Key: e.Key, Base: e.Revision, Reason: sharedentry.Path(e.Shared.Name) + " is gone", InView: Seeing()})
		if err == nil {
			done.Changed++
		} else if code := fault.CodeOf(err); code != fault.CodeRefused && code != fault.CodeStale { // one that mail has tripped waits for its answer
			return done, err
		}
	}
	return done, nil
}

// isCurrent reports whether a copy needs no change. It follows the checkout that it was first read in, while that has the file.
func isCurrent(mine *mind.Entry, e mind.Entry) bool {
	switch {
	case mine == nil:
		return false
	case mine.Dir == e.Dir:
		return mine.Shared.Digest == e.Shared.Digest
	}
	return sharedentry.Has(mine.Dir, e.Key)
}

func foundationsFirst(shared sharedentry.Set) (ordered []mind.Entry) {
	seen := map[string]bool{}
	var visit func(e *mind.Entry)
	visit = func(e *mind.Entry) {
		if e != nil && !seen[e.Key] {
			seen[e.Key] = true
			for _, name := range e.RestsOn {
				visit(shared.Entry(name))
			}
			ordered = append(ordered, *e)
		}
	}
	for i := range shared.Entries {
		visit(&shared.Entries[i])
	}
	return ordered
}

// copyOf returns the key of a shared entry in the Mind, and its copy if there is one. Where another entry has
// its name, the repository's goes in front, so that a file never takes over what is not its own.
func copyOf(tx *store.Tx, here repository.Checkout, name string) (key string, mine *mind.Entry, err error) {
	for attempt := 0; ; attempt++ {
		if key = name; attempt > 0 {
			key = filepath.Base(here.Root) + strings.Repeat("'", attempt-1) + "/" + name
		}
		e, err := tx.Entry(key)
		if err != nil || e == nil || e.Status == mind.Undone {
			return key, nil, err
		}
		if e.Shared == nil || e.Shared.Name != name {
			continue
		}
		if _, err := os.Stat(e.Dir); errors.Is(err, fs.ErrNotExist) || here.Is(e.Dir) {
			return key, e, nil
		}
	}
}

// draftOfShared returns all that a file says, in the Mind's keys.
func (a *App) draftOfShared(tx *store.Tx, here repository.Checkout, e mind.Entry, mine *mind.Entry) (d mind.Draft, err error) {
	d = e.Draft(e.Kind)
	for i, name := range d.RestsOn {
		if d.RestsOn[i], _, err = copyOf(tx, here, name); err != nil {
			return d, err
		}
	}
	if e.WrittenIn == nil {
		return d, nil
	}
	if d.WrittenIn = new(*e.WrittenIn); mine != nil && mine.WrittenIn != nil && mine.WrittenIn.Path == e.WrittenIn.Path {
		*d.WrittenIn = *mine.WrittenIn
		d.WrittenIn.Line = e.WrittenIn.Line
	} else if path, err := a.ProjectFile(here.Root, e.WrittenIn.Path); err == nil { // so that it is no evidence for its own entry
		for part := range format.Walk(path, format.Options{}) {
			for _, it := range part.Parse().Items {
				d.WrittenIn.Identity, d.WrittenIn.Digest = it.Identity, it.Digest
			}
			break
		}
	}
	return d, nil
}

// sharing turns a change into one that also goes to the repository at root, and returns the entry as its file will have it.
// Where there is a file, the change is made to that, so that what was revised in private stays private.
func (a *App) sharing(tx *store.Tx, c mind.Change, root string) (_ mind.Change, file mind.Entry, err error) {
	c, before, err := c.Prepared(tx.Entry)
	if err = cmp.Or(err, a.caller.Needs(WatchFiles)); err != nil {
		return c, file, err
	}
	here, shared, name := repository.CheckoutOf(root), sharedentry.Read(root, tx.Now), c.Key
	if before != nil && before.Shared != nil && before.Status != mind.Undone {
		if name = before.Shared.Name; !here.Is(before.Dir) && sharedentry.Has(before.Dir, name) {
			return c, file, fault.Invalid(fmt.Sprintf("%q is kept in the repository at %s", c.Key, before.Dir), "choose another key")
		}
	}
	if err := sharedentry.CheckName(name); err != nil {
		return c, file, err
	}
	if existing := shared.Entry(name); existing != nil {
		if c.Key, before, err = copyOf(tx, here, name); err != nil {
			return c, file, err
		}
		d, err := a.draftOfShared(tx, here, *existing, before)
		if err != nil {
			return c, file, err
		}
		confident := c.Draft.Confidence != nil || existing.Kind.Confident()
		content := c.Draft.Over(d.Over(mind.Content{}, tx.Now), tx.Now)
		if c.Draft = content.Draft(existing.Kind); confident {
			c.Draft.Confidence = &content.Confidence
		}
	}
	_, applied, err := a.prepare(tx, c, mind.Mark{At: tx.Now})
	if err != nil {
		return c, file, err
	}
	e := applied.Revision().Entry
	if e.Content, err = fromTop(e.Content, root); err != nil {
		return c, file, err
	}
	file = e
	file.Key, file.RestsOn = name, nil
	for _, key := range e.RestsOn {
		base, err := tx.Entry(key)
		if err != nil || base.Shared == nil || !here.Is(base.Dir) || shared.Entry(base.Shared.Name) == nil {
			return c, file, cmp.Or(err, fault.Invalid(fmt.Sprintf("a shared entry cannot rest on %q, which is not in this repository", key), "share that one first"))
		}
		file.RestsOn = append(file.RestsOn, base.Shared.Name)
	}
	e.Shared = &mind.Sharing{Name: name, Digest: sharedentry.Digest(file)}
	c.Draft = e.Draft(e.Kind)
	return c, file, nil
}

// fromTop writes the paths of some rules from the top of a repository.
func fromTop(c mind.Content, root string) (mind.Content, error) {
	c = c.Clone()
	for kind, list := range c.Listed {
		for i, arg := range *list {
			if !kind.ReadsFiles() {
				break
			}
			typed := kind.Path(arg)
			whole := filepath.Join(realPath(c.Dir), typed)
			if filepath.IsAbs(typed) {
				whole = realPaths{}.of(filepath.Clean(typed))
			}
			name, _ := filepath.Rel(root, whole) // CheckPaths refuses what is not inside
			(*list)[i] = strings.Replace(arg, typed, cmp.Or(filepath.ToSlash(name), typed), 1)
		}
	}
	c.Dir, c.Project = root, root
	return c, sharedentry.CheckPaths(c.Rules)
}

// keepsFileRules refuses a private change to where a shared entry looks, since its rules are the repository's.
func keepsFileRules(before *mind.Entry, c mind.Change) error {
	if before == nil || before.Shared == nil || before.Status == mind.Undone || c.Draft.Shared != nil || c.Draft.Dir == nil && reflect.ValueOf(c.Draft.OnFiles()).IsZero() {
		return nil
	}
	return fault.Invalid(fmt.Sprintf("the file tripwires of %q are the repository's", before.Key), "add --shared, or edit "+sharedentry.Path(before.Shared.Name))
}

// notShared says that a change has been made to the Mind's copy alone.
func notShared(e mind.Entry, c mind.Change) []string {
	switch {
	case e.Shared == nil || c.Draft.Shared != nil || c.Origin.Kind == mind.Repository:
	case c.Action == mind.Hold:
		return []string{sharedentry.Path(e.Shared.Name) + " is unchanged, so only your Mind has this; add --shared to write it there"}
	case e.Status != mind.Open:
		return []string{"`check` and the hooks use it until you delete " + sharedentry.Path(e.Shared.Name)}
	}
	return nil
}

// SharedIn returns the file of a shared entry, or "".
func (e Entry) SharedIn() string {
	if e.Shared == nil {
		return ""
	}
	return filepath.Join(e.Dir, sharedentry.Path(e.Shared.Name))
}
