package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// takeEntries stores the revisions that have been read. Keys are settled for
// all entries first, since one may rest on another.
func (m *merge) takeEntries() error {
	if len(m.pending) == 0 {
		return nil
	}
	slices.SortFunc(m.pending, func(a, b mind.Revision) int { return cmp.Compare(a.Seq, b.Seq) })
	histories := byKey(m.pending)
	m.pending = nil
	keys := slices.Sorted(maps.Keys(histories))
	ours := map[string][]mind.Revision{}
	for _, key := range keys {
		histories[key], _ = purged(histories[key], func(id int64) bool {
			here, listed := m.items[id]
			return listed && here == 0
		})
		if m.keys[key] = ""; len(histories[key]) > 0 {
			var err error
			if m.keys[key], ours[key], err = m.placeFor(key, histories); err != nil {
				return err
			}
		}
	}
	for _, key := range keys {
		if err := m.takeHistory(ours[key], histories[key]); err != nil {
			return err
		}
	}
	return nil
}

func byKey(revisions []mind.Revision) map[string][]mind.Revision {
	histories := map[string][]mind.Revision{}
	for _, r := range revisions {
		histories[r.Entry.Key] = append(histories[r.Entry.Key], r)
	}
	return histories
}

// placeFor returns the first key that is free, or whose history so far is the entry's own.
func (m *merge) placeFor(key string, histories map[string][]mind.Revision) (string, []mind.Revision, error) {
	for n := 1; ; n++ {
		place := key
		if n > 1 {
			if place = fmt.Sprint(key, "-", n); histories[place] != nil {
				continue
			}
		}
		ours, err := m.tx.Revisions(place)
		shared := min(len(ours), len(histories[key]))
		if err != nil || slices.EqualFunc(ours[:shared], histories[key][:shared], sameRevision) {
			return place, ours, err
		}
	}
}

// sameRevision ignores what an import or a forgetting changes.
func sameRevision(a, b mind.Revision) bool {
	essence := func(r mind.Revision) string {
		content := r.Entry.Content
		content.RestsOn = make([]string, len(content.RestsOn))
		text, _ := json.Marshal([]any{r.At.UnixMicro(), r.Action, r.Origin.Kind, r.Entry.Kind, r.Entry.Status, r.Entry.Answer, r.Entry.Outcome, content})
		return string(text) // it was read from JSON, so it can be written
	}
	return essence(a) == essence(b)
}

// takeHistory stores the revisions that ours lacks.
func (m *merge) takeHistory(ours, theirs []mind.Revision) error {
	if len(ours) >= len(theirs) {
		return nil
	}
	known := map[int64]int64{0: 0}
	for i, r := range ours {
		known[theirs[i].Seq] = r.Seq
	}
	var e mind.Entry
	for _, r := range theirs[len(ours):] {
		m.renumber(&r, known)
		if err := r.Entry.Fault(); err != nil && r.Entry.Repair == "" && r.Entry.Legacy == nil {
			r.Entry.Repair = err.Error()
		}
		if err := m.tx.RestoreRevision(r); err != nil {
			return err
		}
		e = r.Entry
		m.Added.Revisions++
	}
	if m.grown[e.Key] = true; e.Repair != "" {
		m.Repair = append(m.Repair, e.Key)
	}
	if len(ours) > 0 {
		return m.setAside(ours[len(ours)-1].Entry)
	}
	if key := theirs[0].Entry.Key; key != e.Key {
		m.Renamed[key] = e.Key
	}
	m.Added.Entries++
	return nil
}

// setAside takes out the evidence that is unanswered here, to follow the new
// revisions in history. Otherwise an answer given elsewhere would cover what it never saw.
func (m *merge) setAside(e mind.Entry) error {
	evidence, err := m.tx.Evidence(e.Key)
	if err != nil {
		return err
	}
	evidence = without(evidence, e.Seen.Covers)
	slices.SortFunc(evidence, func(a, b mind.Evidence) int { return cmp.Compare(a.Seq, b.Seq) })
	m.waiting = append(m.waiting, evidence...)
	return m.tx.RemoveEvidence(evidence...)
}

func (m *merge) renumber(r *mind.Revision, known map[int64]int64) {
	if m.intoEmpty() {
		return
	}
	e := &r.Entry
	moved := func(seq int64) int64 {
		if here, ok := known[seq]; ok {
			return here
		}
		return seq + m.before.Seq
	}
	for _, seq := range []*int64{&r.Seq, &r.Undoes, &e.Born.Seq, &e.Changed.Seq, &e.Seen.Seq, &e.Snoozed.Seq} {
		*seq = moved(*seq)
	}
	for _, cover := range []*mind.Cover{&e.Seen, &e.Snoozed} {
		theirs := cover.Foundations
		cover.Foundations = maps.Clone(theirs)
		clear(cover.Foundations)
		for base, heeded := range theirs {
			cover.Foundations[cmp.Or(m.keys[base], base)] = mind.Mark{Seq: moved(heeded.Seq), At: heeded.At}
		}
	}
	r.Origin.Item, e.Origin.Item, e.Key = m.items[r.Origin.Item], m.items[e.Origin.Item], m.keys[e.Key]
	for i, base := range e.RestsOn {
		e.RestsOn[i] = cmp.Or(m.keys[base], base)
	}
}
