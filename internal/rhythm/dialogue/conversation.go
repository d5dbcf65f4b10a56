// Package dialogue measures the shape of a conversation from hashed terms. It keeps no text.
package dialogue

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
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

// A Bearing is how a turn stands to the aim. It is stored, so that a chain of
// work can lead back to the aim from further than the window reaches.
type Bearing string

const (
	unjudged Bearing = ""
	toward   Bearing = "toward"
	away     Bearing = "away"
)

func (c *Conversation) judge() {
	n := len(c.Turns) - 1
	c.Turns[n].Bearing = bearing(c.Turns[n], c.Turns[:n], c.Aim)
}

// bearing takes a turn to serve the aim if it names it, or follows from turns that serve it.
func bearing(turn Turn, before []Turn, aim Terms) Bearing {
	if len(aim) == 0 || turn.Approval || len(turn.Person) == 0 {
		return unjudged
	}
	var ground, asked []Terms
	for _, earlier := range before {
		if earlier.Bearing == toward || earlier.Approval && earlier.Agent.shared(aim) > 0 {
			ground, asked = append(ground, earlier.Person, earlier.Agent), append(asked, earlier.Person)
		}
	}
	added := turn.Agent.without(turn.Person)
	known, all := turn.Person.shared(ground...)+added.shared(ground...), len(turn.Person)+len(added)
	named, echoed := turn.Person.shared(aim), added.shared(aim)
	strayed := turnsAway(before)
	var follows bool
	switch {
	case turn.Aside:
	case strayed > 1 || strayed == 1 && before[len(before)-1].Aside: // a stray word in common does not end a digression
		follows = named > 0 || echoed > 1 || known > 1 && 3*known >= all
	case ground == nil: // the first thing asked for under an aim is taken to serve it
		follows = strayed == 0 || named+echoed > 0
	default:
		picksUp := turn.Person.shared(ground[len(ground)-1])+turn.Person.shared(asked...)+added.shared(asked...) > 0
		follows = named+echoed > 0 || known > 1 && 6*known >= all || picksUp
	}
	switch {
	case follows:
		return toward
	case turn.Chore && !turn.Aside:
		return unjudged
	case strayed == 0 && !turn.Aside && !turn.Widens:
		return unjudged // the steps of one job often share no word, so new words alone start no digression
	}
	return away
}

func turnsAway(turns []Turn) (n int) {
	for _, turn := range slices.Backward(turns) {
		if turn.Bearing == toward {
			break
		}
		if turn.Bearing == away {
			n++
		}
	}
	return n
}

// TurnsAway counts the turns about something else since the last that served the aim.
// It is not known if there is no aim, or if the turns were judged by another.
func (c Conversation) TurnsAway(aim string) (turns float64, known bool) {
	judged := c.Turns
	if n := len(judged) - 1; n >= 0 && !judged[n].Answered && judged[n].Bearing == away {
		judged = judged[:n] // the reply may yet show the link
	}
	return float64(turnsAway(judged)), len(c.Aim) > 0 && slices.Equal(c.Aim, c.hash(read(aim)))
}

// How many of the latest turns each measure looks at.
const (
	repeatSpan = 4
	echoSpan   = 3
)

// Approvals counts the latest prompts in a row that only say yes.
func (c Conversation) Approvals() (n float64) {
	for _, turn := range slices.Backward(c.Turns) {
		if !turn.Approval {
			break
		}
		n++
	}
	return n
}

// substantial returns the turns whose prompts have a subject.
func (c Conversation) substantial() []Turn {
	return slices.DeleteFunc(slices.Clone(c.Turns), func(t Turn) bool { return t.Approval || len(t.Person) == 0 })
}

// Repetition looks at the latest prompts. It gives the percentage of their terms
// that the person had used before, and how many of them moved the work on: they
// had a new term that the agent took up, which a mere rewording seldom has.
func (c Conversation) Repetition() (percent, advances float64, known bool) {
	turns := c.substantial()
	if len(turns) <= repeatSpan {
		return 0, 0, false
	}
	var said []Terms
	var repeated share
	for i, turn := range turns {
		if i >= len(turns)-repeatSpan {
			repeated.add(turn.Person, said...)
			if fresh := turn.Person.without(said...); fresh.shared(turn.Agent) > 0 || len(fresh) > 0 && len(turn.Agent) == 0 {
				advances++
			}
		}
		said = append(said, turn.Person)
	}
	return repeated.percent(), advances, true
}

// Echo gives the percentage of each side's latest terms that the other had just
// used, whichever is less, and how many of those turns took up a term new to both.
func (c Conversation) Echo() (percent, openings float64, known bool) {
	turns := slices.DeleteFunc(c.substantial(), func(t Turn) bool { return !t.Answered })
	if len(turns) < echoSpan+2 {
		return 0, 0, false
	}
	var said []Terms
	var person, agent share
	for i, turn := range turns {
		if i >= len(turns)-echoSpan {
			person.add(turn.Person, turns[i-1].Agent, turns[i-2].Agent)
			agent.add(turn.Agent, turn.Person, turns[i-1].Person)
			if turn.Person.without(said...).shared(turn.Agent) > 0 {
				openings++
			}
		}
		said = append(said, turn.Person, turn.Agent)
	}
	return min(person.percent(), agent.percent()), openings, true
}

type share struct{ part, whole int }

func (s *share) add(terms Terms, among ...Terms) {
	s.part += terms.shared(among...)
	s.whole += len(terms)
}

func (s share) percent() float64 { return 100 * float64(s.part) / float64(max(s.whole, 1)) }

// Only the opening of a message is read, so that a pasted log costs a hook nothing.
const (
	mostBytes = 800
	mostTerms = 40
)

// Terms are a set of keyed hashes. They are sorted, so the order of the words is lost.
type Terms []uint32

func read(message string) []text.Token { return english.Tokens(message[:min(len(message), mostBytes)]) }

func (c Conversation) hash(words []text.Token) (terms Terms) {
	mac := hmac.New(sha256.New, c.Salt)
	var sum [sha256.Size]byte
	for _, word := range words {
		if !namesSubject(word) || len(terms) == mostTerms {
			continue
		}
		mac.Reset()
		mac.Write([]byte(word.Term))
		term := binary.BigEndian.Uint32(mac.Sum(sum[:0]))
		if i, found := slices.BinarySearch(terms, term); !found {
			terms = slices.Insert(terms, i, term)
		}
	}
	return terms
}

func (t Terms) has(term uint32) bool {
	_, found := slices.BinarySearch(t, term)
	return found
}

// without returns the terms that are in none of the others.
func (t Terms) without(others ...Terms) Terms {
	return slices.DeleteFunc(slices.Clone(t), func(term uint32) bool {
		return slices.ContainsFunc(others, func(other Terms) bool { return other.has(term) })
	})
}

// shared counts the terms that are in any of the others.
func (t Terms) shared(others ...Terms) int { return len(t) - len(t.without(others...)) }

// MarshalText packs the terms, since a list of numbers is slow to read back.
func (t Terms) MarshalText() ([]byte, error) {
	var packed []byte
	for _, term := range t {
		packed = binary.BigEndian.AppendUint32(packed, term)
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText writes.
func (t *Terms) UnmarshalText(encoded []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	for *t = make(Terms, 0, len(packed)/4); len(packed) >= 4; packed = packed[4:] {
		*t = append(*t, binary.BigEndian.Uint32(packed))
	}
	return err
}
