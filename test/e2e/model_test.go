//go:build slow && unix

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

const modelSeeds = "MINDFUL_HARNESS_TEST_SEEDS" // how many to run

// leastDone is what every trial must have done. None of it depends on where kills land.
var leastDone = map[string]int{
	"believe": 2, "know": 1, "decide": 1, "ask": 1, "wonder": 1, "keep": 2, "snooze": 2, "retire": 2,
	"undo": 8, "forget": 2, "ingest": 6, "import": 1, "a trip on arrival": 5, "a commit under aim": 8,
}

// A trial takes the program and a reference through the same random steps. The
// seed chooses the steps, but where a kill lands is up to the machine.
type trial struct {
	user
	newStore     func(testing.TB) string
	random, fate *rand.Rand
	mind         reference
	batches      [][]note
	took         map[string]time.Duration // by command, the last time that it ran to its end
	tally        map[string]int           // what the kills left
	done         map[string]int           // see leastDone
	log          []string
}

func TestRandomOperationsWithKills(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.ParseUint(os.Getenv(modelSeeds), 10, 16) // without it, one
	for name, newStore := range map[string]func(testing.TB) string{"sqlite": pgtest.File, "postgres": pgtest.Database} {
		for seed := range max(seeds, 1) {
			t.Run(fmt.Sprint(name, "/seed", seed+1), func(t *testing.T) {
				m := &trial{
					user: newUser(t), newStore: newStore, random: rand.New(rand.NewPCG(seed+1, 0)), fate: rand.New(rand.NewPCG(seed+1, 1)),
					mind: emptyReference(time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)), took: map[string]time.Duration{}, tally: map[string]int{}, done: map[string]int{},
				}
				m.state = newStore(t)
				defer func() {
					if t.Log("done:", m.done, "kills:", m.tally); t.Failed() {
						t.Log("steps:\n" + strings.Join(m.log, "\n"))
					}
				}()
				for _, step := range m.deal() {
					step()
				}
				m.isSound()
				for what, least := range leastDone {
					if m.done[what] < least {
						t.Errorf("the trial had %q %d times, want at least %d", what, m.done[what], least)
					}
				}
			})
		}
	}
}

func emptyReference(now time.Time) reference {
	r := reference{now: now, histories: map[string][]version{}, notes: map[string]note{}, trips: map[string]ids{}, forgotten: ids{}}
	r.watch()
	return r
}

func (m *trial) atNow() user {
	return m.with("TZ=UTC", "MINDFUL_HARNESS_NOW="+m.mind.now.Format(time.RFC3339))
}

// attempt takes a command to its whole outcome, which is the first, running it again if a kill cut it short.
func (m *trial) attempt(how aim, key string, args []string, accepted bool, outcomes ...reference) {
	again := true
	if killed := m.perform(how, args, accepted); killed {
		whole := m.settle(args[0], []string{key}, outcomes)
		if again = !whole || args[0] == "ingest" || args[0] == "forget"; again { // these two can be repeated
			m.perform(spare, args, accepted)
		}
	}
	if m.mind = outcomes[0]; again && (how != spare || args[0] == "undo") {
		m.agrees([]string{key}, m.mind)
	}
	if accepted {
		m.done[args[0]]++
	}
}

// settle finds out what a killed command left: nothing, or one of its outcomes.
func (m *trial) settle(command string, keys []string, outcomes []reference) (whole bool) {
	m.awaitServer()
	outcomes = append([]reference{m.mind}, outcomes...)
	i := m.agrees(keys, outcomes...)
	left := []string{"absent", "whole", "a prefix"}[min(i, 2)]
	m.mind, m.log = outcomes[i], append(m.log, "  it left: "+left)
	m.tally[command+": "+left]++
	return i == 1
}

// agrees returns the first of the candidates that the program agrees with.
func (m *trial) agrees(keys []string, candidates ...reference) int {
	m.t.Helper()
	cargo := cargoes[m.fate.IntN(len(cargoes))]
	got, report := m.facts(keys, cargo), ""
	for i, c := range candidates {
		want := c.facts(keys, cargo)
		if slices.Equal(got, want) {
			return i
		}
		report += fmt.Sprintf("\nit lacks %q\n  and has %q", except(want, got), except(got, want))
	}
	m.t.Fatalf("the Mind is in none of the states that it may be in:%s", report)
	return 0
}

func except(these, those []string) []string {
	return slices.DeleteFunc(slices.Clone(these), func(fact string) bool { return slices.Contains(those, fact) })
}

// facts lists the entries, alerts and items, the history and trips of some keys, and what a word recalls.
func (m *trial) facts(keys []string, cargo string) (facts []string) {
	type row struct {
		Key, Kind, Status, Value, Action, Label, Text string
		Revision                                      int
		ID                                            string `json:"external_id"`
	}
	type output struct{ Entries, Alerts, Items, Results, Revisions, Evidence []row }
	u := m.atNow()
	add := func(words ...any) { facts = append(facts, strings.TrimSpace(fmt.Sprintln(words...))) }
	for _, e := range printed[output](u.run("list")).Entries {
		if e.Kind == "interest" { // the Mind's own, about items that are alike
			continue
		}
		if add("entry", e.Key, e.Kind, e.Status, e.Revision, e.Value); !slices.Contains(keys, e.Key) {
			continue
		}
		why := printed[output](u.run("why", e.Key))
		for _, r := range why.Revisions {
			add("revision", e.Key, r.Revision, r.Action, r.Status)
		}
		for _, ev := range why.Evidence {
			if ev.Label == "tripped" {
				add("trip", e.Key, ev.ID)
			}
		}
	}
	for _, a := range printed[output](u.run("alerts")).Alerts {
		add("alert", a.Key, a.Kind)
	}
	for _, it := range printed[output](u.run("items", "--limit", "10000")).Items {
		add("item", it.ID, it.Text)
	}
	for _, r := range printed[output](u.run("recall", cargo, "--limit", "10000")).Results {
		if r.Kind == "item" {
			add("recalled", r.ID)
		}
	}
	slices.Sort(facts)
	return facts
}

func (m *trial) isSound() {
	m.agrees(slices.Collect(maps.Keys(m.mind.histories)), m.mind)
	m.atNow().run("doctor")
}
