package store

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func TestOutlinesUseTheirIndexes(t *testing.T) {
	s := fileStore(t)
	for index, do := range map[string]func(*Tx) error{
		"entries_linked":  func(tx *Tx) error { return errOf(tx.OutlinesLinked()) },
		"evidence_doubts": func(tx *Tx) error { return errOf(tx.OutlinesDoubted()) },
		"seq>?":           func(tx *Tx) error { return errOf(tx.Doubted("k", 0)) },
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
			Content: mind.Content{Value: text, Alternatives: both, Project: text, Dir: text, Cues: both, Rules: tripwire.Rules{IfChanged: both, IfLacks: both}, RestsOn: both},
			Files:   map[string]string{"a": "1", "rests_on": "2", "expects": "3"},
		}
		want := []Outline{{
			Key: text, Revision: 1, Kind: mind.Belief, Origin: mind.Model, Value: text, Project: text, Dir: text, Cues: both, Rules: tripwire.Rules{IfChanged: both, IfLacks: both},
			RestsOn: both,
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

func TestWhatCanBeShakenIsFoundInOnePass(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		must(t, s.Write(t.Context(), now, func(tx *Tx) error {
			born := map[string]mind.Mark{}
			for _, e := range []mind.Entry{
				{Key: "plain", Kind: mind.Belief},
				{Key: "revised", Kind: mind.Belief},
				{Key: "revised", Kind: mind.Belief},
				{Key: "linked", Kind: mind.Belief, Content: mind.Content{RestsOn: []string{"plain"}}},
				{Key: "on files", Kind: mind.Belief, Content: mind.Content{Rules: tripwire.Rules{IfChanged: []string{"go.mod"}}}},
				{Key: "unwatched", Kind: mind.Idea, Content: mind.Content{RestsOn: []string{"plain"}}},
			} {
				at := tx.Mark()
				born[e.Key] = cmp.Or(born[e.Key], at)
				e.Status, e.Born = mind.Open, born[e.Key]
				must(t, tx.Append(mind.Restored(mind.Revision{Mark: at, Entry: e})))
			}
			all, revised, err := tx.OutlinesShakable()
			var keys []string
			for _, o := range all {
				keys = append(keys, o.Key)
			}
			if slices.Sort(keys); !slices.Equal(keys, []string{"linked", "on files"}) || !maps.Equal(revised, map[string]int64{"revised": 3, "unwatched": math.MaxInt64}) {
				t.Errorf("got %q and %v", keys, revised)
			}
			return err
		}))
	})
}

func TestOpeningReadOnlyLeavesANewerFormatAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mind.db")
	s, err := Open(t.Context(), path)
	must(t, err)
	must(t, errors.Join(errOf(s.db.ExecContext(t.Context(), "UPDATE mind_schema SET version_id = version_id + 100")), s.Close()))
	before, err := os.ReadFile(path)
	must(t, err)
	if _, err := OpenReadOnly(t.Context(), path, DefaultMind); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("want a refusal of the newer format, got %v", err)
	}
	if after, _ := os.ReadFile(path); !slices.Equal(before, after) {
		t.Error("the store was changed")
	}
}
