package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/model/modeljudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// worthAModel is the Likelihood from which a pair is sent to the person's model.
const worthAModel = 0.002

// allPassages is the run of the one judging job that a Mind can have.
const allPassages = "passages"

// modelJudges reports whether the person has turned their model on as a judge.
func modelJudges(settings config.Values) bool { return settings.Text(config.ModelJudge) == "on" }

// Consulted counts the passages that the person's model judged, and those that it has left.
type Consulted struct {
	Judged int `json:"judged"`
	Left   int `json:"left"`
}

// consultModel has the person's model judge the waiting pairs, if they have turned it on or asked for it.
// A cap or a failed call is among the failures, and leaves the pairs waiting.
func (r *judgingRun) consultModel(ctx context.Context, asked bool) (failures []string, err error) {
	if wanted, err := read(ctx, r.App, func(tx *store.Tx) (bool, error) { return modelIsWanted(tx, asked) }); !wanted || err != nil {
		return nil, err
	}
	before, err := write(ctx, r.App, func(tx *store.Tx) (int, error) {
		if err := r.queueJudging(tx, asked); err != nil {
			return 0, err
		}
		return countForModel(tx)
	})
	if err != nil {
		return nil, err
	}
	w, err := r.jobQueue().Drain(withCallers(ctx), store.Round{Run: allPassages, DueOnly: !asked}, nil)
	if err != nil {
		return w.Errors, err
	}
	left, err := read(ctx, r.App, countForModel)
	r.consulted = Consulted{Judged: max(0, before-left), Left: left}
	return w.Errors, err
}

func countForModel(tx *store.Tx) (int, error) {
	return tx.CountPairsBefore(mind.JudgedByModel, worthAModel)
}

// modelIsWanted reports whether a pair waits for the model, and the model may be called.
func modelIsWanted(tx *store.Tx, asked bool) (bool, error) {
	settings, err := tx.Settings()
	if err != nil || !asked && !modelJudges(settings) {
		return false, err
	}
	pairs, err := tx.PairsBefore(mind.JudgedByModel, worthAModel, 1)
	return len(pairs) > 0, err
}

// queueJudging adds the job. One that is there keeps its back-off, unless the person
// has asked: that makes it urgent, and gives a parked job its attempts back.
func (a *App) queueJudging(tx *store.Tx, asked bool) error {
	queued, err := tx.JobOfRun(jobs.Judge, allPassages)
	if err != nil || queued != nil && !asked {
		return err
	}
	if queued != nil && queued.State == store.JobParked {
		if err := tx.DeleteJob(queued.ID); err != nil {
			return err
		}
	}
	j := store.Job{Kind: jobs.Judge, Run: allPassages, Why: config.ModelJudge + " is on"}
	if asked {
		j.Why, j.Urgent = "it was asked for", true
		if a.distiller != nil {
			j.Model = *a.distiller
		}
	}
	return tx.AddJob(j)
}

// retireJudging deletes the job if it has nothing to do. That is one write, so pairs
// that are stored meanwhile are either seen here, or find no job and add a new one.
func retireJudging(tx *store.Tx, asked bool) (retired bool, err error) {
	if wanted, err := modelIsWanted(tx, asked); wanted || err != nil {
		return false, err
	}
	queued, err := tx.JobOfRun(jobs.Judge, allPassages)
	if queued != nil {
		err = tx.DeleteJob(queued.ID)
	}
	return true, err
}

const (
	shrinkBy    = 4 // a batch that failed
	mostStrikes = 5 // failures in a row: enough to get from a full batch to one pair, and try the next
)

// A modelRun is one try of the judging job. It commits each batch, so it can be stopped anywhere and run again.
type modelRun struct {
	*App
	model *rationed
	asked bool

	size, largest int // pairs in the next batch, and in any
	strikes       int
	working       bool           // the model has judged a batch
	unreadable    []mind.Verdict // pairs that failed by themselves
	failure       error          // the last
}

// judgeByModel has the person's model judge the waiting pairs, until none is left or the run's ration is spent.
func (a *App) judgeByModel(ctx context.Context, j store.Job) error {
	judge := a.forModel()
	items, err := read(ctx, judge, func(tx *store.Tx) (int, error) { return tx.Counters().Items, nil })
	if err != nil {
		return err
	}
	r := &modelRun{App: judge, asked: j.Urgent, size: modeljudge.MostCases, largest: modeljudge.MostCases}
	r.model = rationFor(items, func() (llm.Model, error) { return judge.model(ctx, j.Model) })
	for more := true; more && r.model.hasRoomForABatch(); {
		if more, err = r.step(ctx); err != nil {
			return err
		}
	}
	if !r.working {
		return r.failure
	}
	return nil
}

func (r *modelRun) step(ctx context.Context) (more bool, err error) {
	cases, err := read(ctx, r.App, r.nextBatch)
	switch {
	case err != nil:
		return false, err
	case len(cases) == 0 && len(r.unreadable) > 0:
		return false, r.failure
	case len(cases) == 0:
		retired, err := write(ctx, r.App, func(tx *store.Tx) (bool, error) { return retireJudging(tx, r.asked) })
		return !retired, err
	}
	verdicts, fatal := modeljudge.Judge(ctx, r.model, cases)
	if fatal == nil {
		r.working, r.strikes, r.size = true, 0, min(2*r.size, r.largest)
	} else if r.retreat(cases, len(verdicts) > 0, fatal) {
		fatal = nil
	}
	if r.working { // so the fault lies with these pairs, which must not hold up the rest for ever
		for _, pair := range r.unreadable {
			verdicts = append(verdicts, modeljudge.SetAside(pair, r.model.name))
		}
		r.unreadable = nil
	}
	// What has been paid for is kept, even after Ctrl-C.
	err = r.store.Write(context.WithoutCancel(ctx), r.now(), func(tx *store.Tx) error { return recordBatch(tx, cases, verdicts) })
	return true, cmp.Or(err, fatal)
}

