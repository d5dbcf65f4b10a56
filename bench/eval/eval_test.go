package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFiguresOfASetSmallEnoughToWorkOut(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tiny")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, lines := range map[string]string{
		"items.jsonl": `{"id": "a", "text": "Polar bears are losing their sea ice."}
			{"id": "b", "text": "Trams run late."}
			{"id": "c", "text": "Mice ate it."}`,
		"queries.jsonl": `{"id": "1", "text": "Polar bears are losing sea ice", "relevant": ["a", "b"], "stance": {"a": "refutes", "b": "supports"}}
			{"id": "2", "text": "mouse", "relevant": ["c"]}
			{"id": "3", "text": "Nothing answers this", "relevant": []}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	e := &evaluation{out: &out, mail: filepath.Join(dir, "items.jsonl")}
	if err := e.run(t.Context(), dir, []string{"recall", "related"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| tiny | 2 | 0.750 | 0.250 | 0.750 | 0.250 |",
		"| tiny, held-out half | 1 | 1.000 | 0.000 | 1.000 | 0.000 |",
		"| 0.250 | 0.000 | 0.000 | 1.000 | 1.000 |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in%s", want, &out)
		}
	}
}

func TestSomeRefutedSpreadsItsSample(t *testing.T) {
	var claims []query
	for i, stance := range []string{"supports", "refutes", "refutes", "refutes", "refutes"} {
		claims = append(claims, query{ID: fmt.Sprint(i), Relevant: []string{"a"}, Stance: map[string]string{"a": stance}})
	}
	if two := someRefuted(claims, 2); len(two) != 2 || two[0].ID != "1" || two[1].ID != "3" {
		t.Errorf("a sample of two is %v", two)
	}
	if all := someRefuted(claims, 9); len(all) != 4 {
		t.Errorf("a sample of all is %v", all)
	}
}
