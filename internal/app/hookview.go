package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/input/sharedentry"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A HookView is a Mind as it is seen from one folder by an agent that must not be
// kept waiting. Nothing that it returns was written by a model or came from an
// item. It is for one goroutine.
type HookView struct {
	app      *App // nil if there is no Mind
	now      func() time.Time
	folder   string
	checkout repository.Checkout
	shared   func() sharedentry.Set
	moved    map[string]string // each folder's counterpart in this checkout
	paths    realPaths
	doubted  map[string]bool // by key, if the present transaction has read them
}

// OpenHookView opens a Mind without creating, migrating or adopting one. Without one, or with
// an error, the view has only the repository's shared entries.
func OpenHookView(ctx context.Context, o Options, folder string) (*HookView, error) {
	return openHookView(ctx, store.OpenReadOnly, o, folder)
}

// OpenHookViewAtEdit is OpenHookView after a file has been edited, when there may well be a trip to record.
func OpenHookViewAtEdit(ctx context.Context, o Options, folder string) (*HookView, error) {
	return openHookView(ctx, store.OpenBriefly, o, folder)
}

func openHookView(ctx context.Context, open func(context.Context, string, string) (*store.Store, error), o Options, folder string) (*HookView, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	g := &HookView{now: o.Now, paths: realPaths{}, moved: map[string]string{}}
	g.folder = g.paths.of(filepath.Clean(folder))
	g.checkout = repository.CheckoutOf(g.folder)
	g.shared = sync.OnceValue(func() sharedentry.Set { return sharedentry.Read(g.checkout.Root, g.now()) })
	if ServerIn(o.State) != "" { // a hook never waits for a server
		return g, nil
	}
	go g.shared() // while the Mind opens
	path, err := StatePath(o.State)
	if err != nil {
		return g, err
	}
	name, err := ChosenMind(o.Mind)
	if err != nil {
		return g, err
	}
	s, err := open(ctx, path, name)
	if s != nil {
		g.app = &App{store: s, caller: Caller{Role: Operator, Origin: mind.Origin{Kind: mind.Agent}}, now: o.Now, memory: &memory{}}
	}
	return g, err
}

// Close releases the Mind.
func (g *HookView) Close() error {
	if g.app == nil {
		return nil
	}
	return g.app.Close()
}

// HasMind reports whether there is a Mind to read.
func (g *HookView) HasMind() bool { return g.app != nil }

// InRepository reports whether the folder has a project.
func (g *HookView) InRepository() bool { return g.checkout.Root != "" }

// Mistakes returns those in the repository's shared entries.
func (g *HookView) Mistakes() []sharedentry.Mistake { return g.shared().Mistakes }

// Assumptions returns all of the project's assumptions that are in doubt, the most pressing first,
// and then up to limit others, the weightiest first. It also says how many there are in all.
func (g *HookView) Assumptions(ctx context.Context, limit int) (some []Assumption, total int, err error) {
	if !g.InRepository() {
		return nil, 0, nil
	}
	shared := without(outlinesOf(g.shared().Entries), func(o store.Outline) bool { return !speakable(o) })
	weights, total := weigh(shared), len(shared)
	found, err := g.examine(ctx, g.inside(g.checkout.Root), func(store.Outline) bool { return true }, func(tx *store.Tx) (keys []string, err error) {
		all, err := tx.OutlinesInProjects()
		if err != nil {
			return nil, err
		}
		_, err = g.readDoubted(tx)
		all = without(all, func(o store.Outline) bool { return !speakable(o) || !g.here(o.Project, filesOf(o)) })
		maps.Copy(weights, weigh(all))
		slices.SortFunc(all, func(a, b store.Outline) int {
			return cmp.Or(weights[b.Key]-weights[a.Key], cmp.Compare(b.Answered, a.Answered))
		})
		maybeInDoubt, own := g.maybeInDoubt(all), 0
		for _, o := range all {
			if !o.Shared {
				own++
			}
			if !o.Shared && own <= limit || maybeInDoubt(o) {
				keys = append(keys, o.Key)
			}
		}
		total += own
		return keys, err
	})
	sound := without(found.Assumptions, func(a Assumption) bool { return !a.Sound() })
	slices.SortStableFunc(sound, func(a, b Assumption) int { return weights[b.Key] - weights[a.Key] })
	some = append(without(found.Assumptions, Assumption.Sound), firstOf(sound, limit)...)
	return some, max(total, len(some)), err
}

