package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A server keeps nothing between requests. So a question ends the run, and the
// next run goes over the same ground in silence, with the answers so far. A
// command must therefore pause between a change and its next question.

var errAsked = errors.New("the caller has been asked")

// A tour is how far a review has come.
type tour struct {
	Keys     []string `json:"keys,omitempty"`     // of the alerts
	Passages []int64  `json:"passages,omitempty"` // or else their Seq
	At       int      `json:"at"`
	Answered []int    `json:"answered,omitempty"`
	Seen     string   `json:"seen"` // changes if what is on show does
}

// resume takes up a caller's tour, if they are on one.
func (c *cli) resume(t *tour) error {
	if c.caller == nil || c.caller.Resume == nil {
		return nil
	}
	*t = tour{}
	if json.Unmarshal(c.caller.Resume, t) != nil || t.At < 0 || slices.ContainsFunc(t.Answered, func(i int) bool { return i < 0 }) {
		return fault.Invalid("the review's place cannot be read", "start it again")
	}
	return nil
}

// pause marks where the next run starts. Answers that were given to anything else are dropped.
func (c *cli) pause(t tour) {
	if who := c.caller; who != nil {
		who.outcome.Resume, _ = json.Marshal(t) // it is plain data
		if who.outcome.Answers = nil; !bytes.Equal(who.outcome.Resume, who.Resume) {
			who.Answers = nil
			c.mute(false)
		}
	}
}

func (c *cli) mute(silent bool) {
	if c.stdout, c.stderr = c.caller.stdout, c.caller.stderr; silent {
		c.stdout, c.stderr = io.Discard, io.Discard
	}
}

// askCaller gives the next of the caller's answers or, after the last, ends the
// run with the question. With choices, the answer is one of their keys.
func (c *cli) askCaller(question string, choices ...string) (string, error) {
	who := c.caller
	if len(who.Answers) == 0 {
		who.outcome.Question, who.outcome.Choices = question, choices
		c.mute(true)
		return "", errAsked
	}
	answer := who.Answers[0]
	who.Answers, who.outcome.Answers = who.Answers[1:], append(who.outcome.Answers, answer)
	c.mute(len(who.Answers) > 0)
	if choices != nil && (len(answer) != 1 || !strings.Contains(question, "["+answer+"]")) {
		return "", fault.Invalid("that is not one of the choices", "start again")
	}
	return answer, nil
}
