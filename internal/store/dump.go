package store

import (
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// Dump passes everything in the Mind to emit, a line at a time. What it leaves
// out is worked out again by restoring those lines, or belongs to this store
// alone: its jobs, calls, model settings and local shelves.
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
func each[T any](t *Tx, read func(*sql.Rows) (T, error), do func(T) error, query string) error {
	_, err := list(t, func(rows *sql.Rows) (nothing struct{}, err error) {
		value, err := read(rows)
		if err != nil {
			return nothing, err
		}
		return nothing, do(value)
	}, query)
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
	err := rows.Scan(&r.Seq, &r.Shelf, &r.ID, &r.State, &r.Key, &r.Item, (*[]byte)(&r.Body))
	return archive.Line{Record: &r}, err
}
