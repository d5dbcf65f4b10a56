package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A HookView is a Mind as it is seen from one folder by an agent that must not be
// kept waiting. Nothing that it returns was written by a model or came from an
// item. It is for one goroutine.
type HookView struct {
	app     *App
	folder  string
	project string // the repository that holds folder, if any
	paths   realPaths
	doubted map[string]bool // by key, if the present transaction has read them
}

// OpenHookView opens a Mind without creating, migrating or adopting one. It returns nil if there is none.
func OpenHookView(ctx context.Context, o Options, folder string) (*HookView, error) {
	return openHookView(ctx, store.OpenReadOnly, o, folder)
}

// OpenHookViewAtEdit is OpenHookView after a file has been edited, when there may well be a trip to record.
func OpenHookViewAtEdit(ctx context.Context, o Options, folder string) (*HookView, error) {
	return openHookView(ctx, store.OpenBriefly, o, folder)
}

func openHookView(ctx context.Context, open func(context.Context, string, string) (*store.Store, error), o Options, folder string) (*HookView, error) {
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
	g := &HookView{app: &App{store: s, caller: Caller{Role: Operator, Origin: mind.Origin{Kind: mind.Agent}}, now: o.Now, memory: &memory{}}, paths: realPaths{}}
	g.folder = g.paths.of(filepath.Clean(folder))
	g.project, _ = filewatch.Project(g.folder) // outside a repository there is no project
	return g, nil
}

// Close releases the Mind.
func (g *HookView) Close() error { return g.app.Close() }

