package brief

import (
	"cmp"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const mostChanges = 5

// A Change is a revision that someone else made to a shared Mind.
type Change struct {
	Key    string      `json:"key"`
	Action mind.Action `json:"action"`
	By     string      `json:"by,omitempty"` // a token's name, or empty for the operator
	Time   time.Time   `json:"time"`
	Value  string      `json:"value"` // as the change left it
}

// Deed says who did what, as in "ana revised".
func (c Change) Deed() string {
	verb := map[mind.Action]string{
		mind.Create: "added", mind.Revise: "revised", mind.Notice: "noticed again", mind.Keep: "kept", mind.Snooze: "snoozed",
		mind.Dismiss: "dismissed an alert on", mind.Retire: "retired", mind.Settle: "settled", mind.Answer: "answered",
		mind.Pursue: "pursued", mind.Undo: "undid a change to",
	}[c.Action]
	return display.Short(cmp.Or(c.By, "The operator"), 60) + " " + cmp.Or(verb, "changed")
}

func (b Brief) changes() []Block {
	if len(b.Changes) == 0 {
		return nil
	}
	blocks := []Block{{Label: "By others:"}}
	for _, c := range b.Changes {
		block := Point{Key: c.Key, Value: c.Value}.oneLiner("", "")
		block.Lead, block.under = c.Deed()+": "+block.Lead, true
		blocks = append(blocks, block)
	}
	if b.MoreChanges > 0 {
		blocks = append(blocks, Block{Lead: "and " + display.Count(b.MoreChanges, "earlier change"), under: true})
	}
	return blocks
}
