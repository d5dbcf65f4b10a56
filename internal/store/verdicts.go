package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// AddPair stores a pair as found now. It takes the place of a verdict on another wording of the entry, but never of one on the same.
func (t *Tx) AddPair(v mind.Verdict) error {
	return t.exec(`INSERT INTO verdicts (mind_id, key, item, seq, wording, quote, likelihood, stage, label, judge_name, score, points_to, reason, found_at, found)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'related', $9, $10, '', '', $11, $12)
		ON CONFLICT (mind_id, key, item) DO UPDATE SET seq = $4, wording = $5, quote = $6, likelihood = $7, stage = $8,
		label = 'related', judge_name = $9, score = $10, points_to = '', reason = '', found_at = $11, found = $12 WHERE verdicts.wording <> $5`,
		v.Key, v.Item, t.Mark().Seq, v.Wording, v.Quote, v.Likelihood, int(v.Stage), v.Judge.Name, v.Score, t.Now.UnixMicro(), optional(&v.Found))
}

// SettlePair stores a judge's verdict. It reports false, and stores nothing, if the pair
// has been replaced or removed since it was read, or has reached that stage already.
func (t *Tx) SettlePair(v mind.Verdict) (bool, error) {
	return t.changes(`UPDATE verdicts SET seq = $5, quote = $6, stage = $7, label = $8, judge_name = $9, score = $10, points_to = $11, reason = $12, found_at = $13
		WHERE mind_id = $1 AND key = $2 AND item = $3 AND seq = $4 AND stage < $7`,
		v.Key, v.Item, v.Seq, t.Mark().Seq, v.Quote, int(v.Stage), v.Label, v.Judge.Name, v.Score, v.PointsTo, v.Reason, t.Now.UnixMicro())
}

// DropPairs removes an entry's pairs that no judge has read, or all of them.
func (t *Tx) DropPairs(key string, all bool) error {
	return t.exec("DELETE FROM verdicts WHERE mind_id = $1 AND key = $2 AND (stage = 0 OR $3)", key, all)
}

// ofWatched joins each verdict v to its entry n, if that is still watched.
const ofWatched = "verdicts v CROSS JOIN entries n WHERE v.mind_id = $1 AND n.mind_id = $1 AND n.key = v.key AND n.watched"

func (t *Tx) verdictsFrom(chosen, order string, args ...any) ([]mind.Verdict, error) {
	read := func(rows *sql.Rows) (v mind.Verdict, err error) {
		var found int64
		var written string
		err = rows.Scan(&v.Key, &v.Item, &v.Seq, &v.Wording, &v.Quote, &v.Likelihood, &v.Stage, &v.Label, &v.Judge.Name, &v.Score,
			&v.PointsTo, &v.Reason, &found, optional(&v.Found), &v.ExternalID, &v.Source, &v.Title, &v.Author, &written, &v.OfEvent)
		v.FoundAt, v.Time, v.Story = t.timeAt(found), parseWritten(written), watch.Story(v.Quote)
		if v.Stage != mind.Waiting {
			v.Judge.Kind = mind.Model
		}
		return v, err
	}
	return list(t, read, `SELECT v.key, v.item, v.seq, v.wording, v.quote, v.likelihood, v.stage, v.label, v.judge_name, v.score,
		v.points_to, v.reason, v.found_at, v.found, i.external_id, i.source, i.title, i.author, i.written, i.event_until <> 0
		FROM (SELECT v.* FROM `+chosen+`) v CROSS JOIN items i WHERE i.mind_id = $1 AND i.id = v.item ORDER BY `+order, args...)
}

// PairsBefore returns the pairs that have not reached a stage and have at least some likelihood, the likeliest first.
func (t *Tx) PairsBefore(stage mind.Stage, least float64, limit int) ([]mind.Verdict, error) {
	const order = "v.likelihood DESC, v.seq"
	return t.verdictsFrom(ofWatched+" AND v.stage >= 0 AND v.stage < $2 AND v.likelihood >= $3 ORDER BY "+order+" LIMIT $4", order, int(stage), least, limit)
}

