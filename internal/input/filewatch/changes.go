package filewatch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
)

// noFiles is the digest of a glob that matches nothing.
const noFiles = "none"

// Committed stands in for the digest of an entry that no Mind has confirmed. What differs from HEAD has then changed.
const Committed = "@HEAD"

// Digests returns, for each rule that watches for a change, the digest of its files, and after an @ the commit that they are at.
func Digests(c mind.Content) map[string]string {
	var probes []Probe
	for _, rule := range c.Where(func(k tripwire.Kind) bool { return k.ReadsFiles() && !k.Standing }) {
		probes = append(probes, ProbeOf(mind.Entry{Content: c}, rule))
	}
	if probes == nil {
		return nil
	}
	digests := map[string]string{}
	for _, w := range (&reading{ctx: context.Background()}).watch(probes) {
		if digests[w.Rule.Arg] = w.digest().sum; repository.Holds(w.folder) {
			digests[w.Rule.Arg] += "@" + repository.Commit(w.reading.ctx, w.folder, "HEAD")
		}
	}
	return digests
}

func (w *watched) Changes() (changed bool, file string, lines []tripwire.Line) {
	sum, commit, _ := strings.Cut(w.Confirmed, "@")
	if w.Confirmed == Committed {
		return w.uncommitted()
	}
	now := w.digest()
	if now.sum == sum {
		return false, "", nil
	}
	if commit != "" && w.reading.Within == 0 {
		if d, err := w.since(commit); err == nil && len(d.Lines) > 0 { // the commit may have been pruned
			return true, now.newest, d.Lines
		}
	}
	if w.search != nil {
		lines, _ = w.Matches()
	}
	return true, now.newest, lines
}

func (w *watched) uncommitted() (changed bool, file string, lines []tripwire.Line) {
	if w.reading.Edited == "" && repository.Commit(w.reading.ctx, w.folder, "HEAD") == "" {
		return false, "", nil
	}
	d, err := w.since("HEAD")
	if w.err = err; len(d.Files) == 0 {
		return false, "", nil
	}
	return true, d.Files[0], d.Lines
}

type fileDigest struct{ sum, newest string }

func (w *watched) digest() fileDigest {
	if w.search != nil {
		lines, _ := w.Matches()
		hash := sha256.New()
		for _, line := range lines {
			fmt.Fprintf(hash, "%s\x00%s\x00", line.File, line.Text)
		}
		return fileDigest{sum: fmt.Sprintf("%x", hash.Sum(nil)[:16])}
	}
	if !w.Confined {
		d, _ := w.reading.digests.get(area{listing: listing{folder: w.Dir, byName: true}, glob: w.Rule.Arg}, func() (fileDigest, error) { return digestOfAll(w.Dir, w.Rule.Arg), nil })
		return d
	}
	d, err := w.reading.digests.get(w.area, func() (fileDigest, error) {
		names, err := w.reading.list(w.area)
		return digestOf(w.folder, "", names, os.Lstat), err
	})
	w.err = err
	return d
}

// digestOfAll takes in ignored files too, since the digests that Minds have stored do.
func digestOfAll(dir, glob string) fileDigest {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob)))
	if info, err := os.Stat(resolve(dir, glob)); err == nil && info.IsDir() {
		base, pattern = glob, "**"
	}
	names, _ := doublestar.Glob(os.DirFS(resolve(dir, base)), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return digestOf(resolve(dir, base), base, names, os.Stat)
}

// digestOf hashes the names and bytes of some files, and names the newest.
func digestOf(folder, base string, names []string, stat func(string) (os.FileInfo, error)) fileDigest {
	hash, d := sha256.New(), fileDigest{sum: noFiles}
	var latest time.Time
	for _, name := range slices.Sorted(slices.Values(names)) {
		path := filepath.Join(folder, name)
		info, err := stat(path)
		if err != nil || !info.Mode().IsRegular() || strings.Contains("/"+name, "/.git/") {
			continue
		}
		fmt.Fprintf(hash, "%s\x00%d\x00", name, info.Size())
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file) // a file that can no longer be read has changed too
			_ = file.Close()
		}
		if d.newest == "" || info.ModTime().After(latest) {
			latest, d.newest = info.ModTime(), filepath.ToSlash(filepath.Join(base, name))
		}
	}
	if d.newest != "" {
		d.sum = fmt.Sprintf("%x", hash.Sum(nil)[:16])
	}
	return d
}

// A Difference is how a rule's files differ from a commit. For a rule with a text, only the lines that have it count.
type Difference struct {
	Files []string
	Lines []tripwire.Line // what was added, and then what was removed
}

// Since returns a difference for each probe.
func Since(ctx context.Context, probes []Probe, commit string) ([]Difference, error) {
	r, all := &reading{ctx: ctx}, make([]Difference, len(probes))
	for i, w := range r.watch(probes) {
		var err error
		if all[i], err = w.since(commit); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// A version is a file as it was and is.
type version struct{ was, is []byte }

func (w *watched) since(commit string) (d Difference, err error) {
	r := w.reading
	names, err := r.changes.get([2]string{w.folder, commit}, func() ([]string, error) {
		if name, inside := r.edited(w.folder); r.Edited != "" && inside {
			return repository.Files(r.ctx, w.folder, name)
		}
		return repository.Changed(r.ctx, w.folder, commit)
	})
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !w.has(name) })
	if err != nil || len(names) == 0 {
		return d, err
	}
	versions, err := r.versions.get([3]string{w.folder, commit, fmt.Sprint(w.byName, names)}, func() (map[string]*version, error) { return w.versions(commit, names) })
	var pattern *regexp.Regexp
	if w.search != nil {
		pattern = regexp.MustCompile(w.Rule.Pattern())
	}
	var removed []tripwire.Line
	for _, name := range names {
		v := versions[name]
		was, is := linesOf(v.was, pattern), linesOf(v.is, pattern)
		came, went := onlyIn(is, was, w.shown(name), "+"), onlyIn(was, is, w.shown(name), "-")
		if len(came)+len(went) > 0 || pattern == nil && (r.Edited == "" || !bytes.Equal(v.was, v.is)) {
			d.Files, d.Lines, removed = append(d.Files, w.shown(name)), append(d.Lines, came...), append(removed, went...)
		}
	}
	d.Lines = append(d.Lines, removed...)
	return d, err
}

func (w *watched) versions(commit string, names []string) (map[string]*version, error) {
	versions := map[string]*version{}
	for _, name := range names {
		is, _ := w.read(name, nil) // a test of the rule says so
		versions[name] = &version{is: is}
	}
	return versions, repository.EachAt(w.reading.ctx, w.folder, commit, names, maxFileBytes, func(name string, was []byte) {
		if !isBinary(was) {
			versions[name].was = was
		}
	})
}

// onlyIn returns the lines that the others do not have, wherever they stand.
func onlyIn(lines, others []tripwire.Line, file, change string) (only []tripwire.Line) {
	left := map[string]int{}
	for _, line := range others {
		left[line.Text]++
	}
	for _, line := range lines {
		if left[line.Text]--; left[line.Text] < 0 {
			line.File, line.Change = file, change
			only = append(only, line)
		}
	}
	return only
}
