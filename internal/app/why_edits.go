package app

import (
	"slices"
	"strings"
	"time"
)

// An Edit is one thing that a revision changed beside the wording and the confidence, in words.
type Edit struct{ What, Text string }

func editsBetween(was, is Entry) (edits []Edit) {
	list := func(added, removed string, before, after []string) {
		for _, text := range without(after, func(s string) bool { return slices.Contains(before, s) }) {
			edits = append(edits, Edit{added, text})
		}
		for _, text := range without(before, func(s string) bool { return slices.Contains(after, s) }) {
			edits = append(edits, Edit{removed, text})
		}
	}
	field := func(name, before, after string) {
		if after == "" && before != "" {
			edits = append(edits, Edit{name + " removed", before})
		} else if after != before {
			edits = append(edits, Edit{name, after})
		}
	}
	list("New alternative", "No longer an alternative", was.Alternatives, is.Alternatives)
	list("New tripwire", "No longer a tripwire", was.Tripwires, is.Tripwires)
	list("New trigger", "No longer a trigger", was.NeedsJudgement(), is.NeedsJudgement())
	list("Now looks for", "No longer looks for", was.Cues, is.Cues)
	list("Now cites", "No longer cites", was.Cites, is.Cites)
	list("Now rests on", "No longer rests on", was.RestsOn, is.RestsOn)
	list("Now connects", "No longer connects", was.Connects, is.Connects)
	field("Framing", was.Framing, is.Framing)
	field("Next step", was.Next, is.Next)
	field("Enables", was.Enables, is.Enables)
	field("Route", was.RoutedTo, is.RoutedTo)
	field("Project", was.Project, is.Project)
	field("Stakes", strings.Join(was.Stakes, ", "), strings.Join(is.Stakes, ", "))
	field("Review date", dayOf(was.ReviewBy), dayOf(is.ReviewBy))
	return edits
}

func dayOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2 Jan 2006")
}