// CountPairsBefore counts what PairsBefore would return without a limit.
func (t *Tx) CountPairsBefore(stage mind.Stage, least float64) (int, error) {
	return one[int](t, "SELECT COUNT(*) FROM "+ofWatched+" AND v.stage >= 0 AND v.stage < $2 AND v.likelihood >= $3", int(stage), least)
}

// withoutEvidence leaves out a pair whose item has tripped a rule or has a judgement as evidence, which speaks for it.
const withoutEvidence = ` AND NOT EXISTS (SELECT 1 FROM evidence x WHERE x.mind_id = $1 AND x.item = v.item AND x.key = v.key AND x.label <> 'related')`

// Verdicts returns those of an entry's pairs that were known by a moment and have become no evidence: the highest scores, and the latest found.
func (t *Tx) Verdicts(key string, by time.Time, limit int) ([]mind.Verdict, error) {
	const of = "verdicts v WHERE v.mind_id = $1 AND v.key = $2"
	first := func(order string) string {
		return "SELECT * FROM (SELECT v.item FROM " + of + " AND v.found_at <= $3" + withoutEvidence + " ORDER BY " + order + " LIMIT $4) chosen"
	}
	return t.verdictsFrom(of+" AND v.item IN ("+first("v.score DESC, v.item")+" UNION "+first("v.found_at DESC, v.score DESC, v.item")+")",
		"v.score DESC, v.item", key, by.UnixMicro(), limit)
}

// OpenVerdicts returns the related passages that were found in a period with at least some score, and that nobody has answered, the highest score first.
func (t *Tx) OpenVerdicts(from, to time.Time, least float64, limit int) ([]mind.Verdict, error) {
	const order = "v.score DESC, v.seq"
	return t.verdictsFrom(`entries n CROSS JOIN verdicts v WHERE n.mind_id = $1 AND n.watched AND v.mind_id = $1 AND v.key = n.key
		AND v.score >= $4 AND v.seq > n.seen AND v.label = 'related' AND v.found_at >= $2 AND v.found_at <= $3`+withoutEvidence+" ORDER BY "+order+" LIMIT $5",
		order, from.UnixMicro(), to.UnixMicro(), least, limit)
}

// PairQuote returns the passage of a pair, or nothing.
func (t *Tx) PairQuote(key string, item int64) (string, error) {
	return one[string](t, "SELECT quote FROM verdicts WHERE mind_id = $1 AND key = $2 AND item = $3", key, item)
}

// CountJudged counts an entry's pairs of at least some likelihood that were judged after a moment.
// Unless sources is nil, their items come from one of those.
func (t *Tx) CountJudged(key string, least float64, after time.Time, sources []string) (int, error) {
	only, args := t.oneOf("(SELECT source FROM items WHERE mind_id = $1 AND id = v.item)", sources, "$5", key, least, after.UnixMicro())
	return one[int](t, "SELECT COUNT(*) FROM verdicts v WHERE mind_id = $1 AND key = $2 AND stage > 0 AND likelihood >= $3 AND found_at > $4"+only, args...)
}

// CarryPairs does for an entry's pairs what Carry does for evidence, after an answer has moved
// its mark from one place in history to another. Those of the answered items stay behind it.
func (t *Tx) CarryPairs(key string, from, to int64, answered []int64) error {
	err := t.exec("UPDATE verdicts SET seq = $4 WHERE mind_id = $1 AND key = $2 AND seq > $3", key, from, t.Mark().Seq)
	for _, item := range answered {
		if err == nil {
			err = t.exec("UPDATE verdicts SET seq = $4 WHERE mind_id = $1 AND key = $2 AND item = $3", key, item, to)
		}
	}
	return err
}

