package brief

import (
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Tally sorts open alerts as a brief does, whose headline counts only Need.
type Tally struct{ Need, Resting, Aged int }

// TallyOf counts the alerts.
func TallyOf(alerts []mind.Alert) (t Tally) {
	alerted := pressing(alerts)
	for _, alert := range alerts {
		switch {
		case !alerted[alert.Key]:
			t.Aged++
		case namedUnderCause(alert, alerted):
			t.Resting++
		default:
			t.Need++
		}
	}
	return t
}

// String accounts for every alert in one sentence.
func (t Tally) String() string {
	parts := []string{"Nothing has tripped"}
	if t.Need > 0 {
		parts[0] = needYou(t.Need)
	}
	if t.Resting > 0 {
		parts = append(parts, display.Count(t.Resting, "other")+" resting on what is in doubt")
	}
	if t.Aged > 0 {
		parts = append(parts, display.Number(t.Aged)+" due for review")
	}
	return strings.Join(parts, "; ") + "."
}

func needYou(n int) string {
	if n == 1 {
		return "1 thing needs you"
	}
	return fmt.Sprintf("%d things need you", n)
}

// pressing says of each alert's key whether there is more to it than age.
func pressing(alerts []mind.Alert) map[string]bool {
	alerted := make(map[string]bool, len(alerts))
	for _, alert := range alerts {
		alerted[alert.Key] = alert.Kind != mind.AlertDrift || alert.CannotTell
	}
	return alerted
}

// namedUnderCause reports whether an alert only passes on the doubt of another.
func namedUnderCause(alert mind.Alert, alerted map[string]bool) bool {
	return alert.Kind == mind.AlertDependency && len(alert.Evidence) > 0 && alerted[alert.Cause]
}
