package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

func queueJobs(t *testing.T, a *App, jobs ...job) {
	t.Helper()
	for _, j := range jobs {
		must(write(t.Context(), a, func(tx *store.Tx) (bool, error) { return true, enqueue(tx, j) }))(t)
	}
}

func itemJobs(n int64) (jobs []job) {
	for id := range n {
		jobs = append(jobs, job{Kind: distilJob, Item: id + 1})
	}
	return jobs
}

// workWith runs a shift with its own handler, and returns the items that it tried.
func workWith(t *testing.T, a *App, round store.Round, handle func(context.Context, job) error) (Worked, []int64) {
	t.Helper()
	var mu sync.Mutex
	var tried []int64
	w := a.newShift(round, nil)
	w.handle = func(ctx context.Context, j job) error {
		mu.Lock()
		tried = append(tried, j.Item)
		mu.Unlock()
		return handle(ctx, j)
	}
	if err := w.work(t.Context()); err != nil {
		t.Error(err)
	}
	slices.Sort(tried)
	return w.Worked, tried
}

func endingIn(err error) func(context.Context, job) error {
	return func(context.Context, job) error { return err }
}

func TestAJobIsQueuedOnceAndOnlyWithItsTransaction(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, job{Kind: distilJob, Item: 1, Urgent: true}, job{Kind: distilJob, Item: 1, Model: "other"})
	_, err := write(t.Context(), a, func(tx *store.Tx) (bool, error) {
		return false, errors.Join(enqueue(tx, job{Kind: distilJob, Item: 2}), errors.New("rolled back"))
	})
	if jobs := must(a.Jobs(t.Context()))(t); err == nil || len(jobs) != 1 || !jobs[0].Urgent || jobs[0].Model != "other" {
		t.Errorf("%v: %+v", err, jobs)
	}
}

func TestAFailingJobIsParkedAndTheRestGoOn(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, itemJobs(6)...)
	secondFails := func(_ context.Context, j job) error {
		if j.Item == 2 {
			return llm.Fail(llm.NotJSON, "")
		}
		return nil
	}
	if w, tried := workWith(t, a, store.Round{}, secondFails); w.Done != 5 || w.Waiting != 1 || len(tried) != 6 || len(w.Errors) != 1 {
		t.Fatalf("%+v, tried %v", w, tried)
	}
	for range mostFailures - 1 {
		if _, tried := workWith(t, a, store.Round{}, secondFails); len(tried) != 1 {
			t.Fatalf("tried %v", tried)
		}
	}
	queueJobs(t, a, job{Kind: distilJob, Item: 2})
	if _, tried := workWith(t, a, store.Round{}, secondFails); tried != nil || must(a.Status(t.Context()))(t).Parked != 1 {
		t.Fatalf("a parked job: tried %v", tried)
	}
	must(a.RetryJobs(t.Context(), nil))(t)
	if w, _ := workWith(t, a, store.Round{}, endingIn(nil)); w.Done != 1 || w.Waiting+w.Parked != 0 {
		t.Errorf("after a retry: %+v", w)
	}
}

func TestAFaultOfTheProviderOrACapStopsTheShiftAndCostsNoAttempt(t *testing.T) {
	for _, err := range []error{llm.Fail(llm.RateLimited, ""), llm.Fail(llm.Overloaded, ""), capReached("full", "k")} {
		a := openMind(t)
		queueJobs(t, a, append(itemJobs(9), job{Kind: distilJob, Item: 10, Urgent: true})...)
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
	queueJobs(t, a, append(itemJobs(9), job{Kind: handJob, Run: "r", Urgent: true}, job{Kind: distilJob, Item: 10, Model: "typo", Urgent: true})...)
	w, _ := workWith(t, a, store.Round{}, func(_ context.Context, j job) error {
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
	if _, tried := workWith(t, a, store.Round{}, endingIn(llm.Fail(llm.Timeout, ""))); len(tried) != crew+mostTimeouts-1 {
		t.Errorf("tried %v", tried)
	}
}

func TestAnItemsShiftTakesItsOwnJobAndTheHandsThatItStarts(t *testing.T) {
	a := openMind(t)
	queueJobs(t, a, append(itemJobs(2), job{Kind: handJob, Run: "older"})...)
	w, _ := workWith(t, a, store.Round{Item: 2, Sequels: handJob}, func(ctx context.Context, j job) error {
		if j.Kind == handJob {
			return nil
		}
		return a.store.Write(ctx, testNow, func(tx *store.Tx) error { return enqueue(tx, job{Kind: handJob, Run: "new"}) })
	})
	if left := must(a.Jobs(t.Context()))(t); w.Done != 2 || w.Waiting != 0 || len(left) != 2 || left[0].Item != 1 || left[1].Run != "older" {
		t.Errorf("%+v, leaving %+v", w, left)
	}
}

func TestServeBacksOffAndStopsCleanly(t *testing.T) {
	for kind, want := range map[llm.Kind][]time.Duration{
		llm.NotJSON:    {0, time.Minute, 5 * time.Minute},
		llm.Overloaded: {0, 30 * time.Second, 90 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, start := openMind(t), time.Now()
			a.now = time.Now
			queueJobs(t, a, itemJobs(1)...)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var tries []time.Duration
			err := serveShifts(ctx, func() *shift {
				w := a.newShift(store.Round{DueOnly: true}, nil)
				w.handle = func(context.Context, job) error {
					if tries = append(tries, time.Since(start)); len(tries) == len(want) {
						stop()
					}
					return llm.Fail(kind, "")
				}
				return w
			})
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
	queueJobs(t, a, job{Kind: distilJob, Item: 1}, job{Kind: distilJob, Item: 2, Why: "it bears on quarry"})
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
	workWith(t, a, store.Round{}, func(context.Context, job) error { panic("a bug") })
	if jobs := must(a.Jobs(t.Context()))(t); len(jobs) != 1 || jobs[0].Failures != 1 {
		t.Errorf("got %+v", jobs)
	}
}
