package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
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
	if err := a.caller.Needs(ChangeMind); err != nil {
		return noticed, err
	}
	if n.ByModel {
		if err := a.mayAsk(""); err != nil {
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
	if !a.caller.IsOperator() {
		within = min(within, Briefly) // a request must not hold a server's cores
	}
	if n.Within > 0 && (a.caller.IsOperator() || n.Within < within) {
		within = n.Within
	}
	run := &judgingRun{App: a.forModel(), byModel: n.ByModel || modelJudges(settings), ends: time.Now().Add(within), progress: n.Progress}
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
		if noticed.Unjudged = a.toldOf(left); a.caller.Origin.Kind == mind.Agent {
			noticed.ByModel = Consulted{}
		}
		return noticed, err
	})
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
		lease, err := r.store.TakeJudgesLease(ctx)
		if err == nil {
			defer lease.End()
			ctx, cancel := lease.While(ctx)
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
	if err := r.nameCategories(ctx); err != nil {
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
		v, err := filterForJudging(tx, pair.Source)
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
func challengesOf(tx *store.Tx, v agentFilter, e mind.Entry) (told []mind.Evidence, dismissals int, err error) {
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

const (
	entriesAtOnce   = 16
	itemsAtOnce     = 32
	sentencesAtOnce = 400 // unless one item has more

	// A new entry is set against the stored items nearest in meaning, and those that the watch found.
	nearestItemsRead = 60
	storedPairsKept  = 8
)

// pairedEntries has each entry that has been set against the items already read.
const pairedEntries store.RecordSet[pairedEntry] = store.Local + "paired_entries"

// entryVectors saves embedding every entry again in each command.
const entryVectors store.RecordSet[embeddedEntry] = store.Local + "entry_vectors"

type pairedEntry struct {
	Key     string `json:"key"`
	Wording string `json:"wording"`
}

type embeddedEntry struct {
	Of      string `json:"of"` // the embedder and the wording
	Vectors []byte `json:"vectors"`
}

func unpairedAmong(tx *store.Tx, entries []mind.Entry) ([]mind.Entry, error) {
	paired, err := pairedEntries.All(tx)
	wordings := make(map[string]string, len(paired))
	for _, p := range paired {
		wordings[p.Key] = p.Wording
	}
	return without(entries, func(e mind.Entry) bool { return wordings[e.Key] == e.Wording() }), err
}

// unpair makes an entry that is no longer watched meet the stored items again, should it be reopened.
func unpair(tx *store.Tx, e mind.Entry) error {
	if e.Judgeable() {
		return nil
	}
	if err := tx.DropPairs(e.Key, e.Status == mind.Undone); err != nil {
		return err
	}
	return pairedEntries.Delete(tx, e.Key)
}

// adoptEmbedder starts afresh if the stored vectors are another model's.
func (r *judgingRun) adoptEmbedder(ctx context.Context) error {
	if r.local == nil {
		return nil
	}
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		changed, err := tx.UseEmbedder(r.local.set.EmbedderName())
		if err != nil || !changed {
			return err
		}
		return tx.JudgeAllAgain()
	})
}

// pairSome takes one step, and reports whether there was one to take. Entries come
// first, so that every item is paired with every entry by one step or the other.
func (r *judgingRun) pairSome(ctx context.Context) (bool, error) {
	var unpaired []mind.Entry
	var items []item.Item
	var v agentFilter
	err := r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		if version := tx.Counters().Watch; r.finders == nil || r.entriesAt != version {
			s, err := r.state(tx)
			if err != nil {
				return err
			}
			r.finders, r.entries, r.entriesAt = nil, s.Where(mind.Entry.Judgeable), version
			if unpaired, err = unpairedAmong(tx, r.entries); err != nil || len(unpaired) > 0 {
				return err
			}
			r.finders = map[bool]*localjudge.Finder{}
		}
		ids, err := tx.UnjudgedItems(r.local != nil, itemsAtOnce)
		if err == nil {
			items, err = itemsByID(tx, ids)
		}
		if err == nil {
			v, err = filterForAgents(tx)
		}
		return err
	})
	switch {
	case err != nil:
		return false, err
	case len(unpaired) > 0:
		for _, e := range slices.Backward(unpaired[max(0, len(unpaired)-entriesAtOnce):]) {
			if err := r.pairEntry(ctx, e); err != nil {
				return false, err
			}
		}
		return true, nil
	case len(items) == 0:
		return false, nil
	}
	for _, it := range items {
		if open := v.shows(it.Source); r.finders[open] == nil {
			if r.finders[open], _, err = r.finderFor(ctx, r.entries, open); err != nil {
				return false, err
			}
		}
	}
	return true, r.pairItems(ctx, v, items)
}

