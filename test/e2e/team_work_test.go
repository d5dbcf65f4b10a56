//go:build slow && unix

package e2e

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// teamItems names the variable that says how many items the team's test distils.
const teamItems = "MINDFUL_HARNESS_TEST_ITEMS"

// A team is two servers and four workers on a PostgreSQL of their own.
type team struct {
	user
	postgres *pgtest.Server
	db       *sql.DB
	model    *till
	outposts []*outpost
	servers  []served
	workers  []*process
	kills    int
}

// What the outposts' Minds watch for. There are too few for a channel to hold one back.
var hazards = []string{"landslide", "embargo", "bankruptcy", "wildfire"}

func TestATeamOutlastsKillsAndRestarts(t *testing.T) {
	items, err := strconv.Atoi(cmp.Or(os.Getenv(teamItems), "500"))
	must(t, err)
	m := newTeam(t)
	m.queue(items)
	oneCall, _, _ := m.model.account()
	limit := oneCall * float64(items) * 0.6
	m.configure("model.daily_cost", fmt.Sprintf("%.6f", limit))
	began := time.Now()
	m.start()

	m.upset(items/20, items/4, hazards[0], m.postgres.Restart, hazards[1])
	m.await("the cap", func() bool {
		return m.number(`SELECT COUNT(*) FROM mindful_harness.pauses WHERE length > $1`, int64(2*time.Second)) > 0
	})
	atCap, calls, _ := m.model.account()
	if atCap > limit || atCap < limit/2 {
		t.Errorf("work stopped when the model had charged $%.4f, and the cap is $%.4f", atCap, limit)
	}
	// Were all the waiting jobs gone through, they would each have a cause.
	if refused := m.number(`SELECT COUNT(*) FROM mindful_harness.jobs WHERE cause LIKE '%cap on cost%'`); refused == 0 || refused > 100 {
		t.Errorf("the cap turned %d jobs away", refused)
	}
	m.configure("model.daily_cost", 1000)
	m.upset(calls+items/20, items*9/10, hazards[2], m.postgres.Crash, hazards[3])

	m.await("the last job", func() bool { return m.number("SELECT COUNT(*) FROM mindful_harness.jobs WHERE state <> 'parked'") == 0 })
	distilled := time.Since(began)
	m.checkResults(items)
	polls, messages := m.checkOutposts()
	for _, s := range m.servers {
		s.answers("/healthz", "", 200, "ok")
		s.stopsAt(syscall.SIGTERM)
	}
	for _, w := range m.workers {
		must(t, w.Process.Signal(syscall.SIGTERM))
		w.exits(0)
	}
	_, calls, _ = m.model.account()
	t.Logf("%d items in %v, with %d kills and 2 restarts; $%.4f charged at a cap of $%.4f; %d calls repeated; %d polls; %d alerts, %d repeated",
		items, distilled.Round(time.Second), m.kills, atCap, limit, calls-items, polls, len(m.outposts)*len(hazards), messages-len(m.outposts)*len(hazards))
}

func newTeam(t *testing.T) *team {
	m := &team{user: newUser(t), postgres: pgtest.Start(t), model: &till{read: map[string]int{}}}
	m.state, m.env = m.postgres.Address, []string{
		"MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL=" + llmtest.OpenAI(t, m.model).URL,
		fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12), // where it is noon, so that the cap's day does not end
	}
	for i := range 3 {
		o := newOutpost(t, m.with(fmt.Sprint("MINDFUL_HARNESS_MIND=outpost-", i)))
		for _, hazard := range hazards {
			o.run(append(believe("no-"+hazard), "--if-mentions", hazard)...)
		}
		o.run("source", "add", "feed", o.url+"/feed", "--every", "100ms")
		o.run("notify", "add", "webhook", o.url+"/hook", "--takes", "alerts")
		m.outposts = append(m.outposts, o)
	}
	var err error
	m.db, err = sql.Open("pgx", m.state)
	must(t, err)
	m.db.SetMaxIdleConns(0) // since a restart kills them
	t.Cleanup(func() { _ = m.db.Close() })
	// A result is stored with its record, so the database itself can say how often that happened.
	_, err = m.db.Exec(`CREATE TABLE public.applied (item BIGINT);
		CREATE FUNCTION public.note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.applied VALUES (NEW.item); RETURN NULL; END';
		CREATE TRIGGER note AFTER INSERT OR UPDATE ON mindful_harness.records FOR EACH ROW WHEN (NEW.kind = 'distillation') EXECUTE FUNCTION public.note()`)
	must(t, err)
	return m
}