func weigh(all []store.Outline) map[string]int {
	weights, resting := map[string]int{}, restingOn(all)
	for _, o := range all {
		weights[o.Key] = mind.Weight(o.Kind, o.Stakes, len(resting(o.Key)), o.ReadsFiles())
	}
	return weights
}

// Edited tests the tripwires on a file and returns the assumptions tied to it. With no file, it tests all that lie in
// the project or, outside one, in the folder. heard says whether a doubt is known already, and so may have been mended.
func (g *HookView) Edited(ctx context.Context, file string, heard func(id string) bool) (Examined, error) {
	focus := g.inside(cmp.Or(g.checkout.Root, g.folder))
	if file != "" {
		focus = g.covering(file)
	}
	focus.heard = heard
	inFocus := func(o store.Outline) bool { return focus.takesIn(filesOf(o)) }
	return g.examine(ctx, focus, inFocus, func(tx *store.Tx) (keys []string, err error) {
		all, err := tx.OutlinesOnFiles()
		return keysWhere(func(o store.Outline) bool { return !o.Shared && inFocus(o) }, all), err
	})
}

// RestingOn returns, for each key, the keys of the nearest that rest on it, through any depth.
func (g *HookView) RestingOn(ctx context.Context, keys []string) (resting map[string][]string, err error) {
	var linked []store.Outline
	if g.app != nil {
		linked, err = read(ctx, g.app, (*store.Tx).OutlinesLinked)
	}
	find, resting := restingOn(append(outlinesOf(g.shared().Entries), linked...)), map[string][]string{}
	for _, key := range keys {
		resting[key] = find(key)
	}
	return resting, err
}

