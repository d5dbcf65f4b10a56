package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/mind"
)

// An Outline has the few fields of a watched entry that say whether it is worth
// loading, at a fraction of the cost.
type Outline struct {
	Key, Value, Project string
	Kind                mind.Kind
	Origin              mind.Actor
	Cues, RestsOn       []string
	Dir                 string
	IfChanged, IfLacks  []string
	Expects             bool  // it awaits word from someone
	Doubted             bool  // it has an unanswered trip or challenge
	Answered            int64 // nothing up to here can put it in doubt
}

const (
	unanswered = `EXISTS (SELECT 1 FROM evidence x WHERE x.mind_id = $1 AND x.key = n.key
		AND x.label IN ('tripped', 'challenged') AND x.seq > n.seen)`
	linked = `(r.body LIKE '%"rests_on":%' OR r.body LIKE '%"expects":%')`
)

// OutlinesOnFiles outlines the watched entries that have a file tripwire.
func (t *Tx) OutlinesOnFiles() ([]Outline, error) { return t.outlines("n.on_files") }

// OutlinesFor outlines the watched entries that are scoped to a project or have a file tripwire.
func (t *Tx) OutlinesFor(project string) ([]Outline, error) {
	return t.outlines("(n.on_files OR n.project = $2)", project)
}

// OutlinesAtRisk outlines the watched entries that anything could have put in doubt.
func (t *Tx) OutlinesAtRisk() ([]Outline, error) {
	return t.outlines("(n.on_files OR " + unanswered + " OR " + linked + ")")
}

// OutlinesLinked outlines the watched entries that rest on something or await word.
func (t *Tx) OutlinesLinked() ([]Outline, error) { return t.outlines(linked) }

func (t *Tx) outlines(where string, args ...any) ([]Outline, error) {
	return list(t, readOutline, `SELECT n.key, n.kind, n.project, n.born, n.seen, `+unanswered+`, r.body FROM entries n CROSS JOIN revisions r
		WHERE n.mind_id = $1 AND r.mind_id = $1 AND r.seq = n.revision AND n.watched AND `+where, args...)
}

func readOutline(rows *sql.Rows) (o Outline, err error) {
	var body sql.RawBytes
	var born int64
	if err := rows.Scan(&o.Key, &o.Kind, &o.Project, &born, &o.Answered, &o.Doubted, &body); err != nil {
		return o, err
	}
	o.Answered = max(o.Answered, born)
	// What follows "born" has names that are not ours, such as those of files.
	_, entry, _ := bytes.Cut(body, []byte(`"entry":{`))
	entry, _, _ = bytes.Cut(entry, []byte(`"born":{`))
	o.Expects = bytes.Contains(entry, []byte(`"expects":`))
	err = errors.Join(
		field(entry, `"origin":{"kind":`, &o.Origin), field(entry, `"value":`, &o.Value),
		field(entry, `"cues":`, &o.Cues), field(entry, `"rests_on":`, &o.RestsOn), field(entry, `"dir":`, &o.Dir),
		field(entry, `"if_changed":`, &o.IfChanged), field(entry, `"if_lacks":`, &o.IfLacks))
	return o, err
}

// field decodes the value after the first label, which no JSON string can hold
// because of its bare quotation marks.
func field(body []byte, label string, target any) error {
	_, rest, found := bytes.Cut(body, []byte(label))
	if found && json.NewDecoder(bytes.NewReader(rest)).Decode(target) != nil {
		return errUnreadable
	}
	return nil
}

// LastRevised returns where in history an entry's current revision stands, or 0.
func (t *Tx) LastRevised(key string) (int64, error) {
	return one[int64](t, "SELECT revision FROM entries WHERE mind_id = $1 AND key = $2", key)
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
