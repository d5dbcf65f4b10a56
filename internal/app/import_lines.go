package app

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

func (m *merge) takeItem(line importLine) (added bool, err error) {
	it := *line.Item
	if slices.ContainsFunc(versionsOf(it), func(v archive.Version) bool { return m.gone.covers(v.Item) }) {
		m.items[it.ID] = 0
		m.Forgotten++
		return false, nil
	}
	known, err := m.tx.SameItem(it.Item)
	theirs := it.ID
	switch {
	case err != nil:
		return false, err
	case known != nil && m.intoEmpty() && known.Identity == it.Identity:
		return false, archive.Bad(line.number, "an earlier item has the same identity")
	case known != nil && !m.intoEmpty():
		m.items[theirs], it.ID = known.ID, known.ID
		m.renumberDistinctions(&it)
		return m.takeVersions(*known, it)
	case !m.intoEmpty():
		it.ID = m.tx.Counters().LastItem + 1
		m.renumberDistinctions(&it)
	}
	m.items[theirs] = it.ID
	if err := m.tx.RestoreItem(it, line.terms); err != nil {
		return false, err
	}
	return true, m.concord(it.ID, line.layout)
}

// concord adds items to the concordance a full run at a time, which bounds the layouts that are held.
func (m *merge) concord(id int64, layout watch.Layout) error {
	m.layouts[id] = layout
	if len(m.layouts) < mostConcorded {
		return nil
	}
	run := store.Run{First: m.concorded + 1, Last: m.tx.Counters().LastItem}
	err := m.layouts.concordWhole(m.tx, run)
	m.layouts, m.concorded = layouts{}, run.Last
	return err
}

func (m *merge) renumberDistinctions(it *archive.Item) {
	m.renumberDistinction(&it.Item)
	for i := range it.Earlier {
		m.renumberDistinction(&it.Earlier[i].Item)
	}
}

// renumberDistinction drops the neighbours that are forgotten, or still to come.
func (m *merge) renumberDistinction(it *item.Item) {
	if d := it.Distinction; d != nil {
		for i, id := range d.Nearest {
			d.Nearest[i] = m.items[id]
		}
		d.Nearest = slices.DeleteFunc(d.Nearest, func(id int64) bool { return id == 0 })
	}
}

// versionsOf lists all of an item's versions, the current one last.
func versionsOf(it archive.Item) []archive.Version {
	return append(slices.Clone(it.Earlier), archive.Version{Item: it.Item})
}

func lastChanged(it archive.Item) time.Time {
	if n := len(it.Earlier); n > 0 {
		return it.Earlier[n-1].ReplacedAt
	}
	return it.ReadAt
}

// takeVersions adds the versions that ours lacks. The side that changed last gives the current one.
func (m *merge) takeVersions(ours, theirs archive.Item) (added bool, err error) {
	news := without(versionsOf(theirs), func(v archive.Version) bool {
		return slices.ContainsFunc(versionsOf(ours), func(have archive.Version) bool { return have.Digest == v.Digest })
	})
	if len(news) == 0 {
		return false, nil
	}
	all := slices.Concat(news, versionsOf(ours))
	succeeds := slices.ContainsFunc(theirs.Earlier, func(v archive.Version) bool { return v.Digest == ours.Digest })
	if news[len(news)-1].Digest == theirs.Digest && (succeeds || lastChanged(theirs).After(lastChanged(ours))) {
		all = append(versionsOf(ours), news...)
	}
	for i := range all {
		all[i].ID, all[i].Identity, all[i].Version = ours.ID, ours.Identity, i+1
		all[i].ReplacedAt = cmp.Or(all[i].ReplacedAt, m.tx.Now)
	}
	ours.Item, ours.Earlier = all[len(all)-1].Item, all[:len(all)-1]
	if err := m.tx.RemoveItem(ours.ID); err != nil {
		return false, err
	}
	delete(m.layouts, ours.ID)
	return true, m.tx.RestoreItem(ours, store.JoinTerms(watch.Read(ours.Item).Terms()...))
}

func (m *merge) takeEvidence(ev archive.Evidence) (bool, error) {
	key, fromItem := m.keys[ev.Key], ev.Item != 0
	ev.Seq, ev.Key, ev.Item = ev.Seq+m.before.Seq, key, m.items[ev.Item]
	if key == "" || (fromItem && ev.Item == 0) {
		return false, nil // forgotten
	}
	if !m.grown[key] && !ev.Label.Judged() {
		return false, nil // the watch has found it, or will
	}
	if !m.intoEmpty() && ev.Label.Judged() {
		stored, err := m.tx.EvidenceFromItem(ev.Item)
		for _, ours := range stored {
			if ours.Key == key && ours.Label.Judged() {
				return false, nil // this Mind's verdict stands
			}
		}
		if err != nil {
			return false, err
		}
	}
	if ev.Story == "" {
		ev.Story = watch.Story(ev.Quote)
	}
	return m.tx.RestoreEvidence(ev)
}

// takeAct counts repeats, since the same act can be done twice at one instant.
func (m *merge) takeAct(act archive.Act) (bool, error) {
	act.Seq, act.At = act.Seq+m.before.Seq, act.At.Truncate(time.Microsecond).UTC()
	if m.acts[act.Act] > 0 {
		m.acts[act.Act]--
		return false, nil
	}
	return m.tx.RestoreAct(act)
}

func (m *merge) takeRecord(r archive.Record) (bool, error) {
	if key, isEntry := m.keys[r.Key]; isEntry {
		if r.Key = key; key == "" {
			return false, nil
		}
	}
	if r.Item != 0 && !m.intoEmpty() {
		if r.Item = m.items[r.Item]; r.Item == 0 {
			return false, nil
		}
	}
	if !m.intoEmpty() && !m.renumberRecord(&r) {
		return false, nil
	}
	r.Seq += m.before.Seq
	return m.tx.RestoreRecord(r)
}

// renumberRecord mends a record whose body names items or entries, and reports
// whether it belongs in another Mind. A shelf with such bodies needs a case here.
func (m *merge) renumberRecord(r *archive.Record) bool {
	switch r.Shelf {
	case string(windowPages), string(distinctionTallies), string(legacyAdoptions), string(bookmarks):
		return false // these describe one Mind's own reading
	case string(distillations):
		return m.renumberDistillation(r)
	case string(handShelf):
		return m.renumberHand(r)
	case string(categoryShelf):
		var c novelty.Category
		err := json.Unmarshal(r.Body, &c)
		if err != nil {
			return false
		}
		for i, member := range c.Members {
			c.Members[i].Item = m.items[member.Item]
		}
		c.Forget([]int64{0})
		r.ID, c.Key, c.Into = r.Key, r.Key, cmp.Or(m.keys[c.Into], c.Into)
		r.Body, err = json.Marshal(c)
		return err == nil && c.Stands()
	}
	return true
}
