package filewatch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
)

// found is the lines that have one rule's text.
type found struct {
	lines []tripwire.Line
	count int
	err   error
}

// A batch searches one listing for the texts of many rules at once.
type batch struct {
	listing
	reading *reading
	rules   []*sought
	once    sync.Once
}

// sought is one rule in a batch.
type sought struct {
	*watched
	pattern func() *regexp.Regexp
	needed  []byte // what every match has in it; may be empty
	mu      sync.Mutex
	found
}

func (b *batch) add(w *watched) func() found {
	s := &sought{watched: w, pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(w.Rule.Pattern()) })}
	if text := w.Rule.Text(); w.Rule.IsRegexp() {
		s.needed = []byte(neededText(w.Rule.Pattern()))
	} else {
		s.needed = []byte(slices.MaxFunc(strings.Fields(text), func(a, b string) int { return len(a) - len(b) }))
	}
	b.rules = append(b.rules, s)
	return func() found {
		b.once.Do(b.run)
		return s.found
	}
}

// neededText returns the longest text that every match of a pattern has, or "".
func neededText(pattern string) string {
	var longest func(*syntax.Regexp) string
	longest = func(re *syntax.Regexp) (text string) {
		if re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 {
			return string(re.Rune)
		}
		if re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus {
			for _, part := range re.Sub {
				if t := longest(part); len(t) > len(text) {
					text = t
				}
			}
		}
		return text
	}
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	return longest(re)
}

func (b *batch) run() {
	rules := b.unsettled()
	if len(rules) == 0 {
		return
	}
	var areas []area
	for _, s := range rules {
		if !slices.Contains(areas, s.area) {
			areas = append(areas, s.area)
		}
	}
	names, err := b.reading.list(areas...)
	sieve, next := sieveOf(rules), new(atomic.Int64)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(names)) {
		workers.Go(func() {
			var buffer []byte
			for i := next.Add(1); int(i) <= len(names) && b.reading.ctx.Err() == nil; i = next.Add(1) {
				content, err := b.read(names[i-1], buffer)
				candidates := rules
				if err == nil {
					candidates = sieve.passing(content)
				}
				for _, s := range candidates {
					s.try(names[i-1], content, err)
				}
				if cap(content) > cap(buffer) {
					buffer = content
				}
			}
		})
	}
	workers.Wait()
	for _, s := range rules {
		s.found.err = cmp.Or(err, b.reading.ctx.Err(), s.found.err)
		s.tidy()
	}
}

// unsettled returns the rules that a look at the edited file alone does not settle, which spares most edits a search.
func (b *batch) unsettled() []*sought {
	if b.reading.Edited == "" || b.byName {
		return b.rules
	}
	name, inside := b.reading.edited(b.folder)
	if !inside {
		return b.rules
	}
	content, err := b.read(name, nil)
	before := sync.OnceValues(func() (content []byte, tracked bool) {
		_ = repository.EachAt(b.reading.ctx, b.folder, "HEAD", []string{name}, maxFileBytes, func(_ string, old []byte) { content, tracked = old, true })
		return content, tracked
	})
	ignored := sync.OnceValue(func() bool { return b.reading.ignores(b.folder, name) })
	return slices.DeleteFunc(slices.Clone(b.rules), func(s *sought) bool {
		kind := s.Rule.Of()
		switch {
		case s.Failing || !kind.Standing || !s.has(name) || err != nil:
			return false
		case s.isIn(content):
			if kind.Forbids && ignored() {
				return true
			}
			s.try(name, content, nil)
			return true
		case kind.Forbids:
			return true
		}
		// The text is wanted. The edit cannot have taken it from a file that never had it.
		old, tracked := before()
		if s.plain || !tracked || s.isIn(old) {
			return false
		}
		s.count = 1
		return true
	})
}

