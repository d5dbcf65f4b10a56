package tripwire

import (
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// Event trips when a calendar event moves or is cancelled, unless it was over by the rule's Since.
const Event Name = "event"

var event = Kind{
	Name: Event, Field: "if_event", List: func(r *Rules) *[]string { return &r.IfEvent },
	Usage: "trip when the calendar event with this `title` is cancelled or moved",
	Label: "An event is moved or cancelled", Hint: "Its title in your calendar.", Example: "Board meeting",
	Describe: func(t Tripwire) string { return `"` + t.Arg + `" moves or is cancelled` },
	Check: func(t Tripwire) error {
		if len(english.TitleTerms(t.Arg)) == 0 {
			return t.invalid("has no word to know an event by", `give words of its title, such as "Board meeting"`)
		}
		return nil
	},
	Compile: func(t Tripwire, _ []string) *Matcher {
		return &Matcher{Needs: [][]string{english.TitleTerms(t.Arg)}, Quotes: func(in Item) []string { return eventChanges(t, in.Item()) }}
	},
}

// eventChanges quotes each move or cancellation, so that a second one is news after the first has been answered.
func eventChanges(t Tripwire, it item.Item) (quotes []string) {
	if it.Event == nil {
		return nil
	}
	wholeSeries := english.NamesTitle(t.Arg, it.Title)
	for _, c := range it.Event.Changes() {
		if (wholeSeries || english.NamesTitle(t.Arg, c.Title)) && !c.PastAt(t.Since) {
			quotes = append(quotes, c.Line(it.Title))
		}
	}
	return quotes
}
