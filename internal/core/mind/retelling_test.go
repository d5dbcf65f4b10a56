package mind

import (
	"testing"
	"time"
)

func TestWhatRetellsAnEvent(t *testing.T) {
	start := time.Date(2031, 3, 3, 9, 0, 0, 0, time.UTC)
	first := Evidence{Title: "Parking fees", Quote: "The parking fee rises to $90 on 1 April.", Score: 0.6, Time: start}
	for name, c := range map[string]struct {
		title, quote string
		days         int
		score        float64
		retells      bool
	}{
		"a copy elsewhere":        {"Digest", first.Quote, 30, 0.9, true},
		"much the same words":     {"Reminder", "Remember that the parking fee rises to $90.", 7, 0.6, true},
		"a reply":                 {"Re: [staff] Parking fees", "That is far too much for most of us.", 2, 0.5, true},
		"a much clearer reply":    {"Re: Parking fees", "The car park closes for good.", 2, 0.9, false},
		"another amount":          {"Re: Parking fees", "The parking fee rises to $120 on 1 April.", 2, 0.6, false},
		"another date":            {"Re: Parking fees", "The parking fee rises to $90 on 1 June.", 2, 0.6, false},
		"the subject, much later": {"Parking fees", "Permits are withdrawn.", 40, 0.5, false},
		"the words, a year on":    {"Parking fees", first.Quote, 365, 0.6, false},
		"other news":              {"Building work", "The car park closes for good.", 1, 0.5, false},
	} {
		later := Evidence{Title: c.title, Quote: c.quote, Score: c.score, Time: start.AddDate(0, 0, c.days)}
		if got := later.Retells(first); got != c.retells {
			t.Errorf("%s: retells is %t", name, got)
		}
	}
}
