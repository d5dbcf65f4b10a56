// Package dialogue measures the shape of a conversation from hashed terms. It keeps no text.
package dialogue

import (
	"slices"
	"time"
)

// Window is how many turns are kept.
const Window = 12

// A Conversation is the latest turns between a person and one agent.
type Conversation struct {
	Salt  []byte `json:"salt"`
	Aim   Terms  `json:"aim,omitempty"`
	Turns []Turn `json:"turns"`
}

// A Turn is a prompt and its reply.
type Turn struct {
	At       time.Time `json:"at"` // of the later of the two
	Person   Terms     `json:"person,omitempty"`
	Agent    Terms     `json:"agent,omitempty"`
	Answered bool      `json:"answered,omitempty"`
	Approval bool      `json:"approval,omitempty"` // the prompt only says yes
	Aside    bool      `json:"aside,omitempty"`    // it announces a change of subject
	Widens   bool      `json:"widens,omitempty"`   // it is worded as more scope
	Chore    bool      `json:"chore,omitempty"`    // it names a step that shipping anything takes
	Bearing  Bearing   `json:"bearing,omitempty"`
}

// Prompt starts a turn, under the aim that is in force.
func (c *Conversation) Prompt(prompt, aim string, now time.Time) {
	if terms := c.hash(read(aim)); !slices.Equal(terms, c.Aim) {
		c.Aim = terms
		for i := range c.Turns {
			c.Turns[i].Bearing = unjudged
		}
	}
	words := read(prompt)
	c.Turns = append(last(c.Turns, Window-1), Turn{
		At: now, Person: c.hash(words), Approval: approves(prompt, words),
		Aside: turnsAside(words), Widens: widens(words), Chore: namesChore(words),
	})
	c.judge()
}

// Reply completes the latest turn. A further reply replaces the first.
func (c *Conversation) Reply(reply string, now time.Time) {
	if len(c.Turns) == 0 {
		return
	}
	turn := &c.Turns[len(c.Turns)-1]
	turn.At, turn.Agent, turn.Answered = now, c.hash(read(reply)), true
	c.judge()
}

// Fresh returns the conversation since its last pause of the given length, which may be now.
func (c Conversation) Fresh(now time.Time, pause time.Duration) Conversation {
	first := len(c.Turns)
	for ; first > 0 && now.Sub(c.Turns[first-1].At).Abs() < pause; first-- {
		now = c.Turns[first-1].At
	}
	c.Turns = c.Turns[first:]
	return c
}

func last(turns []Turn, n int) []Turn { return turns[max(0, len(turns)-n):] }
