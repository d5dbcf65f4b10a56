package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/model/modeljudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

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
func (a *App) judgeByModel(ctx context.Context, j job) error {
	// Whoever runs the job, it sees the whole Mind and has only a model's rights.
	judge := *a
	judge.origin = mind.Origin{Kind: mind.Model}
	items, err := read(ctx, &judge, func(tx *store.Tx) (int, error) { return tx.Counters().Items, nil })
	if err != nil {
		return err
	}
	r := &modelRun{App: &judge, asked: j.Urgent, size: modeljudge.MostCases, largest: modeljudge.MostCases}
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
	_, halted := errors.AsType[halt](err)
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
