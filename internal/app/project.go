package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Glance is a Mind as it is seen from one folder by an agent that must not be
// kept waiting. Nothing that it returns was written by a model or came from an
// item. It is for one goroutine.
type Glance struct {
	app     *App
	folder  string
	project string // the repository that holds folder, if any
	paths   realPaths
	doubted map[string]bool // by key, if the present transaction has read them
}

// OpenGlance opens a Mind without creating, migrating or adopting one. It returns nil if there is none.
func OpenGlance(ctx context.Context, o Options, folder string) (*Glance, error) {
	return openGlance(ctx, store.Glance, o, folder)
}

// OpenGlanceAtEdit is OpenGlance after a file has been edited, when there may well be a trip to record.
func OpenGlanceAtEdit(ctx context.Context, o Options, folder string) (*Glance, error) {
	return openGlance(ctx, store.GlanceToWrite, o, folder)
}

func openGlance(ctx context.Context, open func(context.Context, string, string) (*store.Store, error), o Options, folder string) (*Glance, error) {
	path, err := StatePath(o.State)
	if err != nil {
		return nil, err
	}
	name, err := ChosenMind(o.Mind)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, path, name)
	if s == nil {
		return nil, err
	}
	g := &Glance{app: &App{store: s, origin: mind.Origin{Kind: mind.Agent}, now: o.Now, memory: &memory{}}, paths: realPaths{}}
	g.folder = g.paths.of(filepath.Clean(folder))
	g.project, _ = filewatch.Project(g.folder) // outside a repository there is no project
	return g, nil
}

// Close releases the Mind.
func (g *Glance) Close() error { return g.app.Close() }

// Assumptions returns all of the project's assumptions that are in doubt, the
// most pressing first, and then up to limit others, the latest first. It also
// says how many there are in all.
func (g *Glance) Assumptions(ctx context.Context, limit int) (some []Assumption, total int, err error) {
	if g.project == "" {
		return nil, 0, nil
	}
	latest := map[string]bool{}
	found, err := g.examine(ctx, g.inside(g.project), func(tx *store.Tx) (keys []string, err error) {
		all, err := tx.OutlinesFor(g.project)
		if err != nil {
			return nil, err
		}
		_, err = g.readDoubted(tx)
		all = without(all, func(o store.Outline) bool { return !speakable(o) || !g.here(o.Project, filesOf(o)) })
		slices.SortFunc(all, func(a, b store.Outline) int { return cmp.Compare(b.Answered, a.Answered) })
		maybeInDoubt := g.maybeInDoubt(all)
		for i, o := range all {
			if latest[o.Key] = i < limit; latest[o.Key] || maybeInDoubt(o) {
				keys = append(keys, o.Key)
			}
		}
		total = len(all)
		return keys, err
	})
	return without(found.Assumptions, func(a Assumption) bool { return a.Sound() && !latest[a.Key] }), total, err
}

// Edited tests the tripwires on a file and returns the assumptions tied to it.
// With no file, it tests all that lie in the project or, outside one, in the folder.
func (g *Glance) Edited(ctx context.Context, file string) (Examined, error) {
	focus := g.inside(cmp.Or(g.project, g.folder))
	if file != "" {
		focus = g.covering(file)
	}
	return g.examine(ctx, focus, func(tx *store.Tx) (keys []string, err error) {
		all, err := tx.OutlinesOnFiles()
		return keysWhere(func(o store.Outline) bool { return focus.takesIn(filesOf(o)) }, all), err
	})
}

// RestingOn returns, for each key, the keys of the nearest that rest on it, through any depth.
func (g *Glance) RestingOn(ctx context.Context, keys []string) (map[string][]string, error) {
	linked, err := read(ctx, g.app, (*store.Tx).OutlinesLinked)
	above := map[string][]*store.Outline{}
	for i, o := range linked {
		for _, base := range o.RestsOn {
			above[base] = append(above[base], &linked[i])
		}
	}
	resting := map[string][]string{}
	for _, key := range keys {
		seen := map[string]bool{key: true}
		for queue := slices.Clone(above[key]); len(queue) > 0 && len(resting[key]) < mind.RestingShown; queue = queue[1:] {
			if o := queue[0]; !seen[o.Key] {
				if seen[o.Key], queue = true, append(queue, above[o.Key]...); o.Origin != mind.Model {
					resting[key] = append(resting[key], o.Key)
				}
			}
		}
	}
	return resting, err
}

// Doubts returns the assumptions in doubt, of any project. It tests no file.
// It is for the person's status line, so closed sources count for an agent's entries too.
func (g *Glance) Doubts(ctx context.Context) ([]Assumption, error) {
	forPerson, persons := *g, *g.app
	persons.origin.Kind, forPerson.app = mind.Human, &persons
	g = &forPerson
	found, err := g.examine(ctx, fileFocus{}, func(tx *store.Tx) (keys []string, err error) {
		all, err := g.suspects(tx, fileFocus{})
		return keysWhere(speakable, all), err
	})
	return without(found.Assumptions, Assumption.Sound), err
}

// keysWhere returns, once each, the keys of the outlines that pass a test.
func keysWhere(passes func(store.Outline) bool, all []store.Outline) (keys []string) {
	seen := map[string]bool{}
	for _, o := range all {
		if !seen[o.Key] && passes(o) {
			keys, seen[o.Key] = append(keys, o.Key), true
		}
	}
	return keys
}

func (g *Glance) here(project string, files mind.Content) bool {
	return g.project != "" && (project == g.project || g.inside(g.project).takesIn(files))
}

func filesOf(o store.Outline) mind.Content {
	return mind.Content{Dir: o.Dir, IfChanged: o.IfChanged, IfLacks: o.IfLacks}
}

// A model words its entries from what it has read, so they count as outside text.
func byModel(e mind.Entry) bool { return e.Origin.Kind == mind.Model }

func speakable(o store.Outline) bool { return o.Kind.Confident() && o.Origin != mind.Model }
