//go:build slow && unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
)

var cargoes = []string{"barley", "timber", "copper", "linen", "marble"}

func oneOf[T any](m *trial, choices ...T) T { return choices[m.random.IntN(len(choices))] }

// deal returns the steps: each subject is taken up, and then a fixed deck is played in a random order.
func (m *trial) deal() (steps []func()) {
	for _, s := range subjects {
		steps = append(steps, func() { m.hold(s) })
	}
	deck := slices.Concat(
		slices.Repeat([]func(){m.ingestNew}, 5),
		slices.Repeat([]func(){m.forget, m.wait, func() { m.hold(oneOf(m, subjects...)) }}, 2),
		[]func(){m.ingestInTwo, m.move, m.undo, func() { m.respond(oneOf(m, subjects...).key, "keep") }},
	)
	for _, action := range []string{"keep", "snooze", "retire"} {
		deck = append(deck, func() { m.respond(m.watching().key, action) }, func() { m.takeBack(action) })
	}
	m.random.Shuffle(len(deck), reflect.Swapper(deck))
	last := steps[len(steps)-1] // made and unmade twice, since an undo may have to restore another's result
	return slices.Concat(steps, []func(){m.undo, last, m.undo, m.ingestNew}, deck)
}

// watching returns an open subject that can trip, opening one if need be.
func (m *trial) watching() subject {
	s := oneOf(m, subjects[:len(subjects)-1]...)
	if m.mind.current(s.key).status != "open" {
		m.hold(s)
	}
	return s
}

// takeBack makes two changes to an entry and undoes both, so that each undo has a wrong version to choose.
func (m *trial) takeBack(action string) {
	s := m.watching()
	m.hold(s)
	m.respond(s.key, action)
	m.undo()
	m.undo()
}

// next moves the clock on, and returns a copy of the reference for a command to change.
func (m *trial) next() reference {
	m.mind.now = m.mind.now.Add(time.Second)
	return m.mind.clone()
}

func (m *trial) wait() {
	m.mind.now = m.mind.now.AddDate(0, 0, 1+m.random.IntN(16))
	m.log = append(m.log, "it is "+m.mind.now.String())
	m.agrees(nil, m.mind)
}

func (m *trial) hold(s subject) {
	value, confidence := fmt.Sprint("stance ", m.random.IntN(1000)), oneOf(m, "0.4", "0.6", "0.95")
	args := map[string][]string{
		"belief":    {"believe", s.key, value, "--confidence", confidence, "--alt", "less", "--alt", "more"},
		"knowledge": {"know", s.key, value, "--confidence", confidence, "--alt", "less", "--alt", "more", "--cite", "an almanac"},
		"decision":  {"decide", s.key, value, "--confidence", confidence, "--over", "less", "--over", "more", "--next", "ask again"},
		"question":  {"ask", value, "--key", s.key},
		"curiosity": {"wonder", value, "--key", s.key},
	}[s.kind]
	if s.place != "" {
		args = append(args, "--if-mentions", s.place+" floods")
	}
	after := m.next()
	after.hold(s.key, value, slices.Contains(args, "0.95"))
	m.attempt(m.anyAim(), s.key, args, true, after)
}

func (m *trial) respond(key, action string) {
	args, until := []string{action, key}, m.mind.now.Truncate(24*time.Hour).AddDate(0, 0, 1+m.random.IntN(20))
	if action == "snooze" {
		args = append(args, "--until", until.Format(time.DateOnly))
	}
	after := m.next()
	accepted := after.respond(key, action, until)
	m.attempt(m.anyAim(), key, args, accepted, after)
}

func (m *trial) undo() {
	after, key := m.next(), ""
	if n := len(after.undoable); n > 0 {
		key = after.undoable[n-1].key
	}
	accepted := after.undo()
	m.attempt(m.anyAim(), key, []string{"undo"}, accepted, after)
}

func (m *trial) forget() {
	if len(m.mind.notes) == 0 {
		m.ingestNew()
	}
	n, after := m.mind.notes[oneOf(m, slices.Sorted(maps.Keys(m.mind.notes))...)], m.next()
	args := oneOf(m, []string{"forget", n.ID}, []string{"forget", "--yes", "--sender", n.Author})
	after.forget(args[len(args)-1])
	m.attempt(atCommit, oneOf(m, subjects...).key, args, true, after)
	m.ingestAgain(n)
}

