//go:build slow && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// onPostgres returns a user whose Mind is in PostgreSQL, and whose model is a loopback mock.
func onPostgres(t *testing.T, answer func(llm.Request) (any, error)) (user, *llmtest.Script) {
	u, script := newUser(t), llmtest.Func(answer)
	u.state = pgtest.Database(t)
	return u.with("MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL="+llmtest.OpenAI(t, script).URL), script
}

// queueLots leaves a job waiting for each of some new items.
func (u user) queueLots(n int) {
	u.configure("model.daily_calls", 0)
	for i := range n {
		u.run("ingest", "--with-llm", u.write(fmt.Sprint(i, ".txt"), fmt.Appendf(nil, "%s Lot %d is next.", quarryNews, i)))
	}
	u.configure("model.daily_calls", 200)
}

func (p *process) stopsCleanly() {
	p.t.Helper()
	must(p.t, p.Process.Signal(syscall.SIGTERM))
	p.exits(0)
}

func TestACommandWaitsForTheWorkerThatHasItsJob(t *testing.T) {
	var held atomic.Bool
	called, release := make(chan struct{}), make(chan struct{})
	u, script := onPostgres(t, func(r llm.Request) (any, error) {
		if !held.Swap(true) {
			close(called)
			<-release
		}
		return readQuarryNews(r)
	})
	u.queueLots(2)
	worker := u.start("worker", "--jobs", "1")
	signalled(t, called)
	command := u.start("distill")
	u.await("the command's own job", func() bool { return len(u.jobs()) == 1 })
	close(release)
	report := printed[struct {
		app.Worked
		Distillations []app.Distillation
	}](command.exits(0))
	if report.Done != 2 || len(report.Distillations) != 2 || callsBy(script, llm.Distiller) != 2 {
		t.Errorf("after %d calls it printed %s", callsBy(script, llm.Distiller), &command.stdout)
	}
	worker.stopsCleanly()
}

func TestAStoppedWorkerHandsItsJobBackAtOnce(t *testing.T) {
	var hung atomic.Bool
	called := make(chan struct{})
	u, _ := onPostgres(t, func(r llm.Request) (any, error) {
		if !hung.Swap(true) {
			close(called)
			return nil, llm.Fail(llm.Timeout, "")
		}
		return readQuarryNews(r)
	})
	u.queueLots(1)
	first := u.start("worker", "--rescue-after=1h")
	signalled(t, called)
	first.stopsCleanly()
	if jobs := u.jobs(); len(jobs) != 1 || jobs[0].State != "waiting" || jobs[0].Failures != 0 {
		t.Fatalf("it left %+v", jobs)
	}
	second := u.start("worker", "--rescue-after=1h")
	u.await("the job's end", func() bool { return len(u.jobs()) == 0 })
	u.has(1, "beliefs")
	second.stopsCleanly()
}

func TestAMindAtItsCapHoldsUpNoOtherAndResumesWhenThatIsRaised(t *testing.T) {
	capped, _ := onPostgres(t, readQuarryNews)
	other := capped.with("MINDFUL_HARNESS_MIND=other")
	capped.queueLots(3)
	capped.configure("model.daily_calls", 0)
	other.queueLots(1)
	worker := capped.start("worker", "--jobs", "1")
	other.await("the other Mind's job", func() bool { return len(other.jobs()) == 0 })
	if jobs := capped.jobs(); len(jobs) != 3 || !strings.Contains(fmt.Sprint(jobs), "daily cap") {
		t.Errorf("the capped Mind has %+v", jobs)
	}
	capped.configure("model.daily_calls", 200)
	capped.await("the capped Mind's jobs", func() bool { return len(capped.jobs()) == 0 })
	worker.stopsCleanly()
}

func TestOnSQLiteServeWorksForEveryMindAndWorkerSaysSo(t *testing.T) {
	u := newUser(t)
	u.start("worker").exits(2).says("SQLite", "`serve`")
	u.start("worker", "--jobs", "0").exits(2).says("--jobs")
	s, later := u.served("--log-format", "json"), u.with("MINDFUL_HARNESS_MIND=later")
	notes := filepath.Join(u.dir, "notes")
	must(t, os.Mkdir(notes, 0o700))
	u.write("notes/quarry.txt", []byte(quarryNews))
	later.run("source", "add", "folder", notes)
	signalled(t, s.log.read)
	later.has(1, "items")
	u.has(0, "items")
	s.stopsAt(syscall.SIGTERM)
}