// Assumptions returns all of the project's assumptions that are in doubt, the
// most pressing first, and then up to limit others, the latest first. It also
// says how many there are in all.
func (g *HookView) Assumptions(ctx context.Context, limit int) (some []Assumption, total int, err error) {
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
func (g *HookView) Edited(ctx context.Context, file string) (Examined, error) {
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
func (g *HookView) RestingOn(ctx context.Context, keys []string) (map[string][]string, error) {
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
func (g *HookView) Doubts(ctx context.Context) ([]Assumption, error) {
	forPerson := *g
	forPerson.app = g.app.writingAs(mind.Origin{Kind: mind.Human})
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

func (g *HookView) here(project string, files mind.Content) bool {
	return g.project != "" && (project == g.project || g.inside(g.project).takesIn(files))
}

func filesOf(o store.Outline) mind.Content {
	return mind.Content{Dir: o.Dir, Rules: o.Rules}
}

// A model words its entries from what it has read, so they count as outside text.
func byModel(e mind.Entry) bool { return e.Origin.Kind == mind.Model }

func speakable(o store.Outline) bool { return o.Kind.Claims() && o.Origin != mind.Model }

// A fileFocus picks the file tripwires to test. The zero value picks none.
type fileFocus struct {
	picks  func(dir string, rule tripwire.Tripwire) bool
	edited bool // what it picks is known to have been written to
}

func (f fileFocus) rules(c mind.Content) []tripwire.Tripwire {
	return slices.DeleteFunc(c.FileTripwires(), func(rule tripwire.Tripwire) bool { return f.picks == nil || !f.picks(c.Dir, rule) })
}

func (f fileFocus) takesIn(c mind.Content) bool { return len(f.rules(c)) > 0 }

// inside picks the tripwires that lie in a folder.
func (g *HookView) inside(folder string) fileFocus {
	return fileFocus{picks: func(dir string, rule tripwire.Tripwire) bool {
		root, pattern := g.place(dir, rule)
		_, ok := below(folder, filepath.Join(root, pattern))
		return ok
	}}
}

// covering picks the tripwires that look at a file.
func (g *HookView) covering(file string) fileFocus {
	if !filepath.IsAbs(file) {
		file = filepath.Join(g.folder, file)
	}
	// The file may be watched by its own name or, if it is a link, by its target's.
	names := []string{filepath.Join(g.paths.of(filepath.Dir(file)), filepath.Base(file)), g.paths.of(file)}
	return fileFocus{edited: true, picks: func(dir string, rule tripwire.Tripwire) bool {
		root, pattern := g.place(dir, rule)
		return slices.ContainsFunc(names, func(file string) bool {
			name, ok := below(root, file)
			// A pattern may also be the plain name of a file or a folder.
			return ok && (strings.HasPrefix(name+"/", pattern+"/") || pattern == "." || doublestar.MatchUnvalidated(pattern, name))
		})
	}}
}

// place returns the real folder in which a file tripwire looks, and what it looks for there.
func (g *HookView) place(dir string, rule tripwire.Tripwire) (root, pattern string) {
	root, pattern = doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(rule.Path())))
	if !filepath.IsAbs(root) {
		root = filepath.Join(dir, root)
	}
	return g.paths.of(root), pattern
}

// below returns path as it is written from folder, if it is in it.
func below(folder, path string) (string, bool) {
	name, err := filepath.Rel(folder, path)
	return filepath.ToSlash(name), folder != "" && err == nil && filepath.IsLocal(name)
}

// realPaths remembers where paths lead once their symlinks are followed.
type realPaths map[string]string

// of follows the links in as much of path as exists.
func (known realPaths) of(path string) string {
	resolved, ok := known[path]
	if ok {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	resolved = filepath.Join(known.of(parent), filepath.Base(path))
	if info, err := os.Lstat(resolved); err == nil && (info.Mode()&os.ModeSymlink != 0 || runtime.GOOS == "windows") {
		if target, err := filepath.EvalSymlinks(resolved); err == nil { // which on Windows also spells out short names
			resolved = target
		}
	}
	known[path] = resolved
	return resolved
}

// suspects outlines the entries that are in doubt, or may be once the files in
// focus have been tested. It rules out most others without loading them.
func (g *HookView) suspects(tx *store.Tx, focus fileFocus) ([]store.Outline, error) {
	suspects, err := g.readDoubted(tx)
	if err != nil {
		return nil, err
	}
	all, revised, err := tx.OutlinesShakable()
	restsOn, shaky := make(map[string][]string, len(all)), map[string]bool{}
	for _, o := range all {
		if restsOn[o.Key] = o.RestsOn; o.Expects || focus.takesIn(filesOf(*o)) {
			shaky[o.Key] = true
		}
	}
	// For each entry, the latest place in history at which it or anything below it may have moved.
	latest := make(map[string]int64, len(all))
	var below func(keys []string) int64
	below = func(keys []string) (seq int64) {
		for _, key := range keys {
			if _, known := latest[key]; !known {
				if latest[key] = revised[key]; g.doubted[key] || shaky[key] {
					latest[key] = math.MaxInt64
				}
				latest[key] = max(latest[key], below(restsOn[key]))
			}
			seq = max(seq, latest[key])
		}
		return seq
	}
	for _, o := range all {
		if g.doubted[o.Key] || shaky[o.Key] || below(o.RestsOn) > o.Answered {
			suspects = append(suspects, *o)
		}
	}
	return suspects, err
}

// maybeInDoubt returns a test that rules out, among some entries, those with no
// doubt of their own that rest only on unchanged ones which stand alone.
func (g *HookView) maybeInDoubt(among []store.Outline) func(store.Outline) bool {
	shaky := func(o store.Outline) bool {
		return g.doubted[o.Key] || o.Expects || o.ReadsFiles()
	}
	firmSince := map[string]int64{}
	for _, o := range among {
		if !shaky(o) && len(o.RestsOn) == 0 {
			firmSince[o.Key] = o.Revision
		}
	}
	return func(o store.Outline) bool {
		return shaky(o) || slices.ContainsFunc(o.RestsOn, func(base string) bool {
			since, firm := firmSince[base]
			return !firm || since > o.Answered
		})
	}
}

// readDoubted outlines the entries that have an unanswered trip or challenge, and notes their keys.
func (g *HookView) readDoubted(tx *store.Tx) ([]store.Outline, error) {
	doubted, err := tx.OutlinesDoubted()
	g.doubted = make(map[string]bool, len(doubted))
	for _, o := range doubted {
		g.doubted[o.Key] = true
	}
	return doubted, err
}

// doubtsAbout first finds out more cheaply whether there are any, since most entries have none.
func (g *HookView) doubtsAbout(tx *store.Tx, e mind.Entry) (_ []mind.Evidence, err error) {
	doubted := g.doubted[e.Key]
	if g.doubted == nil || !e.Watched() {
		doubted, err = tx.Doubted(e.Key, e.Seen.Seq)
	}
	if err != nil || !doubted && len(e.Expects) == 0 {
		return nil, err
	}
	if e.Personal() {
		return tx.BareDoubts(e.Key)
	}
	v, err := g.app.agentFilter(tx)
	if err != nil {
		return nil, err
	}
	live, err := tx.LiveEvidenceOf([]string{e.Key})
	if err == nil {
		live, err = v.liveEvidence(tx, e, live)
	}
	return without(live, mind.Evidence.OfFile), err
}

// An Assumption is a belief, piece of knowledge or decision, in its holder's words.
type Assumption struct {
	Key, Value   string
	Kind         mind.Kind
	Confidence   float64
	Unexamined   bool
	Alternatives []string
	Here         bool // it is this project's
	Doubt        Suspicion
}

// A Suspicion says why an assumption may no longer hold. The zero value is no doubt.
type Suspicion struct {
	Kind  mind.AlertKind      // tripped, challenged or dependency
	IDs   []string            // one for each reason, the same until it is answered
	Files []tripwire.Tripwire // the file tripwires among the reasons
	Cause string              // of a dependency: the entry that moved, unless a model wrote it
}

// Sound reports whether nothing puts the assumption in doubt.
func (a Assumption) Sound() bool { return a.Doubt.Kind == "" }

// Examined is what a look at some entries found.
type Examined struct {
	Assumptions []Assumption // the most doubted first
	Mended      []string     // the IDs of file trips that do not hold now
}

// examine loads the chosen entries with what they rest on, tests their file
// tripwires in focus, and records what has changed if nobody else is writing.
func (g *HookView) examine(ctx context.Context, focus fileFocus, choose func(*store.Tx) ([]string, error)) (Examined, error) {
	x, err := read(ctx, g.app, func(tx *store.Tx) (*excerpt, error) {
		g.doubted = nil
		keys, err := choose(tx)
		if err != nil {
			return nil, err
		}
		return g.loadExcerpt(tx, keys)
	})
	if err != nil {
		return Examined{}, err
	}
	results := testInTime(ctx, x.entries, focus)
	found := Examined{Mended: results.mended(x.entries)}
	if moved := x.update(results, g.app.Now()); moved != nil {
		// If this fails, the next look or `check` finds the same and records it.
		_ = g.app.store.TryWrite(ctx, g.app.Now(), func(tx *store.Tx) error { return results.record(tx, moved, x.counters) })
	}
	s := mind.NewState(g.app.Now(), x.entries, slices.Concat(x.evidence, x.fileTrips), nil).At(g.app.Now(), x.sources)
	for _, key := range x.chosen {
		if e, _ := s.Entry(key); e.Kind.Claims() && !byModel(e) {
			found.Assumptions = append(found.Assumptions, Assumption{
				Key: e.Key, Value: e.Value, Kind: e.Kind, Confidence: e.Confidence, Unexamined: e.Overconfident() || e.Assumed(),
				Alternatives: e.Alternatives, Here: g.here(e.Project, e.Content), Doubt: doubtOn(s, e),
			})
		}
	}
	order := []mind.AlertKind{mind.AlertTripped, mind.AlertChallenged, mind.AlertDependency, ""}
	slices.SortStableFunc(found.Assumptions, func(a, b Assumption) int {
		return cmp.Compare(slices.Index(order, a.Doubt.Kind), slices.Index(order, b.Doubt.Kind))
	})
	return found, nil
}

// An excerpt is as much of a Mind as it takes to say whether some entries are in doubt.
type excerpt struct {
	chosen    []string
	entries   []mind.Entry
	evidence  []mind.Evidence
	fileTrips []mind.Evidence
	sources   []mind.Source
	counters  store.Counters
}

func (g *HookView) loadExcerpt(tx *store.Tx, keys []string) (x *excerpt, err error) {
	x = &excerpt{chosen: keys, counters: tx.Counters()}
	seen := map[string]bool{}
	for queue := slices.Clone(keys); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		e, err := tx.Entry(queue[0])
		if err != nil {
			return nil, err
		}
		if e == nil || e.Status == mind.Undone {
			continue
		}
		doubts, err := g.doubtsAbout(tx, *e)
		if err != nil {
			return nil, err
		}
		x.entries, x.evidence, queue = append(x.entries, *e), append(x.evidence, doubts...), append(queue, e.RestsOn...)
	}
	if len(keys) > 0 {
		x.fileTrips, err = tx.BareFileTrips()
	}
	var awaiting []*mind.Entry
	for i, e := range x.entries {
		if len(e.Expects) > 0 {
			awaiting = append(awaiting, &x.entries[i])
		}
	}
	if err != nil || awaiting == nil {
		return x, err
	}
	v, err := g.app.agentFilter(tx)
	if err == nil {
		x.sources, err = g.app.sourcesRead(tx, v, awaiting)
	}
	return x, err
}

// doubtOn keeps none of an alert's wording, which may quote an item or a proposal.
func doubtOn(s mind.State, e mind.Entry) Suspicion {
	alert, _ := s.Alert(e)
	if !slices.Contains([]mind.AlertKind{mind.AlertTripped, mind.AlertChallenged, mind.AlertDependency}, alert.Kind) {
		return Suspicion{}
	}
	d := Suspicion{Kind: alert.Kind}
	source, _ := s.Entry(cmp.Or(alert.Cause, e.Key))
	if alert.Cause != "" && !byModel(source) {
		d.Cause = alert.Cause
	}
	for _, ev := range alert.Evidence {
		d.IDs = append(d.IDs, doubtID(source, ev.Rule))
	}
	if d.IDs == nil {
		d.IDs = []string{fmt.Sprint(source.Key, " moved ", source.Changed.Seq)}
	}
	for _, rule := range e.FileTripwires() {
		if slices.Contains(d.IDs, doubtID(e, rule.String())) {
			d.Files = append(d.Files, rule)
		}
	}
	return d
}

// doubtID is the same whether or not the trip has been recorded yet. A challenge has no rule.
func doubtID(e mind.Entry, rule string) string {
	return fmt.Sprintf("%q %d %d %d %s", e.Key, e.Born.Seq, e.Seen.Seq, e.Snoozed.Seq, rule)
}

// promptEnds is how much is read at each end of a prompt. What lies between is
// likely to be pasted.
const promptEnds = 2000

// LeanedOn returns the assumptions in doubt that a prompt speaks of. It stores nothing of the prompt.
func (g *HookView) LeanedOn(ctx context.Context, prompt string) ([]Assumption, error) {
	if len(prompt) > 2*promptEnds {
		prompt = strings.ToValidUTF8(prompt[:promptEnds]+"\n\n"+prompt[len(prompt)-promptEnds:], "")
	}
	var initials english.Initials
	terms := map[string]bool{}
	for _, term := range english.Terms(prompt) {
		terms[term] = true
		initials.Add(term)
	}
	if len(terms) == 0 {
		return nil, nil
	}
	var tokens []text.Token
	spokenOf := func(o store.Outline) bool {
		// Most entries share no word with the prompt, and this finds that out without stemming theirs.
		tokens = initials.AppendTokens(tokens[:0], o.Key+" "+o.Value+" "+strings.Join(o.Cues, " "))
		return speakable(o) && slices.ContainsFunc(tokens, func(t text.Token) bool { return terms[t.Term] }) && leansOn(terms, o)
	}
	focus := g.inside(g.project)
	found, err := g.examine(ctx, focus, func(tx *store.Tx) ([]string, error) {
		all, err := g.suspects(tx, focus)
		return keysWhere(spokenOf, all), err
	})
	return without(found.Assumptions, Assumption.Sound), err
}

// leansOn reports whether a prompt's terms have all of an entry's key, all of
// one of its cues, or two words of its value.
func leansOn(prompt map[string]bool, o store.Outline) bool {
	shares := func(phrase string, enough int) bool {
		terms := english.Terms(phrase)
		slices.Sort(terms)
		terms = slices.Compact(terms)
		shared := without(terms, func(term string) bool { return !prompt[term] })
		return len(terms) > 0 && len(shared) >= min(enough, len(terms))
	}
	whole := func(phrase string) bool { return shares(phrase, len(phrase)) }
	return whole(o.Key) || slices.ContainsFunc(o.Cues, whole) || shares(o.Value, 2)
}

// fileTime is how long a HookView spends on reading watched files.
const fileTime = 300 * time.Millisecond

type keyedRule struct{ key, rule string }

// fileResults has what is wrong, or "", for each tripwire that was tested.
type fileResults struct {
	tested   map[keyedRule]string
	presumed []keyedRule // on a file that was edited, but too large to test in time
}

// A fileTest is one reading of the disk, which entries that watch the same thing share.
type fileTest struct{ dir, rule, digest string }

// testInTime tests the tripwires in focus side by side, so that a huge glob
// holds up no other, and leaves out those that are not done within fileTime.
func testInTime(ctx context.Context, entries []mind.Entry, focus fileFocus) fileResults {
	type outcome struct {
		test  fileTest
		wrong string
	}
	ctx, cancel := context.WithTimeout(ctx, fileTime)
	defer cancel()
	outcomes := make(chan outcome)
	waiting := map[fileTest][]keyedRule{}
	results := fileResults{tested: map[keyedRule]string{}}
	var edited []keyedRule
	for _, e := range without(entries, func(e mind.Entry) bool { return !e.Watched() }) {
		for _, rule := range focus.rules(e.Content) {
			test, id := fileTest{e.Dir, rule.String(), e.Files[rule.Arg]}, keyedRule{e.Key, rule.String()}
			if focus.edited && !rule.Of().Standing {
				edited = append(edited, id)
			}
			if waiting[test] = append(waiting[test], id); len(waiting[test]) > 1 {
				continue
			}
			go func() {
				defer func() { _ = recover() }() // no caller can catch it, and the rule is then left untested
				select {
				case outcomes <- outcome{test, filewatch.Test(e, rule)}:
				case <-ctx.Done():
				}
			}()
		}
	}
	for left := len(waiting); left > 0 && ctx.Err() == nil; left-- {
		select {
		case done := <-outcomes:
			for _, id := range waiting[done.test] {
				results.tested[id] = done.wrong
			}
		case <-ctx.Done():
		}
	}
	results.presumed = without(edited, func(id keyedRule) bool { _, ok := results.tested[id]; return ok })
	return results
}

// checks returns a result for each of an entry's file tripwires. One that was not tested stands as it is stored.
func (r fileResults) checks(e mind.Entry, stored []mind.Evidence) (checks []FileCheck) {
	for _, rule := range e.FileTripwires() {
		c := FileCheck{Key: e.Key, Kind: rule.Kind, Rule: rule.String()}
		if wrong, ok := r.tested[keyedRule{e.Key, c.Rule}]; ok {
			c.Tripped, c.Quote = wrong != "", wrong
		} else {
			c.Tripped = slices.ContainsFunc(stored, func(ev mind.Evidence) bool { return ev.Key == e.Key && ev.Rule == c.Rule })
		}
		checks = append(checks, c)
	}
	return checks
}

func (r fileResults) mended(entries []mind.Entry) (ids []string) {
	for _, e := range entries {
		for _, rule := range e.FileTripwires() {
			if wrong, ok := r.tested[keyedRule{e.Key, rule.String()}]; ok && wrong == "" {
				ids = append(ids, doubtID(e, rule.String()))
			}
		}
	}
	return ids
}

// update brings the excerpt's file trips in line with the results, and returns
// the entries whose stored trips are out of date.
func (x *excerpt) update(r fileResults, now time.Time) (moved []mind.Entry) {
	add := func(id keyedRule) {
		if !slices.ContainsFunc(x.fileTrips, func(ev mind.Evidence) bool { return ev.Key == id.key && ev.Rule == id.rule }) {
			x.fileTrips = append(x.fileTrips, mind.Evidence{
				Seq: x.counters.Seq + 1, Key: id.key, Label: mind.Tripped, Rule: id.rule, Story: id.rule, FoundAt: now,
			})
		}
	}
	for _, e := range x.entries {
		if !e.Watched() || !e.ReadsFiles() {
			continue
		}
		fresh, mended := compareFileTrips(e, r.checks(e, x.fileTrips), x.fileTrips)
		if len(fresh)+len(mended) > 0 {
			moved = append(moved, e)
		}
		for _, ev := range mended {
			x.fileTrips = without(x.fileTrips, func(trip mind.Evidence) bool { return trip.Seq == ev.Seq })
		}
		for _, ev := range fresh {
			add(keyedRule{ev.Key, ev.Rule})
		}
	}
	for _, id := range r.presumed {
		add(id)
	}
	return moved
}

// record stores the results for entries that were read when the counters stood at then.
func (r fileResults) record(tx *store.Tx, entries []mind.Entry, then store.Counters) error {
	unchanged := tx.Counters() == then
	stored, err := tx.BareFileTrips()
	if err != nil {
		return err
	}
	for _, e := range entries {
		current := &e
		if !unchanged {
			current, err = tx.Entry(e.Key)
		}
		if err == nil && current != nil && current.Revision == e.Revision { // or it has been confirmed since
			if slices.ContainsFunc(stored, func(ev mind.Evidence) bool { return ev.Key == e.Key && e.Seen.Covers(ev) }) {
				err = recordFileTrips(tx, e, r.checks(e, stored)) // an answered trip is kept, so it must be read whole
			} else {
				err = replaceFileTrips(tx, e, r.checks(e, stored), stored)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
