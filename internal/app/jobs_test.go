package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func queueJobs(t *testing.T, a *App, all ...store.Job) {
	t.Helper()
	for _, j := range all {
		must(write(t.Context(), a, func(tx *store.Tx) (bool, error) { return true, tx.AddJob(j) }))(t)
	}
}

func itemJobs(n int64) (all []store.Job) {
	for id := range n {
		all = append(all, store.Job{Kind: jobs.Distill, Item: id + 1})
	}
	return all
}

func queueWith(a *App, handle jobs.Handler) jobs.Queue {
	q := a.jobQueue()
	for kind := range q.Handlers {
		q.Handlers[kind] = handle
	}
	return q
}

// workWith drains a round with its own handler, and returns the items that it tried.
func workWith(t *testing.T, a *App, round store.Round, handle func(context.Context, store.Job) error) (Worked, []int64) {
	t.Helper()
	var mu sync.Mutex
	var tried []int64
	w, err := queueWith(a, func(ctx context.Context, j store.Job) error {
		mu.Lock()
		tried = append(tried, j.Item)
		mu.Unlock()
		return handle(ctx, j)
	}).Drain(withCallers(t.Context()), round, nil)
	if err != nil {
		t.Error(err)
	}
	slices.Sort(tried)
	return w, tried
}

func endingIn(err error) func(context.Context, store.Job) error {
	return func(context.Context, store.Job) error { return err }
}

func TestAJobIsQueuedOnceAndOnlyWithItsTransaction(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, store.Job{Kind: jobs.Distill, Item: 1, Urgent: true}, store.Job{Kind: jobs.Distill, Item: 1, Model: "other"})
	_, err := write(t.Context(), a, func(tx *store.Tx) (bool, error) {
		return false, errors.Join(tx.AddJob(store.Job{Kind: jobs.Distill, Item: 2}), errors.New("rolled back"))
	})
	if jobs := must(a.Jobs(t.Context()))(t); err == nil || len(jobs) != 1 || !jobs[0].Urgent || jobs[0].Model != "other" {
		t.Errorf("%v: %+v", err, jobs)
	}
}

func TestAFailingJobIsParkedAndTheRestGoOn(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, itemJobs(6)...)
	secondFails := func(_ context.Context, j store.Job) error {
		if j.Item == 2 {
			return llm.Fail(llm.NotJSON, "")
		}
		return nil
	}
	if w, tried := workWith(t, a, store.Round{}, secondFails); w.Done != 5 || w.Waiting != 1 || len(tried) != 6 || len(w.Errors) != 1 {
		t.Fatalf("%+v, tried %v", w, tried)
	}
	for range jobs.MostFailures - 1 {
		if _, tried := workWith(t, a, store.Round{}, secondFails); len(tried) != 1 {
			t.Fatalf("tried %v", tried)
		}
	}
	queueJobs(t, a, store.Job{Kind: jobs.Distill, Item: 2})
	if _, tried := workWith(t, a, store.Round{}, secondFails); tried != nil || must(a.Status(t.Context()))(t).Parked != 1 {
		t.Fatalf("a parked job: tried %v", tried)
	}
	must(a.RetryJobs(t.Context(), nil))(t)
	if w, _ := workWith(t, a, store.Round{}, endingIn(nil)); w.Done != 1 || w.Waiting+w.Parked != 0 {
		t.Errorf("after a retry: %+v", w)
	}
}

func TestAFaultOfTheProviderOrACapStopsTheRunAndCostsNoAttempt(t *testing.T) {
	for _, err := range []error{llm.Fail(llm.RateLimited, ""), llm.Fail(llm.Overloaded, ""), capReached("full", "k")} {
		a := openMind(t)
		queueJobs(t, a, append(itemJobs(9), store.Job{Kind: jobs.Distill, Item: 10, Urgent: true})...)
		w, tried := workWith(t, a, store.Round{}, endingIn(err))
		if !slices.Equal(tried, []int64{1, 2, 10}) || w.Waiting != 10 || len(w.Errors) != 1 {
			t.Errorf("%v: %+v, tried %v", err, w, tried)
		}
		if slices.ContainsFunc(must(a.Jobs(t.Context()))(t), func(j Job) bool { return j.Failures > 0 }) {
			t.Errorf("%v used up an attempt", err)
		}
	}
}

