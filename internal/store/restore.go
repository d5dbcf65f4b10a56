package store

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// These store the lines of an export under the numbers that they carry, and
// raise the counters to match.

// Advance raises the counters to at least c.
func (t *Tx) Advance(c archive.Counters) {
	t.counters.Seq, t.counters.LastItem = max(t.counters.Seq, c.Seq), max(t.counters.LastItem, c.LastItem)
}

// RestoreItem stores an item whose id and identity are free.
func (t *Tx) RestoreItem(it archive.Item, terms Terms) error {
	for _, v := range it.Earlier {
		v.ID = it.ID
		body, err := json.Marshal(v.Item)
		if err != nil {
			return err
		}
		err = t.exec("INSERT INTO item_versions (mind_id, id, version, digest, replaced_at, body) VALUES ($1, $2, $3, $4, $5, $6)",
			it.ID, v.Version, v.Digest, v.ReplacedAt.UnixMicro(), string(body))
		if err != nil {
			return err
		}
	}
	if it.ID <= t.counters.LastItem { // a later one is in no run yet
		if err := t.unconcord(it.ID); err != nil {
			return err
		}
	}
	t.Advance(archive.Counters{LastItem: it.ID})
	t.counters.Items++
	t.counters.Rewrites++
	t.retally(it.ReadAt, 1)
	return t.insertItem(it.Item, terms, it.ReadAt)
}

// SameItem returns the stored item that it is a version of, or nil.
func (t *Tx) SameItem(it item.Item) (*archive.Item, error) {
	// Asked for MIN(id), a database walks all the items in order of id, and ignores the index of digests.
	ids, err := list(t, column[int64], "SELECT id FROM items WHERE mind_id = $1 AND digest = $2 AND digest <> identity", it.Digest)
	if err == nil && len(ids) == 0 {
		ids, err = list(t, column[int64], "SELECT id FROM items WHERE mind_id = $1 AND identity = $2", it.Identity)
	}
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return t.WholeItem(slices.Min(ids))
}

// RemoveItem deletes an item and its versions, and leaves what refers to it.
func (t *Tx) RemoveItem(id int64) error {
	readAt, err := t.deleteItem(id)
	if err != nil {
		return err
	}
	t.counters.Items--
	if err := t.unconcord(id); err != nil {
		return err
	}
	t.retally(readAt, -1)
	return t.exec("DELETE FROM item_versions WHERE mind_id = $1 AND id = $2", id)
}

// retally notes a change to the count of items read in a minute, to be written once, at the commit.
// PostgreSQL keeps every version of a row until then, and each update would walk them all.
func (t *Tx) retally(readAt time.Time, items int) {
	if t.retallied == nil {
		t.retallied = map[int64]int{}
	}
	t.retallied[readAt.Unix()/60] += items
}

func (t *Tx) writeTallies() error {
	for minute, items := range t.retallied {
		err := t.tally(time.Unix(minute*60, 0), items)
		if err == nil && items < 0 {
			err = t.exec("DELETE FROM item_tallies WHERE mind_id = $1 AND minute = $2 AND items = 0", minute)
		}
		if err != nil {
			return err
		}
	}
	return t.tally(t.Now, t.added)
}

// RestoreRevision is Append for a revision that brings its own number.
func (t *Tx) RestoreRevision(r mind.Revision) error {
	t.Advance(archive.Counters{Seq: r.Seq})
	t.counters.Rewrites++
	return t.Append(mind.Restored(r))
}

// RestoreEvidence reports false if the entry already has the story under that label.
func (t *Tx) RestoreEvidence(ev archive.Evidence) (bool, error) {
	return t.restore(ev.Seq, "INSERT INTO evidence (mind_id, "+evidenceColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		ON CONFLICT (mind_id, key, story, label) DO NOTHING RETURNING TRUE`,
		ev.Key, ev.Label, ev.Story, ev.Item, ev.Rule, ev.Score, ev.Differs, ev.FoundAt.UnixMicro(), ev.Judge.Kind, ev.Judge.Name, ev.Reason, ev.Quote,
		optional(&ev.Proposal), ev.PointsTo)
}

// CountActs counts how often each act is stored. Their times are in UTC.
func (t *Tx) CountActs() (map[mind.Act]int, error) {
	counts := map[mind.Act]int{}
	err := each(t, actLine, func(line archive.Line) error {
		counts[line.Act.Act]++
		return nil
	}, "SELECT "+actColumns+" FROM acts WHERE mind_id = $1")
	return counts, err
}

// RestoreAct stores an act.
func (t *Tx) RestoreAct(act archive.Act) (bool, error) {
	return t.restore(act.Seq, "INSERT INTO acts (mind_id, "+actColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING TRUE",
		act.Signature, act.Context, act.Approved, act.Actor, act.At.UnixMicro())
}

// RestoreRecord reports false if the shelf already has a record with that id.
func (t *Tx) RestoreRecord(r archive.Record) (bool, error) {
	if strings.HasPrefix(r.Shelf, Local) {
		return false, nil
	}
	return t.restore(r.Seq, "INSERT INTO records (mind_id, "+recordColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (mind_id, kind, id) DO NOTHING RETURNING TRUE`, r.Shelf, r.ID, r.State, r.Key, r.Item, string(r.Body))
}

// RestoreSetting reports false if the setting already has a stored value. It
// never takes a model setting, which would let a file choose where mail and keys are sent.
func (t *Tx) RestoreSetting(s archive.Setting) (bool, error) {
	if config.GovernsModels(s.Name) {
		return false, nil
	}
	return one[bool](t, "INSERT INTO settings (mind_id, name, value) VALUES ($1, $2, $3) ON CONFLICT (mind_id, name) DO NOTHING RETURNING TRUE",
		s.Name, s.Value)
}

func (t *Tx) restore(seq int64, insert string, args ...any) (bool, error) {
	stored, err := one[bool](t, insert, slices.Concat([]any{seq}, args)...)
	if stored {
		t.counters.Rewrites++
		t.Advance(archive.Counters{Seq: seq})
	}
	return stored, err
}
