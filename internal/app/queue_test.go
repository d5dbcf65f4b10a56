package app

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func workersDesk(t *testing.T, a *App) *store.Desk {
	desk := must(a.store.TakeWorkersDesk(t.Context()))(t)
	t.Cleanup(desk.Leave)
	return desk
}

// offer does what a worker does when River gives it a job.
func offer(t *testing.T, a *App, id int64, desk *store.Desk) (claimed *store.Job, wait time.Duration) {
	t.Helper()
	must(0, a.store.Write(t.Context(), a.now(), func(tx *store.Tx) (err error) {
		claimed, wait, err = claimOffered(tx, id, desk)
		return err
	}))(t)
	return claimed, wait
}

func TestAJobThatIsRescuedTooSoonStaysWithItsWorker(t *testing.T) {
	a := openState(t, pgtest.Database(t))
	queueJobs(t, a, itemJobs(1)...)
	first, second := workersDesk(t, a), workersDesk(t, a)
	if j, _ := offer(t, a, 1, first); j == nil {
		t.Fatal("a waiting job was not claimed")
	}
	if j, wait := offer(t, a, 1, second); j != nil || wait == 0 {
		t.Fatalf("a live worker lost its job: %+v, %v", j, wait)
	}
	first.Leave()
	if j, _ := offer(t, a, 1, second); j == nil || j.Failures != 1 {
		t.Errorf("an abandoned job: %+v", j)
	}
}

func TestWorkersKeepToBackOffsAndPauses(t *testing.T) {
	a := openState(t, pgtest.Database(t))
	queueJobs(t, a, itemJobs(3)...)
	desk := workersDesk(t, a)
	fail := func(id int64, err error) {
		j, _ := offer(t, a, id, desk)
		must(0, a.store.Write(t.Context(), a.now(), func(tx *store.Tx) error { return try{*j, err}.endOffered(tx, false) }))(t)
	}
	fail(1, llm.Fail(llm.NotJSON, ""))
	if j, wait := offer(t, a, 1, desk); j != nil || wait != firstBackOff {
		t.Errorf("after a failure: %+v, %v", j, wait)
	}
	fail(2, capReached("full", config.DailyCalls))
	if j, _ := offer(t, a, 3, desk); j != nil {
		t.Error("a job ran during a pause")
	}
	must(a.Configure(t.Context(), config.DailyCalls, "900"))(t)
	if j, _ := offer(t, a, 3, desk); j == nil {
		t.Error("the pause outlasted a change of the cap")
	}
}

func TestAPauseDoublesUntilAJobSucceeds(t *testing.T) {
	overloaded, timeout, limited := llm.Fail(llm.Overloaded, ""), llm.Fail(llm.Timeout, ""), llm.Fail(llm.RateLimited, "")
	limited.RetryAfter = time.Minute
	a, now := openState(t, pgtest.Database(t)), testNow
	var seconds []float64
	for _, err := range []error{overloaded, overloaded, overloaded, nil, timeout, timeout, timeout, limited} {
		now = now.Add(time.Hour)
		must(0, a.store.Write(t.Context(), now, func(tx *store.Tx) error { return try{err: err}.endOffered(tx, false) }))(t)
		p := must(read(t.Context(), a, (*store.Tx).Pause))(t)
		seconds = append(seconds, max(p.Ends.Sub(now).Seconds(), 0))
	}
	if want := []float64{2, 4, 8, 0, 0, 0, 2, 60}; !slices.Equal(seconds, want) {
		t.Errorf("paused for %v, want %v", seconds, want)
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