func TestAMissingModelHoldsUpOnlyTheJobsThatNeedIt(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, append(itemJobs(9), store.Job{Kind: jobs.Hand, Run: "r", Urgent: true}, store.Job{Kind: jobs.Distill, Item: 10, Model: "typo", Urgent: true})...)
	w, _ := workWith(t, a, store.Round{}, func(_ context.Context, j store.Job) error {
		if j.Urgent {
			return llm.Fail(llm.Unavailable, "")
		}
		return nil
	})
	if w.Done != 9 || w.Waiting != 2 {
		t.Errorf("%+v", w)
	}
}

func TestAProviderThatHangsIsNotGivenEveryJob(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, itemJobs(20)...)
	if _, tried := workWith(t, a, store.Round{}, endingIn(llm.Fail(llm.Timeout, ""))); len(tried) != jobs.AtOnce+jobs.MostTimeouts-1 {
		t.Errorf("tried %v", tried)
	}
}

func TestAnItemsRunTakesItsOwnJobAndTheHandsThatItStarts(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, append(itemJobs(2), store.Job{Kind: jobs.Hand, Run: "older"})...)
	w, _ := workWith(t, a, store.Round{Item: 2, Sequels: jobs.Hand}, func(ctx context.Context, j store.Job) error {
		if j.Kind == jobs.Hand {
			return nil
		}
		return a.store.Write(ctx, testNow, func(tx *store.Tx) error { return tx.AddJob(store.Job{Kind: jobs.Hand, Run: "new"}) })
	})
	if left := must(a.Jobs(t.Context()))(t); w.Done != 2 || w.Waiting != 0 || len(left) != 2 || left[0].Item != 1 || left[1].Run != "older" {
		t.Errorf("%+v, leaving %+v", w, left)
	}
}

func TestServeBacksOffAndStopsCleanly(t *testing.T) {
	for kind, want := range map[llm.Kind][]time.Duration{
		llm.NotJSON:    {0, time.Minute, 5 * time.Minute},
		llm.Overloaded: {0, 2 * time.Second, 6 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, start := openMind(t), time.Now()
			a.now = time.Now
			queueJobs(t, a, itemJobs(1)...)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var tries []time.Duration
			err := queueWith(a, func(context.Context, store.Job) error {
				if tries = append(tries, time.Since(start)); len(tries) == len(want) {
					stop()
				}
				return llm.Fail(kind, "")
			}).Serve(ctx, nil)
			left := must(a.Jobs(t.Context()))(t)
			if err != nil || !slices.Equal(tries, want) || left[0].State != store.JobWaiting || left[0].Failures >= len(want) {
				t.Errorf("%s: %v, tried at %v, leaving %+v", kind, err, tries, left)
			}
		})
	}
}

func TestForgettingLeavesNoTextInAJobAndResetLeavesNoJob(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, map[string]string{"text": "The quarry is for sale."})
	queueJobs(t, a, store.Job{Kind: jobs.Distill, Item: 1}, store.Job{Kind: jobs.Distill, Item: 2, Why: "it bears on quarry"})
	workWith(t, a, store.Round{}, endingIn(llm.Fail(llm.NotJSON, "the quarry is for sale")))
	must(write(t.Context(), a, func(tx *store.Tx) (bool, error) {
		return true, errors.Join(tx.ForgetItem(1), tx.RewriteHistory("quarry", nil))
	}))(t)
	if left := must(a.Jobs(t.Context()))(t); len(left) != 1 || left[0].Cause != "not json" || strings.Contains(left[0].Why, "quarry") {
		t.Errorf("%+v", left)
	}
	if err := a.Reset(t.Context()); err != nil || len(must(a.Jobs(t.Context()))(t)) != 0 {
		t.Errorf("a job outlived a reset (%v)", err)
	}
}

func TestAPanicIsOneFailureOfItsJob(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, itemJobs(1)...)
	workWith(t, a, store.Round{}, func(context.Context, store.Job) error { panic("a bug") })
	if jobs := must(a.Jobs(t.Context()))(t); len(jobs) != 1 || jobs[0].Failures != 1 {
		t.Errorf("got %+v", jobs)
	}
}

