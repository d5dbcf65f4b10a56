package store

import (
	"database/sql"

	"github.com/mindful-harness/mindful-harness/internal/mind"
)

// An Outline has the few fields of a watched entry that say whether it is worth
// loading, at a fraction of the cost. It is stored beside the entry's pointer.
type Outline struct {
	Key      string    `json:"-"`
	Kind     mind.Kind `json:"-"`
	Project  string    `json:"-"`
	Answered int64     `json:"-"` // nothing up to here can put it in doubt

	Value     string     `json:"value"`
	Origin    mind.Actor `json:"origin"`
	Cues      []string   `json:"cues,omitempty"`
	RestsOn   []string   `json:"rests_on,omitempty"`
	Dir       string     `json:"dir,omitempty"`
	IfChanged []string   `json:"if_changed,omitempty"`
	IfLacks   []string   `json:"if_lacks,omitempty"`
	Expects   bool       `json:"expects,omitempty"` // it awaits word from someone
}

func outlineOf(e mind.Entry) *Outline {
	if !e.Watched() {
		return nil
	}
	return &Outline{
		Value: e.Value, Origin: e.Origin.Kind, Cues: e.Cues, RestsOn: e.RestsOn,
		Dir: e.Dir, IfChanged: e.IfChanged, IfLacks: e.IfLacks, Expects: len(e.Expects) > 0,
	}
}

// OutlinesOnFiles outlines the watched entries that have a file tripwire.
func (t *Tx) OutlinesOnFiles() ([]Outline, error) { return t.outlines(fromEntries + "n.on_files") }

// OutlinesFor outlines the watched entries that are scoped to a project or have a file tripwire.
func (t *Tx) OutlinesFor(project string) ([]Outline, error) {
	return t.outlines(fromEntries+"(n.on_files OR n.project = $2)", project)
}

// OutlinesLinked outlines the watched entries that rest on something or await word.
func (t *Tx) OutlinesLinked() ([]Outline, error) { return t.outlines(fromEntries + "n.linked") }

// OutlinesDoubted outlines the watched entries that have an unanswered trip or challenge.
func (t *Tx) OutlinesDoubted() ([]Outline, error) {
	// It steps from key to key, so neither entries without doubts nor one's many doubts cost anything.
	const doubts = `FROM evidence x WHERE x.mind_id = $1 AND x.label IN ('tripped', 'challenged')`
	return t.outlines(`(WITH RECURSIVE k (key) AS (SELECT MIN(x.key) ` + doubts + `
		UNION ALL SELECT (SELECT MIN(x.key) ` + doubts + ` AND x.key > k.key) FROM k WHERE k.key IS NOT NULL)
		SELECT key FROM k) d CROSS JOIN ` + fromEntries + `n.key = d.key AND EXISTS (SELECT 1 ` + doubts + ` AND x.key = n.key AND x.seq > n.seen)`)
}

const fromEntries = "entries n WHERE n.mind_id = $1 AND n.watched AND "

func (t *Tx) outlines(from string, args ...any) ([]Outline, error) {
	return list(t, func(rows *sql.Rows) (o Outline, err error) {
		var born int64
		var outline sql.RawBytes
		if err := rows.Scan(&o.Key, &o.Kind, &o.Project, &born, &o.Answered, &outline); err != nil {
			return o, err
		}
		o.Answered = max(o.Answered, born)
		return o, decode(outline, &o)
	}, "SELECT n.key, n.kind, n.project, n.born, n.seen, n.outline FROM "+from, args...)
}

// Revised returns where in history each entry was last revised, for those that ever were.
func (t *Tx) Revised() (map[string]int64, error) {
	revised := map[string]int64{}
	_, err := list(t, func(rows *sql.Rows) (key string, err error) {
		var seq int64
		err = rows.Scan(&key, &seq)
		revised[key] = seq
		return key, err
	}, "SELECT key, revision FROM entries WHERE mind_id = $1 AND revision <> born")
	return revised, err
}

// BareDoubts returns what decides whether an entry is in doubt: its latest trip
// by an item, its latest challenge and its arrivals. It reads no quote and no item.
func (t *Tx) BareDoubts(key string) ([]mind.Evidence, error) {
	read := func(rows *sql.Rows) (ev mind.Evidence, err error) {
		var found int64
		err = rows.Scan(&ev.Seq, &ev.Label, &ev.Story, &ev.Rule, &ev.Item, &found)
		ev.Key, ev.FoundAt = key, t.timeAt(found)
		return ev, err
	}
	const of = `SELECT x.seq FROM evidence x WHERE x.mind_id = $1 AND x.key = $2 AND `
	return list(t, read, `SELECT seq, label, story, rule, item, found_at FROM evidence WHERE mind_id = $1 AND seq IN (
		SELECT * FROM (`+of+`x.label = 'tripped' AND x.item <> 0 ORDER BY x.seq DESC LIMIT 1) tripped
		UNION ALL SELECT * FROM (`+of+`x.label = 'challenged' ORDER BY x.seq DESC LIMIT 1) challenged
		UNION ALL `+of+`x.label = 'related' AND x.rule <> '')`, key)
}

// BareFileTrips returns the file trips that have not ended, without their quotes.
func (t *Tx) BareFileTrips() ([]mind.Evidence, error) {
	return list(t, func(rows *sql.Rows) (ev mind.Evidence, err error) {
		var found int64
		err = rows.Scan(&ev.Seq, &ev.Key, &ev.Rule, &found)
		ev.Label, ev.Story, ev.FoundAt = mind.Tripped, ev.Rule, t.timeAt(found)
		return ev, err
	}, "SELECT seq, key, rule, found_at FROM evidence WHERE mind_id = $1 AND item = 0 AND label = 'tripped' AND story = rule")
}
