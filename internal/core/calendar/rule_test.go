package calendar

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"
)

// neverFromMarch has rules that give nothing from Monday 1 March 2027.
var neverFromMarch = []string{
	"FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30",
	"FREQ=DAILY;BYMONTH=4,6;BYMONTHDAY=-31",
	"FREQ=DAILY;BYMONTH=2;BYYEARDAY=1",
	"FREQ=DAILY;INTERVAL=7;BYDAY=TU",
	"FREQ=HOURLY;INTERVAL=84;BYDAY=TU",
	"FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2,3,-2",
	"FREQ=MONTHLY;BYDAY=1MO;BYMONTHDAY=20",
	"FREQ=MONTHLY;INTERVAL=2;BYMONTH=4",
	"FREQ=YEARLY;BYWEEKNO=20;BYMONTH=1",
}

func fromMarch(t *testing.T, text string) *rrule.RRule {
	t.Helper()
	rule, err := (&Event{Slot: Slot{Start: wallOf(march)}, Rule: text}).compile(0)
	if err != nil {
		t.Fatal(text, err)
	}
	return rule
}

func TestRulesWithNoDateAreNotSearched(t *testing.T) {
	for _, text := range neverFromMarch {
		if hasDate(fromMarch(t, text)) {
			t.Errorf("%s has a date", text)
		}
	}
}

func TestNoRuleWithADateIsPassedOver(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	passed := 0
	for range 250 {
		var text strings.Builder
		choose := func(part string) {
			name, values, _ := strings.Cut(part, "=")
			choices := strings.Fields(values)
			fmt.Fprintf(&text, ";%s=%s", name, choices[random.IntN(len(choices))])
		}
		choose("FREQ=YEARLY MONTHLY WEEKLY DAILY HOURLY")
		for _, part := range []string{
			"INTERVAL=2 3 7 12 56", "BYMONTH=1 2 2,4 12", "BYMONTHDAY=1 29 30 -31", "BYDAY=MO TU,SU 5FR -1SA",
			"BYYEARDAY=1 60 366 -366", "BYWEEKNO=1 9 53 -53", "BYSETPOS=1 -1 5 9,-2",
		} {
			if random.IntN(3) == 0 && (!strings.HasPrefix(part, "BYSETPOS") || !strings.Contains(text.String(), "DAILY") && !strings.Contains(text.String(), "HOURLY")) {
				choose(part)
			}
		}
		if rule := fromMarch(t, text.String()[1:]); !hasDate(rule) {
			passed++
			for w := range expand(rule) {
				t.Fatalf("%s gives %v", &text, w.utc())
			}
		}
	}
	if passed == 0 {
		t.Error("every rule had a date")
	}
}

func TestARuleEndsAt100000OccurrencesOrTheYear2400(t *testing.T) {
	for rule, want := range map[string]time.Time{
		"FREQ=HOURLY;COUNT=100000": march.Add(99_999 * time.Hour),
		"FREQ=HOURLY;COUNT=100001": march.Add(99_999 * time.Hour),
		"FREQ=YEARLY;COUNT=373":    march.AddDate(2399-2027, 0, 0),
		"FREQ=YEARLY;COUNT=374":    march.AddDate(2399-2027, 0, 0),
	} {
		e := Event{Slot: Slot{Start: wallOf(march)}}
		if err := e.repeat(rule); err != nil || e.last() != wallOf(want) {
			t.Errorf("%s ends at %v, %v", rule, e.last().utc(), err)
		}
	}
}

func BenchmarkRule(b *testing.B) {
	for _, text := range append([]string{
		"FREQ=WEEKLY;BYDAY=MO", "FREQ=DAILY", "FREQ=MONTHLY;BYDAY=1MO", "FREQ=YEARLY;INTERVAL=4;BYMONTH=2;BYMONTHDAY=29",
		"FREQ=DAILY;COUNT=100000", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;COUNT=100",
	}, neverFromMarch...) {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if err := (&Event{Slot: Slot{Start: wallOf(march)}}).repeat(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
