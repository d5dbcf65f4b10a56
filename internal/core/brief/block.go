package brief

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// A Block is one point in words.
type Block struct {
	Label   string // "1." or a heading such as "Held up:"
	Lead    string
	Quote   string
	Credit  string
	Note    string
	Command string
	Tight   bool // follows the block before without a gap

	under   bool   // is listed under the block before
	failure bool   // its Note is a source's failure, and is never left out
	ending  string // of a one-liner's Lead: the part that is never cut
}

const (
	valueLength = 110
	quoteLength = 260

	subjectLength = 70
)

func (p Point) oneLiner(label, remark string) Block {
	ending := fmt.Sprintf(" (%s%s)", display.Line(p.Key), remark)
	return Block{Label: label, Lead: display.Short(p.Value, valueLength) + ending, ending: ending}
}

// Block puts an alert's point in words.
func (p Point) Block(now time.Time) Block {
	block := p.quoted("", now)
	block.Lead += ": " + display.Line(p.Why)
	block.Command = p.Command
	var notes []string
	if p.Evidence != nil && p.Evidence.Reason == mind.Outlived {
		notes = append(notes, "The item has been replaced since.")
	}
	switch {
	case len(p.OtherRules) > 0:
		notes = append(notes, "Also tripped: "+listOf(p.OtherRules, "; ", 3)+".")
	case p.More >= mind.DoubtsShown-1:
		notes = append(notes, fmt.Sprintf("At least %d more like it.", p.More))
	case p.More > 0:
		notes = append(notes, fmt.Sprintf("%d more like it.", p.More))
	}
	switch {
	case p.Evidence != nil && p.Evidence.PointsTo != "":
		notes = append(notes, PointsTo(*p.Evidence))
	case p.Kind == mind.Decision:
		notes = append(notes, "You passed over: "+listOf(p.Alternatives, "; ", 3)+".")
	case len(p.Alternatives) > 0:
		notes = append(notes, "It could be: "+listOf(p.Alternatives, "; ", 3)+".")
	}
	if len(p.Resting) > 0 {
		notes = append(notes, "Resting on it: "+listOf(p.Resting, "; ", 3)+".")
	}
	block.Note = strings.Join(notes, "  ")
	return block
}

func (p Point) quoted(label string, now time.Time) Block {
	block := Block{Label: label, Lead: display.Short(p.Value, valueLength)}
	if p.Kind == mind.Decision {
		block.Lead += fmt.Sprintf(" (decided %s%s)", when.Date(p.Created, now), p.unexamined())
	} else if p.Kind.Conditional() && p.Alert != mind.AlertCertainty { // that alert gives the confidence itself
		block.Lead += fmt.Sprintf(" (%.2f%s)", p.Confidence, p.unexamined())
	}
	if p.Evidence != nil {
		block.Quote, block.Credit = Quote(*p.Evidence, now)
	}
	return block
}

func (p Point) unexamined() string {
	if p.Held && p.Alert != mind.AlertCertainty {
		return ", unexamined"
	}
	return ""
}

// Quote puts evidence in words: the quote, and who wrote it when. What a file
// or a silence shows is the product's own sentence, so it gets no quotation marks.
func Quote(ev mind.Evidence, now time.Time) (quote, credit string) {
	quote = display.Short(ev.Quote, quoteLength)
	if ev.Withheld {
		return "The quote is withheld from agents.", display.Line(ev.Source)
	}
	if ev.Item == 0 {
		return quote, ""
	}
	if ev.OfEvent {
		ev.Author, ev.Title = "", "" // its organiser did not write the quote
	}
	credit = Sender(cmp.Or(ev.Author, ev.Title, ev.Source))
	if ev.Judge.Kind == mind.Model && ev.Author != "" && ev.Title != "" { // which the judge read too
		credit += `, "` + display.Short(ev.Title, subjectLength) + `"`
	}
	return `"` + quote + `"`, credit + ", " + when.Day(ev.When(), now)
}

// PointsTo names the alternative or trigger that a judge found a quote to bear out.
func PointsTo(ev mind.Evidence) string {
	return "It points to: " + listOf([]string{ev.PointsTo}, "", 1) + "."
}

// Sender shortens "Name <address>" to the address, which is the harder part to
// fake, or to the name where an archive has scrambled the address.
func Sender(author string) string {
	if open := strings.LastIndexByte(author, '<'); open > 0 && strings.HasSuffix(author, ">") {
		address := author[open+1 : len(author)-1]
		if author = author[:open]; strings.Count(address, "@") == 1 && !strings.ContainsAny(address, " |") {
			author = address
		}
	}
	return display.Short(author, 60)
}

func listOf(all []string, separator string, most int) string {
	var shown []string
	for _, s := range all[:min(most, len(all))] {
		shown = append(shown, strings.TrimSuffix(display.Short(s, 60), "."))
	}
	if len(all) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(shown, separator)
}
