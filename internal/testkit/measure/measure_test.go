package measure

import "testing"

func TestMedianTakesEachMeasureAlone(t *testing.T) {
	costs := []Cost{{9, 2, 30}, {1, 4, 10}, {5, 8, 90}, {7, 6, 20}}
	if got, want := Median(costs[:3]), (Cost{5, 4, 30}); got != want {
		t.Errorf("of three: %v, want %v", got, want)
	}
	if got, want := Median(costs), (Cost{6, 5, 25}); got != want {
		t.Errorf("of four: %v, want %v", got, want)
	}
}
