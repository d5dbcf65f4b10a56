package app

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func legacyExport(t *testing.T, a *App) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := a.ExportLegacy(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func legacyMeaning(t *testing.T, data []byte) (file map[string]any) {
	t.Helper()
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	delete(file, "saved_at")
	return file
}

func TestThePythonSampleComesBackAsItWent(t *testing.T) {
	sample := must(os.ReadFile(sharedFiles(t, "legacy/mind.json")[0]))(t)
	a := openMind(t)
	want := map[string]int{
		"beliefs": 8, "knowledge": 3, "questions": 4, "interests": 2, "curiosities": 2, "opportunities": 2,
		"ideas": 2, "decisions": 3, "items": 5, "distinctions": 3, "actions": 4,
	}
	if got := must(a.ImportLegacy(t.Context(), bytes.NewReader(sample)))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("added %v, want %v", got, want)
	}
	if got := legacyExport(t, a); !reflect.DeepEqual(legacyMeaning(t, got), legacyMeaning(t, sample)) {
		t.Errorf("the export differs from the sample:\n%s", got)
	}
	believe(t, a, "hiring", "She starts in March", mind.Draft{})
	if again := must(a.ImportLegacy(t.Context(), bytes.NewReader(sample)))(t); len(again) > 0 {
		t.Errorf("a second import added %v", again)
	}
}

func TestALegacyExportAddsNothingToItsOwnMind(t *testing.T) {
	a := openMind(t)
	believe(t, a, "fees", "Fees stay <low>", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"fee > 2%"}}})
	must(a.Hold(t.Context(), Holding{Kind: mind.Question, Draft: mind.Draft{Value: new("Why?")}}))(t)
	ingestLines(t, a, map[string]string{"title": "Notice", "text": "The fee is now 3%."})
	must(a.Act(t.Context(), "send update", "", false))(t)
	exported := legacyExport(t, a)
	if added := must(a.ImportLegacy(t.Context(), bytes.NewReader(exported)))(t); len(added) > 0 {
		t.Errorf("added %v", added)
	}
	other := openMind(t)
	if added := must(other.ImportLegacy(t.Context(), bytes.NewReader(exported)))(t); added["actions"] != 1 {
		t.Errorf("added %v to another Mind", added)
	}
	if alerts := must(other.Alerts(t.Context()))(t); len(alerts) != 1 || alerts[0].Quote != "The fee is now 3%." {
		t.Errorf("alerts in another Mind: %+v", alerts)
	}
}

func TestLegacyOdditiesAreWrittenBack(t *testing.T) {
	const file = `{"version": 1, "beliefs": {"x": {"value": [NaN, "NaN"], "confidence": -Infinity}}, "knowledge": {"x": {"value": 1}},
		"questions": [{"text": "Why?", "resolved": false}, {"text": "Why?", "resolved": false}]}`
	a := openMind(t)
	must(a.ImportLegacy(t.Context(), strings.NewReader(file)))(t)
	must(a.Respond(t.Context(), Response{Action: mind.Answer, Key: mind.GeneratedKey(mind.Question, "Why?", 1), Answer: "Rain"}))(t)
	got := strings.Join(strings.Fields(string(legacyExport(t, a))), "")
	for _, want := range []string{
		`"beliefs":{"x":{"confidence":-Infinity,"value":[NaN,"NaN"]}}`, `"knowledge":{"x":{"value":1}}`,
		`[{"resolved":false,"text":"Why?"},{"resolution":"Rain","resolved":true,"text":"Why?"}]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestManyFirstStartsImportOnce(t *testing.T) {
	state := filepath.Join(t.TempDir(), "mind.json")
	if err := os.WriteFile(state, []byte(`{"version": 1, "curiosities": [{"text": "Why?"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var starts sync.WaitGroup
	var adoptions atomic.Int32
	for range 8 {
		starts.Go(func() {
			a, err := Open(t.Context(), Options{State: state, Actor: mind.Agent})
			if err != nil {
				t.Error(err)
				return
			}
			defer a.Close()
			if a.Adopted() != nil {
				adoptions.Add(1)
			}
			if entries, err := a.List(t.Context(), Filter{}); len(entries) != 1 {
				t.Errorf("%d entries, error %v", len(entries), err)
			}
		})
	}
	if starts.Wait(); adoptions.Load() != 1 {
		t.Errorf("%d starts imported the file", adoptions.Load())
	}
}

func TestAMindJSONMayStartWithAnyOfItsFields(t *testing.T) {
	for _, first := range []string{`"action_history":{}`, `"ingestion_log":[]`, `"distinction_log":[]`, `"ideas":[]`} {
		file := "{" + first + strings.Repeat(" ", 5000) + `,"beliefs":{},"version":1}`
		if got, err := openMind(t).Import(t.Context(), strings.NewReader(file)); err != nil || got.Format != FormatLegacy {
			t.Errorf("%s: %v", first, err)
		}
	}
}

func TestIdenticalEntriesGetKeysInTurn(t *testing.T) {
	same := mind.Entry{Kind: mind.Question}
	same.Value = "Who signs?"
	entries := make([]mind.Entry, 2000)
	for i := range entries {
		entries[i] = same
	}
	giveFreeKeys(entries, []mind.Entry{{Key: legacy.Key(same, 0)}})
	for i, e := range entries[:20] {
		if want := legacy.Key(same, i+1); e.Key != want {
			t.Errorf("entry %d has key %q, want %q", i, e.Key, want)
		}
	}
	keys := map[string]bool{}
	for _, e := range entries {
		keys[e.Key] = true
	}
	if len(keys) != len(entries) {
		t.Errorf("%d keys for %d entries", len(keys), len(entries))
	}
}
