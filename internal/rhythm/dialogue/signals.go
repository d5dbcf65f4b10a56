package dialogue

import "slices"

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
