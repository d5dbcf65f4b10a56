package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

const (
	mostWorkers = 8
	leastShare  = 85 // per cent of linear
	warmUp      = 3 * time.Second
	slack       = 5 * time.Second // of jobs, for starting the workers
)

// A load is how many Minds have jobs, and how many jobs each worker runs at a time.
type load struct{ minds, jobs int }

func (b *bench) workers(ctx context.Context) error {
	share, err := b.scale(ctx, load{1, app.DefaultJobs}, 1, 2, 4, mostWorkers)
	if err == nil && share < leastShare {
		fmt.Printf("  %s: the target is %d%%\n", b.Verdict(false), leastShare)
	}
	return err
}

func (b *bench) spread(ctx context.Context) error {
	_, err := b.scale(ctx, load{8, app.DefaultJobs}, 1, mostWorkers)
	return err
}

func (b *bench) single(ctx context.Context) error {
	_, err := b.scale(ctx, load{1, 1}, 1, mostWorkers)
	return err
}

// scale measures each number of workers in a new database, and returns the last one's share of linear.
func (b *bench) scale(ctx context.Context, l load, counts ...int) (share float64, err error) {
	model := llmtest.OpenAI(outsideTest{}, slowModel{})
	defer model.Close()
	fmt.Printf("Minds with jobs: %d. Jobs at a time in each worker: %d.\n", l.minds, l.jobs)
	fmt.Println("  workers  jobs/s  of linear  CPU ms a job: workers  PostgreSQL  cores used  a Mind locked  load average")
	var one float64
	for _, workers := range counts {
		err := b.inDatabase(ctx, "", func(d *database) error {
			if err := b.queue(ctx, d, l, model.URL); err != nil {
				return err
			}
			s, err := b.work(ctx, d, l, workers)
			if err != nil {
				return err
			}
			rate := s.jobs / s.wall.Seconds()
			if workers == 1 {
				one = rate
			}
			share = 100 * rate / one / float64(workers)
			fmt.Printf("  %7d  %6.1f  %8.0f%%  %21.1f  %10.1f  %10.2f  %12.0f%%  %12s\n", workers, rate, share, milliseconds(s.ours)/s.jobs,
				milliseconds(s.postgres)/s.jobs, (s.ours+s.postgres).Seconds()/s.wall.Seconds(), 100*s.locked, loadAverage())
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return share, nil
}

// queue asks for more jobs than the most workers could finish, taking the Minds in turn.
func (b *bench) queue(ctx context.Context, d *database, l load, modelURL string) error {
	const atOnce = 5
	jobs := mostWorkers * l.jobs * int((slack+warmUp+b.window)/(callsEachJob*callTakes)) / l.minds
	var minds []*app.App
	var chosen [][]string
	for n := 1; n <= l.minds; n++ {
		ids, items := bearing(n, jobs)
		if _, err := b.fill(ctx, d, n, items); err != nil {
			return err
		}
		a, err := d.app.Beside(ctx, mindName(n))
		if err != nil {
			return err
		}
		for _, setting := range [][2]string{{config.Provider, "openai"}, {config.BaseURL, modelURL}, {config.DailyCalls, "1000000"}, {config.HandsDailyRuns, "0"}} {
			if _, err := a.Configure(ctx, setting[0], setting[1]); err != nil {
				return err
			}
		}
		minds, chosen = append(minds, a), append(chosen, ids)
	}
	for first := 0; first < jobs; first += atOnce {
		for i, a := range minds {
			if _, err := a.QueueDistillation(ctx, chosen[i][first:min(first+atOnce, jobs)], ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// A throughput is what workers did in the window.
type throughput struct {
	effort
	jobs   float64 // whose verdict was stored
	locked float64 // the share of the time that some Mind's row was locked
}

const (
	verdicts = `SELECT COUNT(*) FROM mindful_harness.evidence WHERE label = 'supported'`
	isLocked = `SELECT LEAST(COUNT(*), 1) FROM pg_locks WHERE relation = 'mindful_harness.minds'::regclass AND mode = 'RowShareLock'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
	amiss = `SELECT COUNT(*) FILTER (WHERE failures > 0 OR cause <> '') + (COUNT(*) FILTER (WHERE state = 'waiting') = 0)::int FROM mindful_harness.jobs`
)

func (b *bench) work(ctx context.Context, d *database, l load, count int) (s throughput, err error) {
	var workers []*exec.Cmd
	for range count {
		worker := b.command(ctx, d, "worker", "--jobs", strconv.Itoa(l.jobs))
		if err := worker.Start(); err != nil {
			return s, err
		}
		defer stop(worker)
		workers = append(workers, worker)
	}
	if err := errors.Join(d.await(ctx, "SELECT ("+verdicts+") + ("+amiss+") > 0"), pause(ctx, warmUp)); err != nil {
		return s, err
	}
	s.effort, err = d.effortDuring(ctx, workers, func() error { return s.watch(ctx, d, b.window) })
	if err != nil {
		return s, err
	}
	faults, err := d.number(ctx, amiss)
	if err == nil && (faults > 0 || s.jobs == 0) {
		err = errors.New("jobs failed, stored no verdict, or ran out")
	}
	return s, err
}

func (s *throughput) watch(ctx context.Context, d *database, window time.Duration) error {
	before, err := d.number(ctx, verdicts)
	if err != nil {
		return err
	}
	var samples float64
	for began := time.Now(); time.Since(began) < window; samples++ {
		time.Sleep(97 * time.Millisecond) // out of step with the model
		locked, err := d.number(ctx, isLocked)
		if err != nil {
			return err
		}
		s.locked += locked
	}
	after, err := d.number(ctx, verdicts)
	s.jobs, s.locked = after-before, s.locked/samples
	return err
}