// Doubts returns the assumptions in doubt, of any project. It tests no file.
// It is for the person's status line, so closed sources count for an agent's entries too.
func (g *HookView) Doubts(ctx context.Context) ([]Assumption, error) {
	forPerson := *g
	forPerson.app = g.app.writingAs(mind.Origin{Kind: mind.Human})
	g = &forPerson
	found, err := g.examineMind(ctx, fileFocus{}, func(tx *store.Tx) (keys []string, err error) {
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
	return g.checkout.Is(project) || g.InRepository() && g.inside(g.checkout.Root).takesIn(files)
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
	edited string               // the one file that is known to have been written to
	heard  func(id string) bool // may be nil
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
	return fileFocus{edited: names[1], picks: func(dir string, rule tripwire.Tripwire) bool {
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
		root = filepath.Join(g.own(dir), root)
	}
	return g.paths.of(root), pattern
}

// own returns the folder of this checkout that stands for one where a rule was made.
func (g *HookView) own(dir string) string {
	if _, known := g.moved[dir]; !known {
		g.moved[dir] = g.checkout.Own(dir)
	}
	return g.moved[dir]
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

	sharedAs string // its name in this repository's files
}

// A Suspicion says why an assumption may no longer hold. The zero value is no doubt.
type Suspicion struct {
	Kind  mind.AlertKind      // tripped, challenged or dependency
	IDs   []string            // one for each reason, the same until it is answered
	Files []tripwire.Tripwire // the file tripwires among the reasons
	At    []string            // for each, the file and line, if they are known
	Cause string              // of a dependency: the entry that moved, unless a model wrote it
}

// Sound reports whether nothing puts the assumption in doubt.
func (a Assumption) Sound() bool { return a.Doubt.Kind == "" }

// Examined is what a look at some entries found.
type Examined struct {
	Assumptions []Assumption // the most doubted first
	Mended      []string     // the IDs of file trips that do not hold now
}

// examine looks at the chosen entries of the Mind and of the repository. The repository says what a shared
// entry is and whether its files hold, and the Mind's copy whether anything else has put it in doubt.
func (g *HookView) examine(ctx context.Context, focus fileFocus, wanted func(store.Outline) bool, choose func(*store.Tx) ([]string, error)) (Examined, error) {
	found, err := g.examineMind(ctx, focus, choose)
	x := &excerpt{counters: store.Counters{Seq: 1}}
	for _, e := range g.shared().Entries {
		if o := store.OutlineOf(e); o != nil && wanted(*o) {
			x.chosen = append(x.chosen, e.Key)
		}
	}
	x.entries = withFoundations(g.shared(), x.chosen)
	shared := g.assess(x, x.test(ctx, focus))
	found.Mended = append(found.Mended, shared.Mended...)
	copies := map[string]Assumption{}
	found.Assumptions = slices.DeleteFunc(found.Assumptions, func(a Assumption) bool {
		copies[a.sharedAs] = a
		return a.sharedAs != ""
	})
	for _, a := range shared.Assumptions {
		if mine := copies[a.sharedAs]; a.Sound() && !mine.Sound() && !slices.ContainsFunc(mine.Doubt.Files, func(t tripwire.Tripwire) bool { return t.Of().Standing }) {
			a.Key, a.Doubt = mine.Key, mine.Doubt
		}
		found.Assumptions = append(found.Assumptions, a)
	}
	order := []mind.AlertKind{mind.AlertTripped, mind.AlertChallenged, mind.AlertDependency, ""}
	slices.SortStableFunc(found.Assumptions, func(a, b Assumption) int {
		return cmp.Compare(slices.Index(order, a.Doubt.Kind), slices.Index(order, b.Doubt.Kind))
	})
	return found, err
}

func withFoundations(shared sharedentry.Set, names []string) (entries []mind.Entry) {
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if e := shared.Entry(queue[0]); e != nil && !seen[e.Key] {
			seen[e.Key], entries, queue = true, append(entries, confirmedAs(*e, nil)), append(queue, e.RestsOn...)
			entries[len(entries)-1].Expects = nil // only a Mind knows what has come
		}
	}
	return entries
}

// examineMind loads the chosen entries with what they rest on, tests their file
// tripwires in focus, and records what has changed if nobody else is writing.
func (g *HookView) examineMind(ctx context.Context, focus fileFocus, choose func(*store.Tx) ([]string, error)) (Examined, error) {
	if g.app == nil {
		return Examined{}, nil
	}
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
	results := x.test(ctx, focus)
	if moved := without(results.moved, func(e mind.Entry) bool { return x.visiting[e.Key] }); len(moved) > 0 {
		// If this fails, the next look or `check` finds the same and records it.
		_ = g.app.store.TryWrite(ctx, g.now(), func(tx *store.Tx) error { return results.record(tx, moved, x.counters) })
	}
	return g.assess(x, results), nil
}

func (g *HookView) assess(x *excerpt, results fileResults) Examined {
	found := Examined{Mended: results.mended(x.entries)}
	if len(x.chosen) == 0 {
		return found
	}
	s := mind.NewState(g.now(), x.entries, slices.Concat(x.evidence, x.tripsNow(results, g.now())), nil).At(g.now(), x.sources)
	for _, key := range x.chosen {
		e, _ := s.Entry(key)
		if !e.Kind.Claims() || byModel(e) {
			continue
		}
		a := Assumption{
			Key: e.Key, Value: e.Value, Kind: e.Kind, Confidence: e.Confidence, Unexamined: e.Overconfident() || e.Assumed(),
			Alternatives: e.Alternatives, Here: g.here(e.Project, e.Content), Doubt: doubtOn(s, e),
		}
		if e.Shared != nil && a.Here {
			a.sharedAs = e.Shared.Name
		}
		for _, rule := range a.Doubt.Files {
			a.Doubt.At = append(a.Doubt.At, results.at(keyedRule{e.Key, rule.String()}))
		}
		found.Assumptions = append(found.Assumptions, a)
	}
	return found
}

// An excerpt is as much of a Mind as it takes to say whether some entries are in doubt.
type excerpt struct {
	chosen    []string
	entries   []mind.Entry
	evidence  []mind.Evidence
	fileTrips []mind.Evidence
	sources   []mind.Source
	counters  store.Counters
	// visiting has the entries that were made in another checkout. The Mind keeps only their trips there.
	visiting map[string]bool
	stored   bool // it is from the Mind
}

func (g *HookView) loadExcerpt(tx *store.Tx, keys []string) (x *excerpt, err error) {
	x = &excerpt{chosen: keys, counters: tx.Counters(), visiting: map[string]bool{}, stored: true}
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
		if own := g.own(e.Dir); own != e.Dir {
			e.Dir, x.visiting[e.Key] = own, true
		}
		x.entries, x.evidence, queue = append(x.entries, *e), append(x.evidence, doubts...), append(queue, e.RestsOn...)
	}
	if len(keys) > 0 {
		x.fileTrips, err = tx.BareFileTrips()
		x.fileTrips = without(x.fileTrips, func(ev mind.Evidence) bool { return x.visiting[ev.Key] })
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
	focus := g.inside(g.checkout.Root)
	found, err := g.examine(ctx, focus, spokenOf, func(tx *store.Tx) ([]string, error) {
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
