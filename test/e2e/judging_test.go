//go:build slow && unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

const quarryCloses = "The quarry will close for good at the end of the month."

func (u user) challenged() bool {
	alerts := printed[struct{ Alerts []mind.Alert }](u.run("alerts")).Alerts
	return len(alerts) == 1 && alerts[0].Quote == quarryCloses && alerts[0].Evidence[0].Judge.Local()
}

func TestRealModelsInAServerJudgeWhatACommandLeft(t *testing.T) {
	models := meaning.FolderVariable + "=" + meaningtest.Folder(t)
	for name, args := range map[string][]string{"SQLite": {"serve", "--listen", "127.0.0.1:0"}, "PostgreSQL": {"worker"}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			if name == "PostgreSQL" {
				u.state = pgtest.Database(t)
			}
			u.run(believe("quarry")...)
			server := u.with(models).start(args...)
			u.run("ingest", "--content", quarryCloses)
			u.await("the alert", u.challenged)
			server.stopsCleanly()
		})
	}
}

func TestRealModelsThatAreDamagedLoseNothing(t *testing.T) {
	whole := meaningtest.Folder(t)
	u := newUser(t)
	damaged := filepath.Join(u.dir, "models")
	u.with(meaning.FolderVariable+"="+damaged).run("meaning", "fetch", "--from", whole)
	weights, err := os.OpenFile(filepath.Join(damaged, meaning.English.JudgeName(), "model.safetensors"), os.O_WRONLY, 0)
	must(t, err)
	_, err = weights.WriteAt([]byte("altered"), 1<<20)
	must(t, err)
	must(t, weights.Close())

	u.run(believe("quarry")...)
	ingest := u.with(meaning.FolderVariable+"="+damaged).run("ingest", "--content", quarryCloses)
	if said := ingest.stderr.String(); !strings.Contains(said, "not all is judged") || !strings.Contains(said, "meaning fetch") || u.challenged() {
		t.Errorf("with an altered model, ingest said %q", said)
	}
	if u.with(meaning.FolderVariable + "=" + whole).run("sync"); !u.challenged() {
		t.Error("the next command did not carry on")
	}
}
