package novelty

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

func TestTwelveCategoriesAreActiveAtMost(t *testing.T) {
	old := []*Category{{Born: now.Add(-8 * day)}}
	if !hasRoom(slices.Repeat(old, 11), now) || hasRoom(slices.Repeat(old, 12), now) {
		t.Error("want room beside 11, and none beside 12")
	}
}

func TestACategoryFadesAfterFourteenDays(t *testing.T) {
	r := newReader()
	r.notes(about("harbour dredging permit", 1)...)
	for age, want := range map[time.Duration]string{14 * day: Active, 14*day + time.Second: Faded} {
		if got := r.categories[0].State(now.Add(age)); got != want {
			t.Errorf("after %v it is %s", age, got)
		}
	}
}

func TestOnlyTheFirst900BytesLead(t *testing.T) {
	for end, want := range map[int]bool{900: true, 900 + len(" zebra"): false} {
		r := newReader()
		r.notes("The warehouse lease ends in spring.")
		d := r.read(item.Item{Text: fmt.Sprintf("Warehouse lease%*s", end-len("Warehouse lease"), "zebra")})
		if slices.Contains(d.New, "zebra") != want {
			t.Errorf("ending at %d: %+v", end, d)
		}
	}
}
