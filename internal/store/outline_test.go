package store

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/mind"
)

func TestOutlinesUseTheirIndexes(t *testing.T) {
	s := newStore(t)
	for index, do := range map[string]func(*Tx) error{
		"entries_linked":  func(tx *Tx) error { return errOf(tx.OutlinesLinked()) },
		"evidence_doubts": func(tx *Tx) error { return errOf(tx.OutlinesDoubted()) },
	} {
		if steps := plan(t, s, do); !slices.ContainsFunc(steps, func(step string) bool { return strings.Contains(step, index) }) {
			t.Errorf("%s is not used: %q", index, steps)
		}
	}
}

func TestAnOutlineAgreesWithItsEntry(t *testing.T) {
	for _, text := range []string{"plain", `","rests_on":["x"],"born":{`, `C:\dir\`, "<a>&\u2028\x01\n", "日本語 😀", `key":`, `,`} {
		s := newStore(t)
		both := []string{text, "other"}
		e := mind.Entry{
			Key: text, Kind: mind.Belief, Status: mind.Open, Origin: mind.Origin{Kind: mind.Model, Quote: text},
			Content: mind.Content{Value: text, Alternatives: both, Project: text, Dir: text, Cues: both, IfChanged: both, IfLacks: both},
			Files:   map[string]string{"a": "1", "rests_on": "2", "expects": "3"},
		}
		want := []Outline{{
			Key: text, Kind: mind.Belief, Origin: mind.Model, Value: text, Project: text, Dir: text, Cues: both, IfChanged: both, IfLacks: both,
		}}
		must(t, s.Write(t.Context(), now, func(tx *Tx) error {
			must(t, tx.Append(mind.Restored(mind.Revision{Mark: tx.Mark(), Origin: mind.Origin{Kind: mind.Human}, Entry: e})))
			got, err := tx.OutlinesOnFiles()
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			return err
		}))
	}
}

func TestAGlanceLeavesAnotherFormatAlone(t *testing.T) {
	for cause, change := range map[string]string{
		"newer": "UPDATE mind_schema SET version_id = version_id + 100",
		"older": "DELETE FROM mind_schema WHERE version_id > 1",
	} {
		if cause == "older" && SchemaVersion() == 1 {
			continue
		}
		path := filepath.Join(t.TempDir(), "mind.db")
		s, err := Open(t.Context(), path)
		must(t, err)
		must(t, errors.Join(errOf(s.db.ExecContext(t.Context(), change)), s.Close()))
		before, err := os.ReadFile(path)
		must(t, err)
		if _, err := Glance(t.Context(), path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want a refusal of the %s format, got %v", cause, err)
		}
		if after, _ := os.ReadFile(path); !slices.Equal(before, after) {
			t.Errorf("the %s store was changed", cause)
		}
	}
}
