package mind

import (
	"testing"
	"time"
)

func TestStakesAreStatedOrEstimated(t *testing.T) {
	for _, c := range []struct{ value, stated, want string }{
		{"Tuesdays are quiet", "", "low (estimated)"},
		{"We are hiring for $90k", "", "high for people, money (estimated)"},
		{"Coffee costs $4", "", "low (estimated)"},
		{"We are hiring for $90k", "LOW", "low (stated)"},
		{"We are hiring for $90k", "people=low; Blast radius", "high for blast radius, money (stated)"},
	} {
		e := Entry{Key: "k", Status: Open, Content: Content{Value: c.value, Stakes: []string{c.stated}}}
		if got := NewState(time.Time{}, []Entry{e}, nil, nil).Stakes(e).String(); got != c.want {
			t.Errorf("%q, %q: %s", c.value, c.stated, got)
		}
	}
	if _, err := checked(Interest, Content{Value: "x", Stakes: []string{"money=lots"}}); err == nil {
		t.Error("unreadable stakes were taken")
	}
}
