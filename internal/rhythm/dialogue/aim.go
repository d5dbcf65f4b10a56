package dialogue

import "slices"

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
