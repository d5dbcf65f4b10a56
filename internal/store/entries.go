package store

import (
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Append stores a revision and makes it its entry's current one.
func (t *Tx) Append(applied mind.Applied) error {
	r := applied.Revision()
	e := r.Entry
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	err = t.exec("INSERT INTO revisions (mind_id, seq, key, at, actor, undoes, body) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		r.Seq, e.Key, r.At.UnixMicro(), r.Origin.Kind, r.Undoes, string(body))
	if err != nil {
		return err
	}
	return t.exec(`INSERT INTO entries (mind_id, key, revision, kind, status, project, watched, on_files, born, seen, linked, outline)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (mind_id, key) DO UPDATE SET revision = $3, kind = $4, status = $5, project = $6,
			watched = $7, on_files = $8, born = $9, seen = $10, linked = $11, outline = $12`,
		e.Key, r.Seq, e.Kind, e.Status, e.Project, e.Watched(), e.Watched() && (e.ReadsFiles() || e.Shared != nil), e.Born.Seq, e.Seen.Seq,
		len(e.RestsOn)+len(e.Expects) > 0, optional(new(OutlineOf(e))))
}

func readRevision(rows *sql.Rows) (r mind.Revision, err error) {
	var body sql.RawBytes
	if err = rows.Scan(&body); err == nil {
		err = decode(body, &r)
	}
	return r, err
}

func readEntry(rows *sql.Rows) (mind.Entry, error) {
	r, err := readRevision(rows)
	return r.Entry, err
}

const currentEntries = `SELECT r.body FROM entries n CROSS JOIN revisions r
	WHERE n.mind_id = $1 AND r.mind_id = $1 AND r.seq = n.revision `

// Entry returns the current entry under key, even an undone one, or nil.
func (t *Tx) Entry(key string) (*mind.Entry, error) {
	return first(list(t, readEntry, currentEntries+"AND n.key = $2", key))
}

// Entries returns every entry, oldest first.
func (t *Tx) Entries() ([]mind.Entry, error) {
	return list(t, readEntry, currentEntries+"AND n.status <> 'undone' ORDER BY n.born")
}

// WatchedEntries returns the entries that are standing queries.
func (t *Tx) WatchedEntries() ([]mind.Entry, error) {
	return list(t, readEntry, currentEntries+"AND n.watched ORDER BY n.born")
}

// EntriesOnFiles returns the watched entries that have a file tripwire.
func (t *Tx) EntriesOnFiles() ([]mind.Entry, error) {
	return list(t, readEntry, currentEntries+"AND n.on_files ORDER BY n.born")
}

// EntriesAsOf returns every entry as it stood at a moment, undone ones included.
func (t *Tx) EntriesAsOf(at time.Time) ([]mind.Entry, error) {
	return list(t, readEntry, `SELECT r.body FROM revisions r JOIN
		(SELECT MIN(seq) AS born, MAX(seq) AS latest FROM revisions WHERE mind_id = $1 AND at <= $2 GROUP BY key) k
		ON r.mind_id = $1 AND r.seq = k.latest ORDER BY k.born`, at.UnixMicro())
}

// Revisions returns an entry's history, oldest first.
func (t *Tx) Revisions(key string) ([]mind.Revision, error) {
	return list(t, readRevision, "SELECT body FROM revisions WHERE mind_id = $1 AND key = $2 ORDER BY seq", key)
}

// RevisionsBetween returns the revisions of all entries in a period, oldest first.
func (t *Tx) RevisionsBetween(from, to time.Time) ([]mind.Revision, error) {
	return list(t, readRevision, "SELECT body FROM revisions WHERE mind_id = $1 AND at >= $2 AND at <= $3 ORDER BY seq",
		from.UnixMicro(), to.UnixMicro())
}

// RevisionsSince returns the revisions of all entries from a time on, oldest first.
func (t *Tx) RevisionsSince(from time.Time) ([]mind.Revision, error) {
	return t.RevisionsBetween(from, time.UnixMicro(math.MaxInt64))
}

// LastUndoable returns the latest revision that is no undo, has not been undone
// and was neither imported nor a model's, or nil.
func (t *Tx) LastUndoable() (*mind.Revision, error) {
	return first(list(t, readRevision, `SELECT r.body FROM revisions r
		WHERE r.mind_id = $1 AND r.undoes = 0 AND r.actor NOT IN ('import', 'model')
		AND NOT EXISTS (SELECT 1 FROM revisions u WHERE u.mind_id = $1 AND u.key = r.key AND u.undoes = r.seq)
		ORDER BY r.seq DESC LIMIT 1`))
}
