package app

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// The judging stage pairs entries with items, and has a judge read each pair. What is
// left to do is stored with the items and pairs, so any process can carry on from any other.
// Models run between transactions, and each small step is committed.

const (
	// Briefly is how long to judge for a caller who is waiting for something else.
	Briefly = 15 * time.Second

	pairsAtOnce     = 8
	awaitJudgeEvery = 200 * time.Millisecond
)

// A Noticing asks to judge what has not been judged.
type Noticing struct {
	Within   time.Duration // no step begins later than this; zero for the Mind's setting
	ByModel  bool          // use the person's model, even if it is not turned on
	Progress func(Noticed) // called after each step, with what is left

	forEntries bool // wait for another process only until it has judged the new entries
}

// Noticed says what the judges found, and what they have yet to read.
type Noticed struct {
	Alerts []mind.Evidence `json:"challenged"` // the first new challenge of each entry
	mind.Unjudged
	HasJudge bool     `json:"-"`
	Errors   []string `json:"errors,omitempty"` // of the person's model

	ByModel Consulted `json:"by_model,omitzero"`
}

// A judgingRun is one run of the stage.
type judgingRun struct {
	*App
	local     *localJudge // nil if there are no local models
	byModel   bool
	ends      time.Time
	progress  func(Noticed)
	entries   []mind.Entry                // those to pair items with
	entriesAt int64                       // the version of the watch that they are from, when every one had been paired
	finders   map[bool]*localjudge.Finder // by whether they are for open items; nil until entries are read

	consulted Consulted
}

// Notice judges new items against the entries, and new entries against the items. While
// another process is doing that, it waits. Without a judge it only says so. It never downloads.
func (a *App) Notice(ctx context.Context, n Noticing) (noticed Noticed, err error) {
	noticed.Alerts = []mind.Evidence{}
	if err := a.mayWrite(); err != nil {
		return noticed, err
	}
	if n.ByModel {
		if err := a.mayAsk("", "send items to a model"); err != nil {
			return noticed, err
		}
	}
	var began int64
	settings, err := read(ctx, a, func(tx *store.Tx) (config.Values, error) {
		began = tx.Counters().Seq
		return tx.Settings()
	})
	if err != nil {
		return noticed, err
	}
	within := time.Duration(settings.Int(config.MeaningSeconds)) * time.Second
	if a.holder != nil {
		within = min(within, Briefly) // a request must not hold a server's cores
	}
	if n.Within > 0 && (a.holder == nil || n.Within < within) {
		within = n.Within
	}
	// Whoever asks, the judges see the whole Mind and have only a model's rights.
	judges := *a
	judges.origin = mind.Origin{Kind: mind.Model}
	run := &judgingRun{App: &judges, byModel: n.ByModel || modelJudges(settings), ends: time.Now().Add(within), progress: n.Progress}
	if run.local, err = a.local.chosenIn(settings); err != nil {
		return noticed, err
	}
	if noticed.HasJudge = run.local != nil || run.byModel; noticed.HasJudge {
		if noticed.Errors, err = run.inTurn(ctx, n); err != nil {
			return noticed, err
		}
	}
	return read(ctx, a, func(tx *store.Tx) (Noticed, error) {
		s, err := a.state(tx)
		if err != nil {
			return noticed, err
		}
		noticed.Alerts, noticed.ByModel = challengesAfter(s, began), run.consulted
		left, err := unjudged(tx, s, noticed.HasJudge)
		if noticed.Unjudged = a.toldOf(left); a.origin.Kind == mind.Agent {
			noticed.ByModel = Consulted{}
		}
		return noticed, err
	})
}

// NoticeInBackground is one round of Notice for a server. It logs no causes, since a model's answer may quote an item.
func (a *App) NoticeInBackground(ctx context.Context, log *slog.Logger) error {
	if err := a.needs(Operator, "run a worker"); err != nil {
		return err
	}
	settings, err := a.settings(ctx)
	if err != nil || !a.hasJudge(settings) {
		return err
	}
	noticed, err := a.Notice(ctx, Noticing{Within: time.Minute})
	if len(noticed.Alerts) > 0 {
		log.Info("judged", "alerts", len(noticed.Alerts), "items_left", noticed.Items)
	}
	if len(noticed.Errors) > 0 {
		log.Warn("the model could not judge; `jobs` says why")
	}
	return err
}

// challengesAfter returns, for each open alert, the strongest challenge that a judge has made since seq.
func challengesAfter(s mind.State, seq int64) []mind.Evidence {
	found := []mind.Evidence{}
	for _, alert := range s.SharedAlerts() {
		for _, ev := range alert.Evidence {
			if ev.Key == alert.Key && ev.Label == mind.Challenged && ev.Judge.Kind == mind.Model && ev.Seq > seq {
				found = append(found, ev)
				break
			}
		}
	}
	return found
}

// unjudged counts what is left. With no judge, it only finds out whether anything is.
func unjudged(tx *store.Tx, s mind.State, hasJudge bool) (u mind.Unjudged, err error) {
	const mostCounted = 1 << 30
	entries := s.Where(mind.Entry.Judgeable)
	if len(entries) == 0 || tx.Counters().Items == 0 {
		return u, nil
	}
	limit := mostCounted
	if !hasJudge {
		limit = 1
	}
	if u.Items, err = tx.CountUnjudgedItems(limit); err != nil {
		return u, err
	}
	if !hasJudge && u.Items > 0 {
		return mind.Unjudged{WordsOnly: true}, nil
	}
	unpaired, err := unpairedAmong(tx, entries)
	if err != nil {
		return u, err
	}
	u.Entries = len(unpaired)
	u.Passages, err = tx.CountPairsBefore(mind.JudgedLocally, localjudge.WorthJudging)
	if !hasJudge {
		return mind.Unjudged{WordsOnly: u.Any()}, err
	}
	return u, err
}

