package mind

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// An Act is one performance of an action. Two are identical when both
// signature and context are: naming a new context is drawing a distinction.
type Act struct {
	Signature string    `json:"signature"`
	Context   string    `json:"context,omitempty"`
	Approved  bool      `json:"approved"`
	Actor     Actor     `json:"actor"`
	At        time.Time `json:"at"`
}

// A Habit is how an action stands after being recorded.
type Habit struct {
	Act
	Repeats    int     `json:"repeats"`    // since it was last approved, this one included
	Remaining  int     `json:"remaining"`  // how many more pass without approval
	Confidence float64 `json:"confidence"` // in the pattern: falls with each unexamined success
}

const (
	habitLimit = 3
	habitDecay = 0.8
)

// Gate lets an act through unless it has become a habit. repeats counts the
// identical acts from the last approved one on.
func Gate(act Act, repeats int) (Habit, error) {
	if strings.TrimSpace(act.Signature) == "" {
		return Habit{}, fault.Invalid("the action is blank", "name it, such as 'send weekly update'")
	}
	if err := CheckText(act.Signature, act.Context); err != nil {
		return Habit{}, err
	}
	if act.Approved {
		repeats = 0
	}
	if repeats >= habitLimit {
		return Habit{}, fault.Missing(
			fmt.Sprintf("%q has been done %d times in the same way without a second look", act.Signature, repeats),
			"check that it still fits the situation, then approve it", "approve")
	}
	return Habit{Act: act, Repeats: repeats + 1, Remaining: habitLimit - repeats - 1, Confidence: math.Pow(habitDecay, float64(repeats))}, nil
}