// Verdict returns the pair of an entry and an item, or nil.
func (t *Tx) Verdict(key string, item int64) (*mind.Verdict, error) {
	return first(t.verdictsFrom("verdicts v WHERE v.mind_id = $1 AND v.key = $2 AND v.item = $3", "v.item", key, item))
}

func (t *Tx) awaitJudging(id int64, written time.Time) error {
	return t.exec("INSERT INTO unjudged_items (mind_id, item, at, by_words) VALUES ($1, $2, $3, FALSE)", id, written.UnixMicro())
}

// dropJudging removes all that was derived from an item for judging it.
func (t *Tx) dropJudging(id int64) error {
	for _, table := range []string{"unjudged_items", "verdicts"} {
		if err := t.exec("DELETE FROM "+table+" WHERE mind_id = $1 AND item = $2", id); err != nil {
			return err
		}
	}
	return t.dropVectors(id)
}

// UnjudgedItems returns the items to judge next: those that the watch found related, and then the newest.
// With byWordsToo it ends with those whose candidates were found by words alone.
func (t *Tx) UnjudgedItems(byWordsToo bool, limit int) ([]int64, error) {
	const newest = " ORDER BY u.at DESC, u.item DESC LIMIT $2"
	queries := []string{
		"AND NOT u.by_words AND u.item IN (SELECT item FROM evidence WHERE mind_id = $1)" + newest,
		"AND u.by_words = FALSE" + newest,
	}
	if byWordsToo {
		queries = append(queries, "AND u.by_words = TRUE"+newest)
	}
	var ids []int64
	for _, query := range queries {
		more, err := list(t, column[int64], "SELECT u.item FROM unjudged_items u WHERE u.mind_id = $1 "+query, limit)
		if err != nil {
			return nil, err
		}
		for _, id := range more {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		if len(ids) >= limit {
			return ids[:limit], nil
		}
	}
	return ids, nil
}

// CountUnjudgedItems counts, up to a limit, the items in which no candidates have been looked for.
func (t *Tx) CountUnjudgedItems(limit int) (int, error) {
	return one[int](t, "SELECT COUNT(*) FROM (SELECT 1 FROM unjudged_items WHERE mind_id = $1 AND by_words = FALSE LIMIT $2) waiting", limit)
}

// ItemPaired records that an item's candidates are stored. One that was matched by words alone still waits for the local models.
func (t *Tx) ItemPaired(id int64, byWords bool) error {
	t.Mark()
	if byWords {
		return t.exec("UPDATE unjudged_items SET by_words = TRUE WHERE mind_id = $1 AND item = $2", id)
	}
	return t.exec("DELETE FROM unjudged_items WHERE mind_id = $1 AND item = $2", id)
}

// JudgeAllAgain makes every item wait for the local models, as when they have changed.
func (t *Tx) JudgeAllAgain() error {
	if err := t.exec("DELETE FROM unjudged_items WHERE mind_id = $1"); err != nil {
		return err
	}
	if err := t.exec("DELETE FROM verdicts WHERE mind_id = $1 AND stage < 2"); err != nil {
		return err
	}
	return t.exec("INSERT INTO unjudged_items (mind_id, item, at, by_words) SELECT mind_id, id, at, FALSE FROM items WHERE mind_id = $1")
}

// judgesLease is a number that TakeLease never gives.
const judgesLease = 0

// TakeJudgesLease lets one process at a time judge a Mind. It fails with ErrLocked while another does.
func (s *Store) TakeJudgesLease(ctx context.Context) (*Lease, error) {
	if s.postgres {
		lock, err := s.lock(ctx, lockKey("judging", s.mind), false)
		return &Lease{Lock: lock}, err
	}
	file, err := s.leaseFile(judgesLease)
	if err != nil {
		return nil, err
	}
	taken, err := file.TryLock()
	if err == nil && !taken {
		return nil, ErrLocked
	}
	return &Lease{file: file}, s.explain(err)
}
