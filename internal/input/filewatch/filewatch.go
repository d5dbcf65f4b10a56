// Package filewatch tests the tripwires that look at files.
package filewatch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
)

// A Probe is one rule to test.
type Probe struct {
	Dir       string
	Rule      tripwire.Tripwire
	Confirmed string // from Digests
	// Confined is for a rule that anyone may have written. It sees only what git would commit in Dir, and follows no link.
	Confined bool
	Failing  bool // it is known to have been tripped
}

// ProbeOf returns the probe for one of an entry's rules.
func ProbeOf(e mind.Entry, rule tripwire.Tripwire) Probe {
	return Probe{Dir: e.Dir, Rule: rule, Confirmed: e.Files[rule.Arg], Confined: e.Shared != nil}
}

// A Result is what a test found.
type Result struct {
	tripwire.Finding
	Commit   string // the last one that changed the file
	Untested error
}

const linesQuoted = 4

// Quote says what is wrong and, on a second line, what the files have now.
func (r Result) Quote() string {
	if r.Untested != nil {
		return "This cannot be tested: " + r.Untested.Error() + "."
	}
	var now []string
	for _, line := range r.Now[:min(len(r.Now), linesQuoted)] {
		now = append(now, fmt.Sprintf("%s:%d: %s", line.File, line.Number, strings.TrimSpace(line.Change+" "+display.Short(secret.Mask(display.Line(line.Text)), 160))))
	}
	detail := strings.Join(now, " | ")
	if r.Commit == repository.Uncommitted {
		detail += " (" + r.Commit + ")"
	} else if r.Commit != "" {
		detail += " (commit " + r.Commit + ")"
	}
	return strings.TrimSpace(display.Line(r.Wrong) + "\n" + strings.TrimSpace(detail))
}

// Options are for a hook, which must be quick. It gets no commits and no quotes of what a file has instead.
type Options struct {
	Within time.Duration // what is not done by then is Untested
	Edited string        // the real path of the only file that has changed since the probes were last tested
}

// A reading is one look at the disk, in which each file is read once for all the rules that watch it.
type reading struct {
	Options
	ctx      context.Context
	listings memo[string, []string]
	changes  memo[[2]string, []string]
	commits  memo[[2]string, string]
	digests  memo[area, fileDigest]
	versions memo[[3]string, map[string]*version]
}

// grace is how long after its time a reading has to hand in what it has found.
const grace = 100 * time.Millisecond

// Test returns a result for each probe.
func Test(ctx context.Context, probes []Probe, o Options) []Result {
	r := &reading{Options: o, ctx: ctx}
	if o.Within > 0 {
		var stopReading, stopWaiting func()
		r.ctx, stopReading = context.WithTimeout(ctx, o.Within)
		defer stopReading()
		ctx, stopWaiting = context.WithTimeout(ctx, o.Within+grace)
		defer stopWaiting()
	}
	type outcome struct {
		index int
		Result
	}
	// Rules are tested side by side, so that a huge glob holds up no other.
	outcomes, results := make(chan outcome, len(probes)), make([]Result, len(probes))
	for i, w := range r.watch(probes) {
		results[i].Untested = context.DeadlineExceeded
		go func() { outcomes <- outcome{i, w.test()} }()
	}
	for range probes {
		select {
		case done := <-outcomes:
			results[done.index] = done.Result
		case <-ctx.Done():
			return results
		}
	}
	return results
}

// watched are one rule's files on disk.
type watched struct {
	Probe
	area
	reading *reading
	search  func() found
	err     error // why they cannot be read
}

func (r *reading) watch(probes []Probe) []*watched {
	all, batches := make([]*watched, len(probes)), map[listing]*batch{}
	for i, p := range probes {
		w := &watched{Probe: p, area: areaOf(p), reading: r}
		if all[i] = w; p.Rule.Text() == "" {
			continue
		}
		if batches[w.listing] == nil {
			batches[w.listing] = &batch{reading: r, listing: w.listing}
		}
		w.search = batches[w.listing].add(w)
	}
	return all
}

func (w *watched) test() (result Result) {
	defer func() { // no caller could catch it
		if cause := recover(); cause != nil {
			result = Result{Untested: fmt.Errorf("internal error: %v", cause)}
		}
	}()
	if _, err := os.Stat(w.Dir); err != nil && w.Dir != "" {
		return Result{Untested: fmt.Errorf("the folder %s is gone; make the rule again where the project is now, or retire the entry", w.Dir)}
	}
	if result.Finding = w.Rule.Of().TestFiles(w.Rule, w); w.err != nil {
		return Result{Untested: w.err}
	}
	if result.File != "" && w.reading.Within == 0 && repository.Holds(w.folder) {
		name := w.named(result.File)
		result.Commit, _ = w.reading.commits.get([2]string{w.folder, name}, func() (string, error) {
			return repository.LastCommit(w.reading.ctx, w.folder, name), nil
		})
	}
	return result
}

func (w *watched) Matches() ([]tripwire.Line, int) {
	f := w.search()
	if f.count == 0 || !w.Rule.Of().Standing { // one match settles the others, whatever could not be read
		w.err = f.err
	}
	return f.lines, f.count
}

func (w *watched) Names() (names []string) {
	listed, err := w.reading.list(w.area)
	for _, name := range listed {
		if _, err := w.stat(name); err == nil {
			names = append(names, w.shown(name))
		}
	}
	w.err = cmp.Or(w.err, err)
	return names
}

// Nearest finds the line that starts as the rule's text does, for the longest, which is often the text with another value.
func (w *watched) Nearest() (nearest []tripwire.Line) {
	const mostFiles, leastShared = 20, 3
	names, _ := w.reading.list(w.area) // Names has said why not
	wanted, longest := strings.Join(strings.Fields(w.Rule.Text()), " "), leastShared-1
	if w.Rule.IsRegexp() {
		wanted = neededText(w.Rule.Pattern())
	}
	if w.reading.Within > 0 || len(names) > mostFiles {
		return nil
	}
	for _, name := range names {
		content, _ := w.read(name, nil)
		for _, line := range linesOf(content, nil) {
			squeezed := strings.Join(strings.Fields(line.Text), " ")
			for longest < len(wanted) && strings.Contains(squeezed, wanted[:longest+1]) {
				line.File = w.shown(name)
				longest, nearest = longest+1, []tripwire.Line{line}
			}
		}
	}
	return nearest
}

// A memo works out each value once, for any number of goroutines.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(work))
	return once.(func() (V, error))()
}

// Idle reports whether a rule's glob matches no file.
func Idle(ctx context.Context, p Probe) bool {
	return len((&reading{ctx: ctx}).watch([]Probe{p})[0].Names()) == 0
}
