package store

import (
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// Dump passes everything in the Mind to emit, a line at a time. What it leaves
// out is worked out again by restoring those lines, or belongs to this store
// alone: its jobs, calls, model settings and local record sets.
func (t *Tx) Dump(emit func(archive.Line) error) error {
	settings, err := t.Settings()
	if err != nil {
		return err
	}
	maps.DeleteFunc(settings, func(name, _ string) bool { return config.GovernsModels(name) })
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := emit(archive.Line{Setting: &archive.Setting{Name: name, Value: settings[name]}}); err != nil {
			return err
		}
	}
	err = t.EachItem(func(it item.Item) error {
		whole, err := t.withPast(it)
		if err != nil {
			return err
		}
		return emit(archive.Line{Item: &whole})
	})
	if err != nil {
		return err
	}
	for _, part := range []struct {
		read          func(*sql.Rows) (archive.Line, error)
		columns, from string
	}{
		{revisionLine, "body", "revisions"},
		{evidenceLine, evidenceColumns, "evidence"},
		{actLine, actColumns, "acts"},
		{recordLine, recordColumns, "(SELECT * FROM records WHERE kind NOT LIKE '" + Local + "%') AS shared"},
	} {
		if err := each(t, part.read, emit, "SELECT "+part.columns+" FROM "+part.from+" WHERE mind_id = $1 ORDER BY seq"); err != nil {
			return err
		}
	}
	return emit(archive.Line{Counters: &archive.Counters{Seq: t.counters.Seq, LastItem: t.counters.LastItem}})
}

const (
	evidenceColumns = "seq, key, label, story, item, rule, score, differs, found_at, judge, judge_name, reason, quote, proposal, points_to"
	actColumns      = "seq, signature, context, approved, actor, at"
	recordColumns   = "seq, kind, id, state, key, item, body"
)

// each is list for a result that is too large to hold.
func each[T any](t *Tx, read func(*sql.Rows) (T, error), do func(T) error, query string, args ...any) error {
	_, err := list(t, func(rows *sql.Rows) (nothing struct{}, err error) {
		value, err := read(rows)
		if err != nil {
			return nothing, err
		}
		return nothing, do(value)
	}, query, args...)
	return err
}

// EachItem passes every item to do, by id. It reads a few at a time, so do may run queries.
func (t *Tx) EachItem(do func(item.Item) error) error {
	for after := int64(0); ; {
		items, err := list(t, readItem, selectItems+"AND id > $2 ORDER BY id LIMIT 16", after)
		if err != nil || len(items) == 0 {
			return err
		}
		for _, it := range items {
			if err := do(it); err != nil {
				return err
			}
			after = it.ID
		}
	}
}

// WholeItem returns an item with its past, or nil.
func (t *Tx) WholeItem(id int64) (*archive.Item, error) {
	it, err := t.Item(id)
	if it == nil || err != nil {
		return nil, err
	}
	whole, err := t.withPast(*it)
	return &whole, err
}

func (t *Tx) withPast(it item.Item) (archive.Item, error) {
	readAt, err := one[int64](t, "SELECT read_at FROM items WHERE mind_id = $1 AND id = $2", it.ID)
	whole := archive.Item{Item: it, ReadAt: utc(readAt)}
	if err != nil || it.Version == 1 {
		return whole, err
	}
	whole.Earlier, err = list(t, func(rows *sql.Rows) (v archive.Version, err error) {
		var replaced int64
		var body sql.RawBytes
		if err = rows.Scan(&replaced, &body); err == nil {
			v.ReplacedAt, err = utc(replaced), decode(body, &v.Item)
		}
		return v, err
	}, "SELECT replaced_at, body FROM item_versions WHERE mind_id = $1 AND id = $2 ORDER BY version", it.ID)
	return whole, err
}

// utc keeps an export the same in every zone.
func utc(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// AllRevisions returns the history of every entry, oldest first.
func (t *Tx) AllRevisions() ([]mind.Revision, error) {
	return list(t, readRevision, "SELECT body FROM revisions WHERE mind_id = $1 ORDER BY seq")
}

func revisionLine(rows *sql.Rows) (archive.Line, error) {
	r, err := readRevision(rows)
	return archive.Line{Revision: &r}, err
}

func evidenceLine(rows *sql.Rows) (archive.Line, error) {
	var ev archive.Evidence
	var found int64
	err := rows.Scan(&ev.Seq, &ev.Key, &ev.Label, &ev.Story, &ev.Item, &ev.Rule, &ev.Score, &ev.Differs, &found,
		&ev.Judge.Kind, &ev.Judge.Name, &ev.Reason, &ev.Quote, optional(&ev.Proposal), &ev.PointsTo)
	ev.FoundAt = utc(found)
	return archive.Line{Evidence: &ev}, err
}

func actLine(rows *sql.Rows) (archive.Line, error) {
	var act archive.Act
	var at int64
	err := rows.Scan(&act.Seq, &act.Signature, &act.Context, &act.Approved, &act.Actor, &at)
	act.At = utc(at)
	return archive.Line{Act: &act}, err
}

func recordLine(rows *sql.Rows) (archive.Line, error) {
	var r archive.Record
	err := rows.Scan(&r.Seq, &r.RecordSet, &r.ID, &r.State, &r.Key, &r.Item, (*[]byte)(&r.Body))
	return archive.Line{Record: &r}, err
}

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
		if err := t.dropPositions(it.ID); err != nil {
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
	if err := t.dropPositions(id); err != nil {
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

// RestoreRecord reports false if the record set already has a record with that id.
func (t *Tx) RestoreRecord(r archive.Record) (bool, error) {
	if strings.HasPrefix(r.RecordSet, Local) {
		return false, nil
	}
	return t.restore(r.Seq, "INSERT INTO records (mind_id, "+recordColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (mind_id, kind, id) DO NOTHING RETURNING TRUE`, r.RecordSet, r.ID, r.State, r.Key, r.Item, string(r.Body))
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