func itemsByID(tx *store.Tx, ids []int64) (items []item.Item, err error) {
	for _, id := range ids {
		it, err := tx.Item(id)
		if err != nil {
			return nil, err
		}
		if it != nil {
			items = append(items, *it)
		}
	}
	return items, nil
}

// pairItems embeds the first of some items, and stores their pairs with every entry.
func (r *judgingRun) pairItems(ctx context.Context, v agentFilter, items []item.Item) error {
	vectors := make([][][]float32, len(items))
	if r.local != nil {
		var err error
		if vectors, err = localjudge.Embed(ctx, r.local, items, sentencesAtOnce); err != nil {
			return err
		}
	}
	pairs := make([][]mind.Verdict, len(vectors))
	inParallel(len(pairs), func(i int) { pairs[i] = r.finders[v.shows(items[i].Source)].Pairs(items[i], vectors[i]) })
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		for i, it := range items[:len(vectors)] {
			err := whileCurrent(tx, it, func() error {
				if err := addPairs(tx, pairs[i]); err != nil {
					return err
				}
				if r.local != nil {
					if err := tx.PutVectors(it.ID, vectors[i]); err != nil {
						return err
					}
				}
				return tx.ItemPaired(it.ID, r.local == nil)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// whileCurrent stores what was drawn from an item, unless it has been forgotten or replaced since it was read.
func whileCurrent(tx *store.Tx, it item.Item, store func() error) error {
	if current, err := tx.Item(it.ID); current == nil || current.Digest != it.Digest {
		return err
	}
	return store()
}

func addPairs(tx *store.Tx, pairs []mind.Verdict) error {
	for _, pair := range pairs {
		e, err := tx.Entry(pair.Key)
		if err == nil && e != nil && e.Judgeable() && e.Wording() == pair.Wording {
			err = tx.AddPair(pair)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pairEntry stores the likeliest pairs of a new or reworded entry with the items that were read before it.
// Closed items and open ones have their own places.
func (r *judgingRun) pairEntry(ctx context.Context, e mind.Entry) error {
	var pairs []mind.Verdict
	sources := map[int64]item.Item{}
	for _, open := range []bool{false, true} {
		finder, claims, err := r.finderFor(ctx, []mind.Entry{e}, open)
		if err != nil {
			return err
		}
		var ofSide []mind.Verdict
		err = r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
			items, err := itemsNear(tx, claims[0], open)
			for _, it := range items {
				vectors, err := tx.Vectors(it.ID)
				if err != nil {
					return err
				}
				ofSide, sources[it.ID] = append(ofSide, finder.Pairs(it, vectors)...), it
			}
			return err
		})
		if err != nil {
			return err
		}
		slices.SortStableFunc(ofSide, func(a, b mind.Verdict) int { return cmp.Compare(b.Likelihood, a.Likelihood) })
		pairs = append(pairs, firstOf(ofSide, storedPairsKept)...)
	}
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		if current, err := tx.Entry(e.Key); current == nil || !current.Judgeable() {
			return err
		}
		for i, pair := range pairs {
			pair.Found.AlreadyRead = true
			if err := whileCurrent(tx, sources[pair.Item], func() error { return addPairs(tx, pairs[i:i+1]) }); err != nil {
				return err
			}
		}
		return pairedEntries.Put(tx, store.Tag{ID: e.Key, Key: e.Key}, pairedEntry{e.Key, e.Wording()})
	})
}

// itemsNear returns the open items, or else the closed ones, that are nearest to a claim or that the watch found for it.
func itemsNear(tx *store.Tx, c *localjudge.Claim, open bool) (items []item.Item, err error) {
	v, err := filterForAgents(tx)
	if err != nil {
		return nil, err
	}
	sources, err := v.sources(tx)
	if err != nil || sources == nil && !open || sources != nil && len(sources) == 0 && open {
		return nil, err
	}
	onSide := func(int64) bool { return true }
	if len(sources) > 0 {
		isOpen, err := fromSources(tx, sources)
		if err != nil {
			return nil, err
		}
		onSide = func(id int64) bool { return isOpen(id) == open }
	}
	var ids []int64
	if c.Vectors != nil {
		if ids, err = tx.NearestAmong(c.Vectors[0], nearestItemsRead, onSide); err != nil {
			return nil, err
		}
	}
	found, err := tx.Contenders(c.Entry.Key)
	if err != nil {
		return nil, err
	}
	for _, ev := range found {
		if onSide(ev.Item) {
			ids = append(ids, ev.Item)
		}
	}
	slices.Sort(ids)
	return itemsByID(tx, slices.Compact(ids))
}

// finderFor returns a finder for open items, which weighs words by their rarity among those alone, or one for closed items.
func (r *judgingRun) finderFor(ctx context.Context, entries []mind.Entry, open bool) (*localjudge.Finder, []*localjudge.Claim, error) {
	claims, err := r.claimsOf(ctx, entries)
	if err != nil {
		return nil, nil, err
	}
	err = r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		v, err := filterForAgents(tx)
		if v.active = open; err != nil {
			return err
		}
		sources, err := v.sources(tx)
		if err != nil {
			return err
		}
		words, err := r.corpusOf(tx, sources)
		for _, c := range claims {
			if err == nil {
				err = c.Weigh(words.items, words.holding)
			}
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var finder *localjudge.Finder
	if r.local == nil {
		finder, err = localjudge.NewFinder(ctx, nil, claims)
	} else {
		finder, err = localjudge.NewFinder(ctx, r.local, claims)
	}
	return finder, claims, err
}

// claimsOf gives each entry its vectors, if there are local models, and stores those that are new.
func (r *judgingRun) claimsOf(ctx context.Context, entries []mind.Entry) (claims []*localjudge.Claim, err error) {
	for _, e := range entries {
		c := &localjudge.Claim{Entry: e}
		if claims = append(claims, c); r.local == nil {
			continue
		}
		of := r.local.set.EmbedderName() + " " + e.Wording()
		stored, err := read(ctx, r.App, func(tx *store.Tx) (*embeddedEntry, error) { return entryVectors.Get(tx, e.Key) })
		if err == nil && (stored == nil || stored.Of != of) {
			stored, err = r.embedEntry(ctx, e, of)
		}
		if err != nil {
			return nil, err
		}
		c.Vectors = vector.Unpack(stored.Vectors)
	}
	return claims, nil
}

func (r *judgingRun) embedEntry(ctx context.Context, e mind.Entry, of string) (*embeddedEntry, error) {
	vectors, err := r.local.Embed(ctx, localjudge.ClaimTexts(e))
	if err != nil {
		return nil, err
	}
	embedded := embeddedEntry{Of: of, Vectors: vector.Pack(vectors)}
	return &embedded, r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		if current, err := tx.Entry(e.Key); current == nil {
			return err
		}
		return entryVectors.Put(tx, store.Tag{ID: e.Key, Key: e.Key}, embedded)
	})
}

// keepModelsFor is how long a process that lives on keeps the models in memory after their last use.
const keepModelsFor = 30 * time.Second

// processModels are shared by every Mind that the process opens, since a set takes over a gigabyte.
var processModels = localModels{bySet: map[string]*localJudge{}}

// localModels are the sets that have been used. Nil stands for a caller that wants none.
type localModels struct {
	mu    sync.Mutex
	bySet map[string]*localJudge
}

// chosenIn returns the models that the settings name, or nil if those are off or not downloaded. It loads nothing.
func (l *localModels) chosenIn(settings config.Values) (*localJudge, error) {
	if l == nil {
		return nil, nil
	}
	set, on, err := meaningSetIn(settings)
	if !on || !set.Installed() {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bySet[set.Name] == nil {
		models := meaning.Open(set)
		l.bySet[set.Name] = &localJudge{set: set, models: models, release: time.AfterFunc(keepModelsFor, models.Release)}
	}
	return l.bySet[set.Name], nil
}

// A localJudge is one set of models, which leave memory when they are idle.
type localJudge struct {
	set     meaning.Set
	models  *meaning.Models
	release *time.Timer
}

func (j *localJudge) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	defer j.inUse()()
	return j.models.Embed(ctx, texts)
}

func (j *localJudge) Entail(ctx context.Context, pairs []meaning.Pair) ([]meaning.Odds, error) {
	defer j.inUse()()
	return j.models.Entail(ctx, pairs)
}

func (j *localJudge) inUse() (done func()) {
	j.release.Stop()
	return func() { j.release.Reset(keepModelsFor) }
}

// hasJudge reports whether this process would judge the Mind.
func (a *App) hasJudge(settings config.Values) bool {
	local, _ := a.local.chosenIn(settings) // a mistyped setting is reported by the commands that judge
	return local != nil || modelJudges(settings)
}

// embedQuery returns the vector of a text and the name of its embedder, or nil if the local models cannot give one.
// A search does without, and `doctor` and the commands that judge say why.
func (a *App) embedQuery(ctx context.Context, text string) (vector []float32, embedder string) {
	settings, err := a.settings(ctx)
	if err != nil {
		return nil, ""
	}
	local, _ := a.local.chosenIn(settings)
	if local == nil {
		return nil, ""
	}
	vectors, err := local.Embed(ctx, []string{text})
	if err != nil {
		return nil, ""
	}
	return vectors[0], local.set.EmbedderName()
}
