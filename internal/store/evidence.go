package store

import (
	"database/sql"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// AddEvidence stores ev as found now, unless the entry already has its story
// under that label. It reports whether it was new.
func (t *Tx) AddEvidence(ev mind.Evidence) (bool, error) {
	at := t.Mark()
	added, err := t.changes(`INSERT INTO evidence
		(mind_id, seq, key, label, story, item, rule, score, differs, found_at, judge, judge_name, reason, quote, proposal)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (mind_id, key, story, label) DO NOTHING`,
		at.Seq, ev.Key, ev.Label, ev.Story, ev.Item, ev.Rule, ev.Score, ev.Differs, at.At.UnixMicro(),
		ev.Judge.Kind, ev.Judge.Name, ev.Reason, ev.Quote, optional(&ev.Proposal))
	if added && ev.PointsTo != "" { // apart, since a hook may add evidence to a store that lacks the column
		err = t.exec("UPDATE evidence SET points_to = $3 WHERE mind_id = $1 AND seq = $2", at.Seq, ev.PointsTo)
	}
	return added, err
}

// RestateEvidence rewrites the evidence at ev.Seq, which keeps its place in history.
func (t *Tx) RestateEvidence(ev mind.Evidence) error {
	t.Mark()
	err := t.exec("UPDATE evidence SET story = $3, item = $4, score = $5, differs = $6, quote = $7, reason = $8 WHERE mind_id = $1 AND seq = $2",
		ev.Seq, ev.Story, ev.Item, ev.Score, ev.Differs, ev.Quote, ev.Reason)
	if err != nil {
		return err
	}
	return t.noteAmended(ev.Key)
}

// Carry moves an entry's evidence, in order, to the end of history, so that no answer so far covers it.
func (t *Tx) Carry(key string, evidence []mind.Evidence) error {
	for _, ev := range evidence {
		if err := t.exec("UPDATE evidence SET seq = $3 WHERE mind_id = $1 AND seq = $2", ev.Seq, t.Mark().Seq); err != nil {
			return err
		}
	}
	if len(evidence) == 0 {
		return nil
	}
	return t.noteAmended(key)
}

// RemoveEvidence deletes each piece of evidence, which it knows by Key and Seq.
func (t *Tx) RemoveEvidence(evidence ...mind.Evidence) error {
	for i, ev := range evidence {
		t.Mark()
		err := t.exec("DELETE FROM evidence WHERE mind_id = $1 AND seq = $2", ev.Seq)
		if err == nil && (i == len(evidence)-1 || evidence[i+1].Key != ev.Key) {
			err = t.noteAmended(ev.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// evidenceFrom lists evidence with its item. tables must name evidence as v.
func (t *Tx) evidenceFrom(tables, where string, args ...any) ([]mind.Evidence, error) {
	read := func(rows *sql.Rows) (ev mind.Evidence, err error) {
		var found int64
		var written, changes string
		err = rows.Scan(&ev.Seq, &ev.Key, &ev.Label, &ev.Story, &ev.Item, &ev.Rule, &ev.Score, &ev.Differs, &found,
			&ev.Judge.Kind, &ev.Judge.Name, &ev.Reason, &ev.Quote, optional(&ev.Proposal), &ev.PointsTo,
			&ev.ExternalID, &ev.Source, &ev.Title, &ev.Author, &written, &ev.OfEvent, &changes)
		ev.FoundAt, ev.Time, ev.Before = t.timeAt(found), parseWritten(written), item.Replaced(ev.ExternalID, changes, ev.Quote)
		return ev, err
	}
	pointsTo := "v.points_to"
	if t.store.beforeJudging {
		pointsTo = "''"
	}
	return list(t, read, `SELECT v.seq, v.key, v.label, v.story, v.item, v.rule, v.score, v.differs, v.found_at,
		v.judge, v.judge_name, v.reason, v.quote, v.proposal, `+pointsTo+`, COALESCE(i.external_id, ''), COALESCE(i.source, ''),
		COALESCE(i.title, ''), COALESCE(i.author, ''), COALESCE(i.written, ''), COALESCE(i.event_until, 0) <> 0,
		CASE WHEN i.external_id LIKE '`+item.PagePrefix+`%' THEN i.body ELSE '' END
		FROM `+tables+` LEFT JOIN items i ON i.mind_id = $1 AND i.id = v.item WHERE v.mind_id = $1 AND `+where, args...)
}

// Evidence returns all of an entry's evidence.
func (t *Tx) Evidence(key string) ([]mind.Evidence, error) {
	return t.evidenceFrom("evidence v", "v.key = $2", key)
}

// EvidenceAfter returns an entry's evidence from after a place in history.
func (t *Tx) EvidenceAfter(key string, seq int64) ([]mind.Evidence, error) {
	return t.evidenceFrom("evidence v", "v.key = $2 AND v.label IN ('tripped', 'challenged', 'related') AND v.seq > $3", key, seq)
}

// TripsTold returns an entry's trips that have one of the stories.
func (t *Tx) TripsTold(key string, stories []string) ([]mind.Evidence, error) {
	only, args := t.oneOf("v.story", stories, "$3", key)
	return t.evidenceFrom("evidence v", "v.key = $2"+only+" AND v.label || '' = 'tripped'", args...) // the index by label would read every trip
}

// UntrippedEvidence returns an entry's related and judged evidence.
func (t *Tx) UntrippedEvidence(key string) ([]mind.Evidence, error) {
	return t.evidenceFrom("evidence v", "v.key = $2 AND v.label IN ('related', 'unrelated', 'supported', 'challenged')", key)
}

// SetAside returns the passages that a person has judged unrelated to an entry, the latest first.
func (t *Tx) SetAside(key string) ([]mind.Evidence, error) {
	return t.evidenceFrom("evidence v", "v.key = $2 AND v.label = 'unrelated' AND v.judge = 'human' AND v.item <> 0 ORDER BY v.seq DESC LIMIT $3",
		key, mind.DoubtsShown)
}

// Seen returns the point in history up to which an entry's evidence has been answered.
func (t *Tx) Seen(key string) (int64, error) {
	return one[int64](t, "SELECT seen FROM entries WHERE mind_id = $1 AND key = $2", key)
}

// Contenders is UntrippedEvidence with only what decides a place on the shortlist, which is far quicker to read.
func (t *Tx) Contenders(key string) ([]mind.Evidence, error) {
	return list(t, func(rows *sql.Rows) (ev mind.Evidence, err error) {
		err = rows.Scan(&ev.Seq, (*string)(&ev.Label), &ev.Story, &ev.Item, &ev.Rule, &ev.Score, &ev.Differs)
		return ev, err
	}, `SELECT seq, label, story, item, rule, score, differs FROM evidence
		WHERE mind_id = $1 AND key = $2 AND label IN ('related', 'unrelated', 'supported', 'challenged')`, key)
}

// Quotes returns those of an entry's evidence under one label, without reading their items.
func (t *Tx) Quotes(key string, label mind.Label) ([]string, error) {
	return list(t, column[string], "SELECT quote FROM evidence WHERE mind_id = $1 AND key = $2 AND label = $3", key, label)
}

// FileEvidence returns the trips of all file tripwires.
func (t *Tx) FileEvidence() ([]mind.Evidence, error) { return t.EvidenceFromItem(0) }

// EvidenceFromItem returns what an item is evidence for.
func (t *Tx) EvidenceFromItem(id int64) ([]mind.Evidence, error) {
	return t.evidenceFrom("evidence v", "v.item = $2", id)
}

// EvidenceAsOf returns all the evidence that had been found by a moment.
func (t *Tx) EvidenceAsOf(at time.Time) ([]mind.Evidence, error) {
	return t.evidenceFrom("evidence v", "v.found_at <= $2", at.UnixMicro())
}

// LastJudgement returns the latest judgement made after a mark by a person or an agent, or nil.
func (t *Tx) LastJudgement(after mind.Mark) (*mind.Evidence, error) {
	return first(t.evidenceFrom("evidence v", "v.seq > $2 AND v.found_at >= $3 AND v.judge NOT IN ('', 'model') ORDER BY v.seq DESC LIMIT 1",
		after.Seq, after.At.UnixMicro()))
}

// LiveEvidence returns what mind.NewState needs: for each watched entry its
// latest unanswered doubts, its latest support and a person's, and its arrivals. The limits
// keep the cost the same however much has been read, but for the supports that models and agents gave since a person's.
func (t *Tx) LiveEvidence() ([]mind.Evidence, error) { return t.LiveEvidenceOf(nil) }

// LiveEvidenceOf is LiveEvidence for some entries, or for all if keys is nil.
func (t *Tx) LiveEvidenceOf(keys []string) ([]mind.Evidence, error) {
	only, args := t.among(keys, "$3", mind.DoubtsShown)
	latest := func(label, after, limit string) string {
		return `SELECT * FROM (SELECT x.seq FROM evidence x WHERE x.mind_id = $1 AND x.key = n.key
			AND x.label = '` + label + `' AND x.seq > ` + after + ` ORDER BY x.seq DESC LIMIT ` + limit + `) ` + label
	}
	return t.evidenceFrom("entries n CROSS JOIN evidence v", `n.mind_id = $1 AND n.watched`+only+` AND v.seq`+t.in(
		latest("tripped", "n.seen", "$2")+" UNION ALL "+latest("challenged", "n.seen", "$2")+" UNION ALL "+latest("supported", "0", "1")+
			" UNION ALL "+latest("supported", "0 AND x.judge = 'human'", "1")+`
		UNION ALL SELECT x.seq FROM evidence x WHERE x.mind_id = $1 AND x.key = n.key AND x.label = 'related' AND x.rule <> ''`),
		args...)
}

const awaiting = `n.mind_id = $1 AND n.watched AND v.key = n.key AND v.label = 'related' AND v.seq > n.seen`

// evidenceOfSources joins evidence v to its item s and its entry n, and reads only the items that a condition on s picks.
const evidenceOfSources = "items s CROSS JOIN evidence v CROSS JOIN entries n WHERE s.mind_id = $1 AND v.mind_id = $1 AND v.item = s.id"

// AwaitingFrom returns all the related passages of some sources that nobody has judged or answered, the best first.
func (t *Tx) AwaitingFrom(sources []string, since time.Time, minScore float64) ([]mind.Evidence, error) {
	only, args := t.oneOf("s.source", sources, "$4", since.UnixMicro(), minScore)
	return t.evidenceFrom("evidence v", "v.seq IN (SELECT v.seq FROM "+evidenceOfSources+only+" AND "+awaiting+`
		AND v.rule = '' AND v.found_at >= $2 AND v.score >= $3) ORDER BY v.score DESC, v.item, v.key`, args...)
}

// Awaiting returns the best related passages found since a moment that nobody has judged or answered.
// It looks among keys, unless that is nil.
func (t *Tx) Awaiting(keys []string, since time.Time, minScore float64, limit int) ([]mind.Evidence, error) {
	only, args := t.among(keys, "$5", since.UnixMicro(), minScore, limit)
	return t.evidenceFrom("evidence v", `v.seq IN (SELECT v.seq FROM entries n CROSS JOIN evidence v WHERE v.mind_id = $1 AND `+awaiting+only+`
		AND v.rule = '' AND v.found_at >= $2 AND v.score >= $3 ORDER BY v.score DESC, v.seq LIMIT $4) ORDER BY v.score DESC, v.seq`,
		args...)
}
