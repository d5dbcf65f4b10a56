package english

import "testing"

func TestNewFigure(t *testing.T) {
	for _, c := range []struct {
		known, said string
		other       bool
	}{
		{"It costs $25 a month", "The fee goes from $25 to $30.", true},
		{"It costs $25 a month", "We charged $25.00 for 3 visits.", false},
		{"It costs $25 a month", "That is 20% more, or €30.", false},
		{"The call takes 90 minutes", "It takes 1.5 hours.", false},
		{"The call takes 90 minutes", "It takes 2 hours.", true},
		{"It is due on October 10", "Send it by Oct. 10, 2031.", false},
		{"It is due on October 10", "You have until 12 October.", true},
		{"We meet on Mondays", "See you on Monday.", false},
		{"We meet on Mondays", "It is now every Tuesday.", true},
		{"The roof is sound", "Repairs cost $900 and start on Friday.", false},
	} {
		if got := NewFigure(c.known, c.said); got != c.other {
			t.Errorf("%q after %q: %t", c.said, c.known, got)
		}
	}
}