// edited returns the edited file's name in a folder.
func (r *reading) edited(folder string) (name string, inside bool) {
	folder, _ = filepath.EvalSymlinks(folder) // if it is gone, nothing is inside
	name, err := filepath.Rel(folder, r.Edited)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

func (r *reading) ignores(folder, name string) bool {
	if !repository.Holds(folder) {
		return false
	}
	listed, err := repository.Files(r.ctx, folder, name)
	return err == nil && len(listed) == 0
}

func (s *sought) isIn(content []byte) bool {
	return content != nil && bytes.Contains(content, s.needed) && s.pattern().Match(content)
}

func (s *sought) try(name string, content []byte, err error) {
	if !s.has(name) {
		return
	}
	lines := linesOf(content, s.pattern())
	for i := range lines {
		lines[i].File = s.shown(name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines, s.count, s.found.err = append(s.lines, lines...), s.count+len(lines), cmp.Or(s.found.err, err)
	if len(s.lines) > 1000 && s.Rule.Of().Standing {
		s.tidy()
	}
}

// tidy puts the lines in order. A standing rule needs only the first few.
func (s *sought) tidy() {
	slices.SortFunc(s.lines, func(a, b tripwire.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Number-b.Number) })
	if s.Rule.Of().Standing {
		s.lines = s.lines[:min(len(s.lines), linesQuoted)]
	}
}

// linesOf returns the lines that a pattern matches, or with none all that are not blank. A match that spans lines counts as one.
func linesOf(content []byte, pattern *regexp.Regexp) (lines []tripwire.Line) {
	if pattern == nil {
		for i, text := range strings.Split(string(content), "\n") {
			if text = strings.TrimSpace(text); text != "" {
				lines = append(lines, tripwire.Line{Number: i + 1, Text: text})
			}
		}
		return lines
	}
	if len(content) == 0 {
		return nil
	}
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // so that $ ends a line
	number, counted, done := 1, 0, -1
	for _, match := range pattern.FindAllIndex(content, -1) {
		if match[0] <= done {
			continue
		}
		start := bytes.LastIndexByte(content[:match[0]], '\n') + 1
		last := max(match[0], match[1]-1)
		rest, _, _ := bytes.Cut(content[last:], []byte("\n"))
		number, counted, done = number+bytes.Count(content[counted:start], []byte("\n")), start, last+len(rest)
		lines = append(lines, tripwire.Line{Number: number, Text: strings.Join(strings.Fields(string(content[start:done])), " ")})
	}
	return lines
}

// A sieve finds, in one pass over a file, the rules whose needed text is there. It knows each by its last four bytes.
type sieve struct {
	marked [1 << 16]bool
	byEnd  map[uint32][][]*sought // rules that need the same text stand together
	others []*sought              // with too little needed text
}

func slot(four uint32) uint16 { return uint16(four * 2654435761 >> 16) }

func sieveOf(rules []*sought) *sieve {
	const worthIt = 8 // fewer are found faster one by one
	v := &sieve{byEnd: map[uint32][][]*sought{}}
	for _, s := range rules {
		if len(s.needed) < 4 || len(rules) < worthIt {
			v.others = append(v.others, s)
			continue
		}
		four := binary.BigEndian.Uint32(s.needed[len(s.needed)-4:])
		v.marked[slot(four)] = true
		if i := slices.IndexFunc(v.byEnd[four], func(group []*sought) bool { return bytes.Equal(group[0].needed, s.needed) }); i >= 0 {
			v.byEnd[four][i] = append(v.byEnd[four][i], s)
		} else {
			v.byEnd[four] = append(v.byEnd[four], []*sought{s})
		}
	}
	return v
}

func (v *sieve) passing(content []byte) (rules []*sought) {
	for _, s := range v.others {
		if bytes.Contains(content, s.needed) {
			rules = append(rules, s)
		}
	}
	if len(v.byEnd) == 0 {
		return rules
	}
	var four uint32
	var passed []*sought
	for i, b := range content {
		if four = four<<8 | uint32(b); !v.marked[slot(four)] {
			continue
		}
		for _, group := range v.byEnd[four] {
			if bytes.HasSuffix(content[:i+1], group[0].needed) && !slices.Contains(passed, group[0]) {
				passed, rules = append(passed, group[0]), append(rules, group...)
			}
		}
	}
	return rules
}