// queue stores items and asks for them all, with room for one call, whose price the model then knows.
func (m *team) queue(items int) {
	var lines []byte
	distill := []string{"distill"}
	for n := 1; n <= items; n++ {
		lines, distill = fmt.Appendf(lines, "{\"text\": %q}\n", lotText(n)), append(distill, strconv.Itoa(n))
	}
	m.run("ingest", m.write("lots.jsonl", lines))
	m.configure("model.input_price", inputPrice)
	m.configure("model.output_price", outputPrice)
	m.configure("model.daily_calls", 1)
	m.user.start(distill...).exits(1)
	m.configure("model.daily_calls", 10*items)
}

const rescueSoon = "--rescue-after=2s"

func (m *team) start() {
	for range 4 {
		m.workers = append(m.workers, m.user.start("worker", rescueSoon))
	}
	m.servers = []served{m.served(rescueSoon), m.served(rescueSoon)}
}

// upset kills workers while the model's calls go from one number to another. Half way, it restarts
// the database. The feeds publish a hazard at the start and just before that, and are also read by hand.
func (m *team) upset(from, to int, first string, restart func(), second string) {
	steps := max(4, (to-from)/200)
	for step := range steps {
		m.await("the model's calls", func() bool { _, calls, _ := m.model.account(); return calls >= from+step*(to-from)/steps })
		if hazard, due := map[int]string{0: first, steps / 2: second}[step]; due {
			for _, o := range m.outposts {
				o.publish("There is news of a " + hazard + " at the quarry.")
				for range 2 { // so that there is a rival even while no worker reads it
					byHand := o.start("sync")
					defer func() { _ = byHand.Wait() }() // it fails if it meets the restart
				}
			}
		}
		victim := m.kills % len(m.workers)
		must(m.t, m.workers[victim].Process.Kill())
		m.workers[victim].exits(-1)
		if m.kills++; step == steps/2 {
			restart()
		}
		m.workers[victim] = m.user.start("worker", rescueSoon)
	}
}

func (m *team) checkResults(items int) {
	_, calls, lots := m.model.account()
	applied, distinct := m.number("SELECT COUNT(*) FROM applied"), m.number("SELECT COUNT(DISTINCT item) FROM applied")
	if lots != items || applied != items || distinct != items || len(m.jobs()) > 0 {
		m.t.Errorf("of %d items the model read %d, and %d results were applied to %d, leaving %+v", items, lots, applied, distinct, m.jobs())
	}
	if calls == items {
		m.t.Error("no kill or restart met a call in flight")
	}
	if spent, _, _ := m.model.account(); m.today().CostUSD < spent*0.999 { // each call's cost is rounded
		m.t.Errorf("the model charged $%.4f, and usage says %+v", spent, m.today())
	}
	m.has(1, "beliefs")
}

func (m *team) checkOutposts() (polls, messages int) {
	for _, o := range m.outposts {
		for _, hazard := range hazards {
			m.await("the alert of a "+hazard, func() bool { return o.toldOf("no-"+hazard) > 0 })
			messages += o.toldOf("no-" + hazard)
		}
		o.has(len(hazards), "items")
		o.with(func() {
			if polls += o.polls; o.overlaps > 0 {
				m.t.Errorf("%d of a feed's %d polls overlapped another", o.overlaps, o.polls)
			}
		})
	}
	return polls, messages
}

func (m *team) number(query string, args ...any) (n int) {
	m.t.Helper()
	must(m.t, m.db.QueryRow(query, args...).Scan(&n))
	return n
}

// await polls for what other processes bring about.
func (u user) await(what string, done func() bool) {
	u.t.Helper()
	began := time.Now()
	for tick := time.Tick(100 * time.Millisecond); !done(); <-tick {
		if time.Since(began) > 5*time.Minute {
			u.t.Fatalf("%s never came", what)
		}
	}
	if waited := time.Since(began); waited > 2*time.Second {
		u.t.Logf("waited %v for %s", waited.Round(time.Second), what)
	}
}
