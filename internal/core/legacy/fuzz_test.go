package legacy

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzState(f *testing.F) {
	f.Add([]byte(`{"version":1,"saved_at":1.7e9,"beliefs":{"a b":{"value":NaN,"confidence":2,"alternatives":["x",1],"reversion_trigger":"fee > 2%"}},"knowledge":{"":null}}`))
	f.Add([]byte(`{"version":1,"questions":[{"text":"q","resolved":true}],"interests":[{"intensity":-Infinity,"born_at":"1"}],"decisions":[{"chosen":"c","rejected":"r"}],"ideas":[{}]}`))
	f.Add([]byte(`{"version":1,"ingestion_log":[{"content":"From: Ann\n\nx\u0000","timestamp":5,"meta":{"uid":"<1>"}}],"action_history":{"a":[1]}}`))
	now := time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil {
			fuzztest.Storable(t, err.Error())
			return
		}
		entries := file.Entries(now)
		for _, e := range entries {
			e.Key = Key(e, 0)
			fuzztest.Storable(t, slices.Concat([]string{e.Key, e.Value, e.Framing, e.Answer, e.RoutedTo, e.Repair}, e.Alternatives, e.ReviseIf)...)
			if _, err := json.Marshal(e); err != nil || e.Key == "" || e.Confidence < 0 || e.Confidence > 1 {
				t.Fatalf("%+v cannot be stored: %v", e, err)
			}
		}
		for i, id := range IDs(file.Items) {
			it := file.Items[i].Item(id, now)
			fuzztest.Storable(t, it.Text, it.Source, it.Author, it.ExternalID)
			if _, err := json.Marshal(it); err != nil {
				t.Fatalf("%+v cannot be stored: %v", it, err)
			}
		}
		written, err := NewFile(entries, now).Encode()
		if err != nil {
			t.Fatal(err)
		}
		back, err := Parse(written)
		if err != nil || !slices.EqualFunc(back.Entries(now), entries, func(a, b mind.Entry) bool {
			return a.Kind == b.Kind && a.Value == b.Value && a.Status == b.Status && a.Confidence == b.Confidence && slices.Equal(a.Alternatives, b.Alternatives)
		}) {
			t.Fatalf("it does not read back from %s: %v", written, err)
		}
	})
}
