package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const (
	maxSeq  = 1 << 50
	maxItem = 1 << 31
)

// check says what is wrong with a line, given those before it, or returns "".
func (r *reading) check(line Line) string {
	switch {
	case line.Setting != nil && line == Line{Setting: line.Setting}:
		return cmp.Or(needs(line.Setting.Name != "", "a name"), storable(line.Setting.Name, line.Setting.Value))
	case line.Item != nil && line == Line{Item: line.Item}:
		return r.checkItem(*line.Item)
	case line.Revision != nil && line == Line{Revision: line.Revision}:
		return r.checkRevision(*line.Revision)
	case line.Evidence != nil && line == Line{Evidence: line.Evidence}:
		return r.checkEvidence(*line.Evidence)
	case line.Act != nil && line == Line{Act: line.Act}:
		act := line.Act
		return cmp.Or(r.claim(act.Seq), needs(act.Signature != "", "a signature"), actor(act.Actor), storable(act.Signature, act.Context))
	case line.Record != nil && line == Line{Record: line.Record}:
		rec := line.Record
		r.referring = true
		return cmp.Or(r.claim(rec.Seq), needs(rec.Shelf != "" && rec.Body != nil, "a shelf and a body"), storable(rec.Shelf, rec.ID, rec.State, rec.Key))
	case line.Counters != nil && line == Line{Counters: line.Counters}:
		return needs(line.Counters.Seq < maxSeq && line.Counters.LastItem < maxItem, "smaller counters")
	}
	return "it needs exactly one of setting, item, revision, evidence, act, record and counters"
}

const tooLate = "items and revisions must come before evidence and records"

func (r *reading) checkItem(it Item) string {
	switch {
	case r.referring:
		return tooLate
	case r.items[it.ID]:
		return fmt.Sprintf("item %d appears twice", it.ID)
	}
	r.items[it.ID] = true
	last := 0
	for _, v := range append(slices.Clone(it.Earlier), Version{Item: it.Item}) {
		problem := cmp.Or(needs(v.Version > last, "versions that rise from 1"), needs(v.Identity != "" && v.Digest != "", "an identity and a digest"),
			storable(v.Identity, v.Digest, v.ExternalID, v.Source, v.Location, v.Title, v.Author, v.Thread, v.Text))
		if last = v.Version; problem != "" {
			return problem
		}
	}
	return cmp.Or(needs(it.ID > 0 && it.ID < maxItem, "an id from 1 to 2^31"), needs(!it.ReadAt.IsZero(), "a time in read_at"))
}

func (r *reading) checkRevision(rev mind.Revision) string {
	if r.referring {
		return tooLate
	}
	e := rev.Entry
	if err := e.KeyFault(); err != nil && !r.keys[e.Key] && rev.Origin.Kind != mind.Import {
		return err.Error()
	}
	r.keys[e.Key] = true
	return cmp.Or(r.claim(rev.Seq), needs(!rev.At.IsZero(), "a time in at"), actor(rev.Origin.Kind), actor(e.Origin.Kind),
		among("kind", e.Kind, mind.Kinds...), storable(e.Key, e.Project),
		among("status", e.Status, mind.Open, mind.Retired, mind.Settled, mind.Answered, mind.Pursued, mind.ActedOn, mind.Undone),
		needs(e.Status != mind.Settled || e.Outcome != nil, "an outcome, since it is settled"))
}

func (r *reading) checkEvidence(ev Evidence) string {
	r.referring = true
	return cmp.Or(r.claim(ev.Seq), among("label", ev.Label, mind.Tripped, mind.Challenged, mind.Supported, mind.Related, mind.Unrelated),
		needs(r.keys[ev.Key], fmt.Sprintf("the entry %q, which no earlier line has", ev.Key)),
		needs(ev.Item == 0 || r.items[ev.Item], fmt.Sprintf("item %d, which no earlier line has", ev.Item)),
		storable(ev.Quote, ev.Story, ev.Rule, ev.Differs, ev.Reason, ev.PointsTo, string(ev.Judge.Kind), ev.Judge.Name))
}

// claim takes a place in history, which no two lines share.
func (r *reading) claim(seq int64) string {
	if r.seqs[seq] {
		return fmt.Sprintf("seq %d appears twice", seq)
	}
	r.seqs[seq] = true
	return needs(seq > 0 && seq < maxSeq, "a seq from 1 to 2^50")
}

func needs(has bool, what string) string {
	if has {
		return ""
	}
	return "it needs " + what
}

func among[T ~string](field string, value T, known ...T) string {
	if slices.Contains(known, value) {
		return ""
	}
	return fmt.Sprintf("its %s is %q, which is none of %v", field, value, known)
}

func actor(a mind.Actor) string {
	return among("origin", a, mind.Human, mind.Agent, mind.Model, mind.Import)
}

func storable(texts ...string) string {
	if slices.ContainsFunc(texts, func(s string) bool { return strings.ContainsRune(s, 0) }) {
		return "its text has a NUL character"
	}
	return ""
}