// newBatch invents notes. The first is from a new sender, and trips the subject.
func (m *trial) newBatch(s subject) []note {
	batch := make([]note, 3+m.random.IntN(12))
	for i := range batch {
		n := note{ID: fmt.Sprintf("n%dx%d", len(m.batches), i), cargo: oneOf(m, cargoes...)}
		n.Author = fmt.Sprintf("clerk%d@docks.example", len(m.batches)+m.random.IntN(4))
		n.Text = fmt.Sprintf("Lot %s holds %s.", n.ID, n.cargo)
		place, news := oneOf(m, "quarry", "harbour", "orchard", "tunnel"), m.random.IntN(6)
		if i == 0 {
			place, news, n.Author = s.place, 0, n.ID+"@docks.example"
		}
		switch news {
		case 0:
			n.floods, n.Text = place, fmt.Sprintf("%s The %s floods beside lot %s.", n.Text, place, n.ID)
		case 1:
			n.Text += fmt.Sprintf(" The %s never floods.", place)
		}
		batch[i] = n
	}
	m.batches = append(m.batches, batch)
	return batch
}

func (m *trial) ingestNew() {
	s := m.watching()
	before := len(m.mind.trips[s.key])
	if m.ingest(atCommit, s.key, m.newBatch(s)); len(m.mind.trips[s.key]) > before {
		m.done["a trip on arrival"]++
	}
}

// ingestAgain reads the batch that a note came in.
func (m *trial) ingestAgain(n note) {
	i := slices.IndexFunc(m.batches, func(batch []note) bool { return slices.Contains(batch, n) })
	m.ingest(atRandom, "", m.batches[i])
}

func (m *trial) ingest(how aim, key string, batch []note) {
	lines, outcomes := m.prefixes(batch)
	m.attempt(how, key, []string{"ingest", m.write("batch.jsonl", lines...)}, true, outcomes...)
}

// prefixes returns a batch's lines, and the Mind after each prefix of them.
func (m *trial) prefixes(batch []note) (lines [][]byte, outcomes []reference) {
	m.next()
	outcomes = make([]reference, len(batch))
	for i, n := range batch {
		line, err := json.Marshal(n)
		must(m.t, err)
		lines, outcomes[i] = append(lines, append(line, '\n')), m.mind.clone()
		outcomes[i].ingest(batch[:len(batch)-i]) // the whole first
	}
	return lines, outcomes
}

// ingestInTwo kills an ingest between two commits, which a small file does not have.
func (m *trial) ingestInTwo() {
	s := m.watching()
	batch := m.newBatch(s)
	lines, outcomes := m.prefixes(batch)
	cut := 2 + m.random.IntN(len(lines)-2) // a line is held back until the next is read
	m.log = append(m.log, fmt.Sprintf("ingest is killed after %d of %d lines", cut, len(lines)))
	ingest, pipe := m.atNow().ingestFromPipe()
	_, err := pipe.Write(append(bytes.Join(lines[:cut], nil), strings.Repeat("\n", 16<<10)...))
	must(m.t, err)
	m.awaitItems(len(m.mind.notes))
	must(m.t, ingest.Process.Kill())
	ingest.exits(-1)
	m.settle("ingest", []string{s.key}, outcomes)
	m.ingest(spare, s.key, batch)
}

// move carries the Mind to a new store, and goes on there.
func (m *trial) move() {
	file := filepath.Join(m.t.TempDir(), oneOf(m, "mind.jsonl", "mind.jsonl.gz"))
	for how := atRandom; m.perform(how, []string{"export", file}, true); how = spare {
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			m.tally["export: whole"]++ // or the import fails
			break
		}
		m.tally["export: absent"]++
	}
	whole := m.mind
	m.state, m.mind = m.newStore(m.t), emptyReference(whole.now)
	m.attempt(atRandom, "", []string{"import", file}, true, whole)
	m.isSound()
}