// inTurn waits for any other process that is judging, until that has left nothing to do or the time is up.
func (r *judgingRun) inTurn(ctx context.Context, n Noticing) (failures []string, err error) {
	for {
		if idle, err := read(ctx, r.App, r.idle); err != nil || idle && !r.byModel {
			return nil, err
		}
		desk, err := r.store.TakeJudgesDesk(ctx)
		if err == nil {
			defer desk.Leave()
			ctx, cancel := desk.While(ctx)
			defer cancel()
			return r.work(ctx, n.ByModel)
		}
		if !errors.Is(err, store.ErrLocked) {
			return nil, err
		}
		if left, err := read(ctx, r.App, r.left); err != nil || r.late() || n.forEntries && left.Entries+left.Passages == 0 {
			return nil, err
		}
		if err := r.report(ctx); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(awaitJudgeEvery):
		}
	}
}

// idle reports whether there is nothing to do, short of calling the person's model.
func (r *judgingRun) idle(tx *store.Tx) (bool, error) {
	if r.local != nil {
		if stored, err := tx.Embedder(); err != nil || stored != r.local.set.EmbedderName() {
			return false, err
		}
	}
	if ids, err := tx.UnjudgedItems(r.local != nil, 1); err != nil || len(ids) > 0 {
		return false, err
	}
	left, err := r.left(tx)
	return !left.Any(), err
}

func (r *judgingRun) left(tx *store.Tx) (mind.Unjudged, error) {
	s, err := r.state(tx)
	if err != nil {
		return mind.Unjudged{}, err
	}
	return unjudged(tx, s, true)
}

func (r *judgingRun) late() bool { return time.Now().After(r.ends) }

// work pairs and judges by turns, so that the first alerts of a large archive come early.
// The person's model takes all the pairs together instead, and the local judge reads what it has left.
func (r *judgingRun) work(ctx context.Context, asked bool) (failures []string, err error) {
	if err := r.adoptEmbedder(ctx); err != nil {
		return nil, err
	}
	for more := true; more && !r.late(); {
		if more, err = r.pairSome(ctx); err == nil && !r.byModel {
			err = r.judgeLocally(ctx)
		}
		if err == nil {
			err = r.report(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	if !r.byModel {
		return nil, nil
	}
	if failures, err = r.consultModel(ctx, asked); err != nil {
		return failures, err
	}
	return failures, r.judgeLocally(ctx)
}

// judgeLocally has the local judge read the waiting pairs, the likeliest first.
func (r *judgingRun) judgeLocally(ctx context.Context) error {
	for r.local != nil && !r.late() {
		cases, err := read(ctx, r.App, waitingCases)
		if len(cases) == 0 || err != nil {
			return err
		}
		verdicts, err := localjudge.Judge(ctx, r.local, r.local.set.JudgeName(), cases)
		if err != nil {
			return err
		}
		err = r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
			for _, v := range verdicts {
				if err := recordVerdict(tx, v); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil {
			err = r.report(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func waitingCases(tx *store.Tx) (cases []localjudge.Case, err error) {
	pairs, err := tx.PairsBefore(mind.JudgedLocally, localjudge.WorthJudging, pairsAtOnce)
	for _, pair := range pairs {
		e, err := liveEntry(tx, pair.Key)
		if err != nil {
			return nil, err
		}
		c := localjudge.Case{Entry: e, Pair: pair}
		v, err := veilFor(tx, pair.Source)
		if err != nil {
			return nil, err
		}
		if c.Told, c.Dismissals, err = challengesOf(tx, v, e); err != nil {
			return nil, err
		}
		sources, err := v.sources(tx)
		if err != nil {
			return nil, err
		}
		if c.Judged, err = tx.CountJudged(e.Key, localjudge.WorthJudging, tx.Now.Add(-localjudge.Lately), sources); err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, err
}

// challengesOf returns an entry's challenges by items, and how many recent ones of the local judge were dismissed.
func challengesOf(tx *store.Tx, v veil, e mind.Entry) (told []mind.Evidence, dismissals int, err error) {
	if told, err = tx.UntrippedEvidence(e.Key); err != nil {
		return nil, 0, err
	}
	told = without(told, func(ev mind.Evidence) bool { return ev.Label != mind.Challenged || ev.Item == 0 || v.conceals(ev) })
	history, err := tx.Revisions(e.Key)
	for _, ev := range told {
		recent := ev.FoundAt.After(tx.Now.Add(-localjudge.Lately)) && !ev.FoundAt.Before(e.HeldSince())
		if recent && ev.Judge.Local() && answerTo(ev, e, history) == mind.Dismiss {
			dismissals++
		}
	}
	return told, dismissals, err
}

func (r *judgingRun) report(ctx context.Context) error {
	if r.progress == nil {
		return nil
	}
	left, err := read(ctx, r.App, r.left)
	r.progress(Noticed{Unjudged: left})
	return err
}
