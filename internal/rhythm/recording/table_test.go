package recording

import (
	"strings"
	"testing"
)

func TestWideHeaderAboveManyNotes(t *testing.T) {
	content := "time," + strings.Repeat("long name ", 2000) + "\n" + strings.Repeat("note\n", 500) + strings.Repeat("1,800\n", 500)
	if got := tableOf(linesOf(content), ','); len(got.header) != 2 || len(got.rows) != 500 {
		t.Errorf("%d names and %d rows", len(got.header), len(got.rows))
	}
}
