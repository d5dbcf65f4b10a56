package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// ProjectOf returns the git repository that holds the folder where an agent works.
func ProjectOf(folder string) (string, error) {
	if folder == "" {
		return "", fault.Invalid("this server works in no folder", "leave the project out")
	}
	return repository.Root(folder)
}

// Place ties an agent's holding to the folder where it works. A new entry
// belongs to that folder's repository unless scoped says otherwise, and file
// tripwires may not leave the folder, since their results tell what a file holds.
func (a *App) Place(ctx context.Context, h Holding, folder string, scoped *bool) (Holding, error) {
	if err := a.mayDraft(&h.Draft); err != nil {
		return h, err
	}
	folder = a.reachable(folder)
	if h.Draft.ReadsFiles() {
		var names []string
		for _, rule := range h.Draft.FileTripwires() {
			names = append(names, rule.Path())
		}
		if err := a.confine(folder, names...); err != nil {
			return h, err
		}
		h.Draft.Dir = &folder
	}
	project, noProject := ProjectOf(folder)
	switch {
	case scoped == nil && noProject == nil:
		return read(ctx, a, func(tx *store.Tx) (Holding, error) {
			e, err := tx.Entry(h.Key)
			if e == nil || e.Status == mind.Undone {
				h.Draft.Project = &project
			}
			return h, err
		})
	case scoped != nil && *scoped:
		h.Draft.Project = &project
		return h, noProject
	case scoped != nil:
		h.Draft.Project = new("")
	}
	return h, nil
}

// ProjectFile returns the whole path of a file that an agent names, if that is in the folder where it works.
func (a *App) ProjectFile(folder, name string) (string, error) {
	if err := cmp.Or(a.caller.Needs(UseServerFiles), a.confine(folder, cmp.Or(name, ".."))); err != nil {
		return "", err
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // a link in a folder could lead anywhere
		return "", fault.Invalid(fmt.Sprintf("%q is not a file", name), "name one document")
	}
	return name, nil
}

func (a *App) confine(folder string, names ...string) error {
	// Desktop hosts start a server in the home folder, or at the top of the disk.
	home, _ := os.UserHomeDir()
	if folder == "" || filepath.Dir(folder) == folder || folderHolds(folder, home) {
		return fault.Refused("this server was not started in a project's folder, so it reads no files", "use revise_if instead")
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if name != "" && (!staysIn(root, name) || a.isState(folder, name)) { // the locks speak for a blank one
			return fault.Refused(fmt.Sprintf("%q is not one of the project's files", name),
				"give a path inside "+folder+", without .. or a link that leads out")
		}
	}
	return nil
}

// staysIn follows links as far as the path exists.
func staysIn(root *os.Root, name string) bool {
	if slices.Contains(strings.Split(filepath.ToSlash(name), "/"), "..") {
		return false
	}
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(root.Name(), name)
	}
	if !filepath.IsLocal(name) {
		return false
	}
	if wild := strings.IndexAny(name, "*?"); wild >= 0 && os.PathSeparator == '\\' {
		name = filepath.Dir(name[:wild] + "x") // Windows refuses to look for such a name
	}
	_, err := root.Stat(name)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// isState finds the Mind's own files, which hold the text of closed sources.
func (a *App) isState(folder, name string) bool {
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	return !a.Postgres() && strings.HasPrefix(strings.ToLower(realPath(name)), strings.ToLower(realPath(a.store.Path())))
}

// folderHolds reports whether path is the folder, or inside it.
func folderHolds(folder, path string) bool {
	rest, err := filepath.Rel(realPath(folder), realPath(path))
	return folder != "" && path != "" && err == nil && filepath.IsLocal(rest)
}

func realPath(path string) string {
	path, _ = filepath.Abs(path) // empty if the working folder is gone
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(parent, filepath.Base(path))
	}
	return path
}
