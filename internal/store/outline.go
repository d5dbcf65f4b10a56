package store

import (
	"database/sql"
	"math"

	"github.com/tidwall/gjson"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// An Outline has the few fields of a watched entry that say whether it is worth
// loading, at a fraction of the cost. It is stored beside the entry's pointer.
type Outline struct {
	Key      string    `json:"-"`
	Kind     mind.Kind `json:"-"`
	Project  string    `json:"-"`
	Answered int64     `json:"-"` // nothing up to here can put it in doubt
	Revision int64     `json:"-"` // where in history it was last written

	Value          string     `json:"value"`
	Origin         mind.Actor `json:"origin"`
	Cues           []string   `json:"cues,omitempty"`
	RestsOn        []string   `json:"rests_on,omitempty"`
	Dir            string     `json:"dir,omitempty"`
	Shared         bool       `json:"shared,omitempty"`
	Stakes         []string   `json:"stakes,omitempty"`
	tripwire.Rules            // only those on files
	Expects        bool       `json:"expects,omitempty"` // it awaits word from someone, or has a flag that its last answer left open
}

// OutlineOf returns nil for an entry that is not watched.
func OutlineOf(e mind.Entry) *Outline {
	if !e.Watched() {
		return nil
	}
	return &Outline{
		Key: e.Key, Kind: e.Kind, Project: e.Project, Value: e.Value, Origin: e.Origin.Kind, Cues: e.Cues, RestsOn: e.RestsOn,
		Shared: e.Shared != nil, Stakes: e.Stakes, Dir: e.Dir, Rules: e.OnFiles(), Expects: len(e.Expects)+len(e.Seen.Foundations) > 0,
	}
}

// OutlinesOnFiles outlines the watched entries that have a file tripwire.
func (t *Tx) OutlinesOnFiles() ([]Outline, error) { return t.outlines(fromEntries + "n.on_files") }

// OutlinesInProjects outlines the watched entries that are scoped to a project or have a file tripwire.
func (t *Tx) OutlinesInProjects() ([]Outline, error) {
	return t.outlines(fromEntries + "(n.on_files OR n.project <> '')")
}

// OutlinesLinked outlines the watched entries that rest on something or await word.
func (t *Tx) OutlinesLinked() ([]Outline, error) { return t.outlines(fromEntries + "n.linked") }

// OutlinesDoubted outlines the watched entries that have an unanswered trip or challenge.
func (t *Tx) OutlinesDoubted() ([]Outline, error) {
	// It steps from key to key, so neither entries without doubts nor one's many doubts cost anything.
	const doubts = `FROM evidence x WHERE x.mind_id = $1 AND x.label IN ('tripped', 'challenged')`
	return t.outlines(`(WITH RECURSIVE k (key) AS (SELECT (SELECT x.key ` + doubts + ` ORDER BY short(x.key) LIMIT 1)
		UNION ALL SELECT (SELECT x.key ` + doubts + ` AND x.key > k.key ORDER BY short(x.key) LIMIT 1) FROM k WHERE k.key IS NOT NULL)
		SELECT key FROM k) d CROSS JOIN ` + fromEntries + `n.key = d.key AND EXISTS (SELECT 1 ` + doubts + ` AND x.key = n.key AND x.seq > n.seen)`)
}

const fromEntries = "entries n WHERE n.mind_id = $1 AND n.watched AND "

func (t *Tx) outlines(from string) ([]Outline, error) {
	return list(t, func(rows *sql.Rows) (o Outline, err error) {
		var row outlineRow
		if err := rows.Scan(&o.Key, &row.kind, &o.Project, &row.born, &row.seen, &row.outline, &o.Revision); err != nil {
			return o, err
		}
		err = row.fill(&o)
		return o, err
	}, "SELECT n.key, n.kind, n.project, n.born, n.seen, n.outline, n.revision FROM "+from)
}

type outlineRow struct {
	kind, outline string
	born, seen    int64
}

// fill uses no reflection and copies no text, since a hook reads hundreds of outlines.
func (r outlineRow) fill(o *Outline) error {
	if !gjson.Valid(r.outline) {
		return errUnreadable
	}
	o.Kind, o.Answered = mind.Kind(r.kind), max(r.seen, r.born)
	for name, field := range gjson.Parse(r.outline).ForEach {
		switch name.Str {
		case "value":
			o.Value = field.Str
		case "origin":
			o.Origin = mind.Actor(field.Str)
		case "cues":
			o.Cues = textsIn(field)
		case "rests_on":
			o.RestsOn = textsIn(field)
		case "dir":
			o.Dir = field.Str
		case "shared":
			o.Shared = field.Bool()
		case "stakes":
			o.Stakes = textsIn(field)
		case "expects":
			o.Expects = field.Bool()
		default:
			for kind, list := range o.Listed {
				if kind.Field == name.Str {
					*list = textsIn(field)
				}
			}
		}
	}
	return nil
}

func textsIn(array gjson.Result) (texts []string) {
	for _, text := range array.ForEach {
		texts = append(texts, text.Str)
	}
	return texts
}

// OutlinesShakable outlines, in one pass, the watched entries that are linked or on files. It
// also says where in history each entry was last revised, for those that ever were.
func (t *Tx) OutlinesShakable() (all []*Outline, revised map[string]int64, err error) {
	revised = map[string]int64{}
	_, err = list(t, func(rows *sql.Rows) (_ struct{}, err error) {
		var o Outline
		var row outlineRow
		var linked bool
		if err = rows.Scan(&o.Key, &row.kind, &o.Project, &row.born, &row.seen, &row.outline, &o.Revision, &linked); err != nil {
			return
		}
		if o.Revision != row.born {
			revised[o.Key] = o.Revision
		}
		if row.outline != "" {
			err = row.fill(&o)
			all = append(all, &o)
		} else if linked { // with no outline, it may hide any change below it
			revised[o.Key] = math.MaxInt64
		}
		return
	}, `SELECT key, kind, project, born, seen, CASE WHEN watched AND (linked OR on_files) THEN outline ELSE '' END, revision, linked
		FROM entries WHERE mind_id = $1 AND (revision <> born OR linked OR on_files)`)
	return all, revised, err
}

// Doubted reports whether an item has tripped an entry, or anyone has challenged it, after a place in history.
func (t *Tx) Doubted(key string, after int64) (bool, error) {
	return one[bool](t, `SELECT TRUE FROM evidence WHERE mind_id = $1 AND key = $2 AND seq > $3
		AND label IN ('tripped', 'challenged') AND (item <> 0 OR label <> 'tripped') LIMIT 1`, key, after)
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
	const of = `SELECT seq, label, story, rule, item, found_at FROM evidence WHERE mind_id = $1 AND key = $2 AND `
	return list(t, read, `SELECT * FROM (`+of+`label = 'tripped' AND item <> 0 ORDER BY seq DESC LIMIT 1) tripped
		UNION ALL SELECT * FROM (`+of+`label = 'challenged' ORDER BY seq DESC LIMIT 1) challenged
		UNION ALL `+of+`label = 'related' AND rule <> ''`, key)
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
