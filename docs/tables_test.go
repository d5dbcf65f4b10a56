package docs_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// raggedRows returns the numbers of the lines whose cells are more or fewer than
// in the row above. Markdown drops such cells, or the whole table, without a word.
func raggedRows(page string) (lines []int) {
	above := 0
	for i, line := range strings.Split(page, "\n") {
		bars := 0
		if strings.HasPrefix(strings.TrimSpace(line), "|") {
			bars = strings.Count(line, "|") - strings.Count(line, `\|`)
		}
		if bars > 0 && above > 0 && bars != above {
			lines = append(lines, i+1)
		}
		above = bars
	}
	return lines
}

func TestEveryTableIsWhole(t *testing.T) {
	for _, page := range everyPage(t) {
		source, err := os.ReadFile(filepath.Join("..", page))
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range raggedRows(string(source)) {
			t.Errorf("%s:%d: this row has not as many cells as the one above", page, line)
		}
	}
}

func TestARaggedRowIsFound(t *testing.T) {
	page := "| a | b |\n|---|---|\n| `x\\|y` | 1 |\n| `x|y` | 2 |\n\n| c |\n|---|\n"
	if lines := raggedRows(page); !slices.Equal(lines, []int{4}) {
		t.Errorf("found lines %v", lines)
	}
}
