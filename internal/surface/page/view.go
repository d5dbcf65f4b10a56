package page

import (
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// How many quotes an entry shows at once, and how many more it folds away.
const (
	quotesShown  = 2
	quotesFolded = 10
)

// A view is a portrait in the order in which the page tells it.
type view struct {
	Now      time.Time
	Empty    bool
	Tally    brief.Tally
	Pressing []alert   // with a quote, or resting on what moved
	Alarms   []app.Why // unexamined certainty
	Due      []alert
	Claims   []section
	Notes    []section
	Vitals   mind.Vitals
}

// An alert is an open alert with its entry.
type alert struct {
	mind.Alert
	Entry app.Why
}

// A section has the entries of one kind, the open ones first.
type section struct {
	Kind    mind.Kind
	Entries []entry
	Hint    hint
}

// A hint fills a section that has nothing in it.
type hint struct{ Words, Command string }

type entry struct {
	app.Why
	Quotes, Folded []app.Evidence
	Unshown        int
}

func arrange(p app.Portrait) view {
	v := view{Now: p.Now, Vitals: p.Vitals, Empty: len(p.Entries) == 0, Tally: brief.TallyOf(p.Alerts)}
	byKey := map[string]app.Why{}
	for _, e := range p.Entries {
		if byKey[e.Key] = e; e.Overconfident {
			v.Alarms = append(v.Alarms, e)
		}
	}
	for _, a := range p.Alerts {
		if a.Kind == mind.AlertDrift {
			v.Due = append(v.Due, alert{a, byKey[a.Key]})
		} else if a.Kind != mind.AlertCertainty {
			v.Pressing = append(v.Pressing, alert{a, byKey[a.Key]})
		}
	}
	for _, kind := range mind.Kinds {
		if kind.Claims() {
			v.Claims = append(v.Claims, sectionOf(kind, p.Entries))
		} else {
			v.Notes = append(v.Notes, sectionOf(kind, p.Entries))
		}
	}
	return v
}

func sectionOf(kind mind.Kind, all []app.Why) section {
	var open, closed []entry
	for _, why := range all {
		if why.Kind != kind {
			continue
		}
		shown, folded := min(quotesShown, len(why.Evidence)), min(quotesShown+quotesFolded, len(why.Evidence))
		e := entry{Why: why, Quotes: why.Evidence[:shown], Folded: why.Evidence[shown:folded], Unshown: len(why.Evidence) - folded}
		if why.Status == mind.Open {
			open = append(open, e)
		} else {
			closed = append(closed, e)
		}
	}
	return section{Kind: kind, Entries: slices.Concat(open, closed), Hint: hintFor(kind)}
}

func hintFor(kind mind.Kind) hint {
	return map[mind.Kind]hint{
		mind.Belief:      {"Something you rely on, held beside two other readings.", "believe KEY VALUE --alt A --alt B"},
		mind.Knowledge:   {"A factual claim, with where it came from.", "know KEY VALUE --alt A --alt B --cite URL"},
		mind.Decision:    {"A choice, with what you passed over and what would reverse it.", "decide KEY CHOICE --over A --over B --revise-if X --next Y"},
		mind.Assumption:  {"Something you rely on, and have not examined yet.", "assume TEXT"},
		mind.Question:    {"Something open, watched against what arrives.", "ask TEXT"},
		mind.Interest:    {"Something odd. It fades unless you notice it again.", "notice TEXT"},
		mind.Curiosity:   {"Something to follow up.", "wonder TEXT"},
		mind.Opportunity: {"An opening, and what it makes possible.", "opportunity TEXT --enables X"},
		mind.Idea:        {"A link between two or more things.", "idea TEXT --connects A --connects B"},
	}[kind]
}