// retreat makes the next batch smaller after one has failed, and reports whether that is worth trying.
// A batch that was partly judged failed at the second call, so its own size was not at fault.
func (r *modelRun) retreat(failed []modeljudge.Case, partly bool, err error) bool {
	_, halted := errors.AsType[jobs.Halt](err)
	kind := llm.KindOf(err)
	if halted || kind == "" || llm.ProviderFault(err) {
		return false
	}
	r.failure, r.size = err, max(1, len(failed)/shrinkBy)
	switch ofSize := kind == llm.Timeout || kind == llm.TooLong || kind == llm.CutOff; {
	case ofSize && !partly:
		r.largest = max(1, len(failed)/2)
	case !ofSize && len(failed) == 1:
		r.unreadable = append(r.unreadable, failed[0].Pair)
	}
	if r.strikes++; kind == llm.Timeout { // it is slow to find out, so it counts twice
		r.strikes++
	}
	return r.strikes < mostStrikes
}

// recordBatch drops every reason if an item was forgotten while the model read, since any of them could repeat it.
func recordBatch(tx *store.Tx, shown []modeljudge.Case, verdicts []mind.Verdict) error {
	forgotten := false
	for _, c := range shown {
		it, err := tx.Item(c.Item.ID)
		if err != nil {
			return err
		}
		forgotten = forgotten || it == nil
	}
	for _, v := range verdicts {
		if forgotten {
			v.Reason = ""
		}
		if err := recordVerdict(tx, v); err != nil {
			return err
		}
	}
	return nil
}

// batchWindow is how many of the likeliest pairs a batch is drawn from. Within
// it an entry's pairs go together, so that the entry is paid for once.
const batchWindow = 3 * modeljudge.MostCases

// nextBatch returns the likeliest waiting pair, and others to go with it.
func (r *modelRun) nextBatch(tx *store.Tx) ([]modeljudge.Case, error) {
	settings, err := tx.Settings()
	if err != nil || !r.asked && !modelJudges(settings) {
		return nil, err
	}
	pairs, err := tx.PairsBefore(mind.JudgedByModel, worthAModel, batchWindow)
	if err != nil {
		return nil, err
	}
	pairs = without(pairs, func(pair mind.Verdict) bool {
		return slices.ContainsFunc(r.unreadable, func(failed mind.Verdict) bool { return failed.Key == pair.Key && failed.Item == pair.Item })
	})
	// Agents can read a model's reasons about an open source, so it is never shown beside a closed one.
	v := agentFilterIn(settings)
	v.active = true
	var batch modeljudge.Batch
	var batchIsOpen bool
	for _, pair := range groupedByEntry(pairs) {
		c, err := caseOf(tx, pair)
		if err != nil {
			return nil, err
		}
		if open := v.shows(c.Item.Source) && !v.hides(c.Entry.Origin); len(batch.Cases) == 0 {
			batchIsOpen = open
		} else if open != batchIsOpen {
			continue
		}
		if len(batch.Cases) == r.size || !batch.Add(c) {
			break
		}
	}
	return batch.Cases, nil
}

// groupedByEntry moves each pair up to the first of its entry.
func groupedByEntry(pairs []mind.Verdict) []mind.Verdict {
	first := map[string]int{}
	for i, pair := range slices.Backward(pairs) {
		first[pair.Key] = i
	}
	return slices.SortedStableFunc(slices.Values(pairs), func(a, b mind.Verdict) int { return cmp.Compare(first[a.Key], first[b.Key]) })
}

func caseOf(tx *store.Tx, pair mind.Verdict) (c modeljudge.Case, err error) {
	c.Pair = pair
	if c.Entry, err = liveEntry(tx, pair.Key); err != nil {
		return c, err
	}
	it, err := tx.Item(pair.Item)
	if err == nil {
		c.Item = *it
	}
	return c, err
}

// What one run of the judging job may use. Each run starts afresh with the likeliest
// pairs, so what is left over waits for the next, and never holds up likelier mail.
const (
	itemsPerCall  = 40
	tokensPerItem = 130
	fewestItems   = 500 // a smaller Mind gets as much as one of this size

	callsPerBatch  = 2
	tokensPerBatch = 15_000
	bytesPerToken  = 4
)

// A rationed model counts down the calls and input tokens that are left to a run.
type rationed struct {
	open          func() (llm.Model, error)
	calls, tokens int
	name          string // of the model that last judged
}

func rationFor(items int, open func() (llm.Model, error)) *rationed {
	items = max(items, fewestItems)
	return &rationed{open: open, calls: items / itemsPerCall, tokens: items * tokensPerItem}
}

func (m *rationed) hasRoomForABatch() bool {
	return m.calls >= callsPerBatch && m.tokens >= tokensPerBatch
}

// Complete opens the model for each call, so a job with nothing to send needs no provider.
func (m *rationed) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	model, err := m.open()
	if err != nil {
		return llm.Reply{}, err
	}
	reply, err := model.Complete(ctx, r)
	m.calls--
	m.tokens -= max(reply.InputTokens, (len(r.System)+len(r.Prompt)+len(r.Schema))/bytesPerToken)
	if err == nil && r.Role == llm.Judge {
		m.name = reply.Model
	}
	return reply, err
}
