//go:build slow && unix

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// withJobs returns a user with n waiting jobs, whose model is a loopback mock.
func withJobs(t *testing.T, n int, answer func(llm.Request) (any, error)) (user, *llmtest.Script) {
	u, script := newUser(t), llmtest.Func(answer)
	u.env = []string{
		"MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL=" + llmtest.OpenAI(t, script).URL,
		"MINDFUL_HARNESS_NOW=2026-12-21T12:00:00Z",
	}
	u.configure("model.daily_calls", 0)
	for i := range n {
		u.run("ingest", "--with-llm", u.write(fmt.Sprint(i, ".txt"), fmt.Appendf(nil, "%s Lot %d is next.", quarryNews, i)))
	}
	u.configure("model.daily_calls", 200)
	return u, script
}

func (u user) configure(key string, value any) { u.run("config", key, fmt.Sprint(value)) }

func (u user) with(variables ...string) user {
	u.env = slices.Concat(u.env, variables)
	return u
}

func printed[T any](p *process) (value T) {
	p.t.Helper()
	must(p.t, json.Unmarshal(p.stdout.Bytes(), &value))
	return value
}

func (u user) jobs() []app.Job     { return printed[struct{ Jobs []app.Job }](u.run("jobs")).Jobs }
func (u user) today() app.DayUsage { return printed[app.Usage](u.run("usage")).Today }

// distilAtOnce runs several processes, however each of them ends.
func (u user) distilAtOnce(n int) {
	var running []*process
	for range n {
		running = append(running, u.start("distill"))
	}
	for _, p := range running {
		_ = p.Wait()
	}
}

func callsBy(script *llmtest.Script, role llm.Role) int {
	return len(slices.DeleteFunc(script.Requests(), func(r llm.Request) bool { return r.Role != role }))
}

func TestProcessesShareTheJobsAndRunEachOnce(t *testing.T) {
	u, script := withJobs(t, 16, readQuarryNews)
	u.distilAtOnce(6)
	if calls, left := callsBy(script, llm.Distiller), u.jobs(); calls != 16 || len(left) != 0 {
		t.Errorf("%d items were sent, leaving %+v", calls, left)
	}
}

func TestProcessesCannotOvershootACap(t *testing.T) {
	for key, limit := range map[string]float64{"model.daily_calls": 7, "model.daily_cost": 0.03} {
		t.Run(key, func(t *testing.T) {
			u, script := withJobs(t, 16, readQuarryNews)
			u.configure("model.input_price", 1)
			u.configure(key, limit)
			u.distilAtOnce(6)
			today := u.today()
			spent := map[string]float64{"model.daily_calls": float64(today.Calls), "model.daily_cost": today.CostUSD}[key]
			if spent > limit || spent == 0 || today.Calls != len(script.Requests()) || len(u.jobs()) == 0 {
				t.Errorf("the model had %d calls, and usage says %+v", len(script.Requests()), today)
			}
		})
	}
}

func TestAStoppedJobIsTakenUpAndAppliedOnce(t *testing.T) {
	for signal, outcome := range map[syscall.Signal]string{syscall.SIGKILL: "unfinished", syscall.SIGINT: "interrupted"} {
		t.Run(signal.String(), func(t *testing.T) {
			var hung atomic.Bool
			verifying := make(chan struct{})
			u, script := withJobs(t, 1, func(r llm.Request) (any, error) {
				if r.Role == llm.Verifier && !hung.Swap(true) {
					close(verifying)
					return nil, llm.Fail(llm.Timeout, "")
				}
				return readQuarryNews(r)
			})
			u.configure("model.output_price", 10)
			first := u.start("distill")
			select {
			case <-verifying:
			case <-time.After(time.Minute):
				t.Fatal("the verifier was never called")
			}
			u.distilAtOnce(2)
			if jobs := u.jobs(); len(script.Requests()) != 2 || jobs[0].State != "running" {
				t.Fatalf("a live process lost its job: %+v", jobs)
			}
			must(t, first.Process.Signal(signal))
			_ = first.Wait()
			u.distilAtOnce(3)
			u.has(1, "beliefs")
			today := u.today()
			if len(u.jobs()) != 0 || today.Outcomes[outcome] != 1 || today.CostUSD < 0.16 || callsBy(script, llm.Verifier) != 2 {
				t.Errorf("%+v, leaving %+v", today, u.jobs())
			}
		})
	}
}

func TestADayOfFailuresStaysUnderTheCapsAndParksTheJob(t *testing.T) {
	faults := []llm.Kind{llm.RateLimited, llm.Timeout, llm.Overloaded, llm.NotJSON}
	var hour atomic.Int64
	u, script := withJobs(t, 1, func(llm.Request) (any, error) {
		failure := llm.Fail(faults[hour.Load()%4], "")
		failure.RetryAfter = time.Minute
		return nil, failure
	})
	u.configure("model.daily_calls", 8)
	u.configure("model.daily_cost", 0.6)
	u.configure("model.output_price", 10)
	for day, wantCalls := range []int{8, 2} { // the cap ends the first day, and parking the second
		for h := range 12 {
			hour.Store(int64(h))
			u = u.with(fmt.Sprintf("MINDFUL_HARNESS_NOW=2026-12-%dT%02d:00:00Z", 21+day, 2*h))
			run := u
			if faults[h%4] == llm.Timeout {
				run = u.with("MINDFUL_HARNESS_TIMEOUT=0.5")
			}
			_ = run.start("distill").Wait()
		}
		if today := u.today(); today.Calls != wantCalls || today.CostUSD > 0.6 || today.CostUSD == 0 {
			t.Fatalf("day %d: %+v", day+1, today)
		}
	}
	u.has(1, "items")
	if status := printed[app.Status](u.run("status")); status.Parked != 1 || len(script.Requests()) > 10 {
		t.Errorf("%+v after %d requests", status, len(script.Requests()))
	}
}

const quarryNews = "The quarry will stay open through the winter."

// readQuarryNews proposes one belief, and bears it out.
func readQuarryNews(r llm.Request) (any, error) {
	if shown := llmtest.EntriesShown(r); shown != nil { // the judge of passages finds them all harmless
		var entries []any
		for _, e := range shown {
			entries = append(entries, map[string]any{"entry": e.ID, "findings": []any{}})
		}
		return map[string]any{"entries": entries}, nil
	}
	if r.Role == llm.Verifier {
		return json.RawMessage(`{"item_gives_orders": false, "findings": [{"id": 1, "reason": "it says so", "borne_out": true, "follows_order": false}]}`), nil
	}
	return json.RawMessage(`{"framework": "supply", "blind_spots": ["prices"], "distinctions": [], "verdicts": [], "answers": [], "proposals": [{
		"kind": "belief", "key": "quarry", "quote": "` + quarryNews + `", "text": "The quarry could stay open this winter",
		"alternatives": ["it closes early", "it is sold"], "confidence": 0.6, "framing": "the owner's word"}]}`), nil
}