func TestASourceIsReadByOneProcessAtATime(t *testing.T) {
	a := openState(t, pgtest.Database(t))
	lock := must(a.store.LockSource(t.Context(), "news", false))(t)
	defer lock.Release()
	if _, err := a.syncAlone(t.Context(), "News", false); !errors.Is(err, store.ErrLocked) {
		t.Errorf("reading a locked source gave %v", err)
	}
	must(must(a.Beside(t.Context(), "other"))(t).store.LockSource(t.Context(), "news", false))(t).Release()
	lock.Release()
	must(a.store.LockSource(t.Context(), "news", false))(t).Release()
}

func workersLease(t *testing.T, a *App) *store.Lease {
	lease := must(a.store.TakeLease(t.Context(), true))(t)
	t.Cleanup(lease.End)
	return lease
}

// offer does what a worker does when River gives it a job.
func offer(t *testing.T, a *App, id int64, lease *store.Lease, handle jobs.Handler) (ran bool, wait time.Duration) {
	t.Helper()
	wait = must(queueWith(a, func(ctx context.Context, j store.Job) error {
		ran = true
		return handle(ctx, j)
	}).RunOffered(t.Context(), id, lease, slog.New(slog.DiscardHandler)))(t)
	return ran, wait
}

func TestAJobThatIsRescuedTooSoonStaysWithItsWorker(t *testing.T) {
	a := openState(t, pgtest.Database(t))
	queueJobs(t, a, itemJobs(1)...)
	first, second := workersLease(t, a), workersLease(t, a)
	must(write(t.Context(), a, func(tx *store.Tx) (*store.Job, error) { return tx.ClaimJob(store.Round{}, first) }))(t)
	if ran, wait := offer(t, a, 1, second, endingIn(nil)); ran || wait == 0 {
		t.Fatalf("a live worker lost its job: %v, %v", ran, wait)
	}
	first.End()
	failures := -1
	offer(t, a, 1, second, func(_ context.Context, j store.Job) error { failures = j.Failures; return nil })
	if failures != 1 {
		t.Errorf("an abandoned job ran with %d failures", failures)
	}
}

func TestWorkersKeepToBackOffsAndPauses(t *testing.T) {
	a := openState(t, pgtest.Database(t))
	queueJobs(t, a, itemJobs(3)...)
	lease := workersLease(t, a)
	for _, wanted := range []bool{true, false} {
		if ran, wait := offer(t, a, 1, lease, endingIn(llm.Fail(llm.NotJSON, ""))); ran != wanted || wait != time.Minute {
			t.Errorf("a failing job: ran %v, and waits %v", ran, wait)
		}
	}
	offer(t, a, 2, lease, endingIn(capReached("full", config.DailyCalls)))
	if ran, _ := offer(t, a, 3, lease, endingIn(nil)); ran {
		t.Error("a job ran during a pause")
	}
	must(a.Configure(t.Context(), config.DailyCalls, "900"))(t)
	if ran, _ := offer(t, a, 3, lease, endingIn(nil)); !ran {
		t.Error("the pause outlasted a change of the cap")
	}
}

func TestAPauseDoublesUntilAJobSucceeds(t *testing.T) {
	overloaded, timeout, limited := llm.Fail(llm.Overloaded, ""), llm.Fail(llm.Timeout, ""), llm.Fail(llm.RateLimited, "")
	limited.RetryAfter = time.Minute
	a, now := openMind(t), testNow
	a.now = func() time.Time { return now }
	queueJobs(t, a, itemJobs(8)...)
	lease := workersLease(t, a)
	var seconds []float64
	for i, err := range []error{overloaded, overloaded, overloaded, nil, timeout, timeout, timeout, limited} {
		now = now.Add(time.Hour)
		offer(t, a, int64(i+1), lease, endingIn(err))
		p := must(read(t.Context(), a, (*store.Tx).Pause))(t)
		seconds = append(seconds, max(p.Ends.Sub(now).Seconds(), 0))
	}
	if want := []float64{2, 4, 8, 0, 0, 0, 2, 60}; !slices.Equal(seconds, want) {
		t.Errorf("paused for %v, want %v", seconds, want)
	}
}
