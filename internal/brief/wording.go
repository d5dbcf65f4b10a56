package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/when"
)

// A page is a brief in words, before any format's markup. Its strings are single
// lines without control characters, but are otherwise untrusted.
type page struct {
	Headline string
	Blocks   []Block
	Footer   string
	Command  string // follows the footer
}

// A Block is one point in words.
type Block struct {
	Label   string // "1." or a heading such as "Held up:"
	Lead    string
	Quote   string
	Credit  string
	Note    string
	Command string
	Tight   bool // follows the block before without a gap
}

const (
	valueLength = 110
	quoteLength = 260
)

func (b Brief) page() page {
	p := page{Headline: b.Date.Format("Mon 2 Jan") + ": " + b.verdict(), Footer: b.tally(), Command: b.Judge}
	p.Blocks = b.brokenSources()
	for i, need := range b.Needs {
		block := need.Block(b.Date)
		block.Label = fmt.Sprintf("%d.", i+1)
		p.Blocks = append(p.Blocks, block)
	}
	for _, point := range b.Passages {
		label := "May bear on:"
		if point.Kind == mind.Question {
			label = "May answer:"
		}
		block := point.quoted(label, b.Date)
		block.Command = point.Command
		if point.Evidence.Differs != "" {
			block.Note = difference(point.Evidence.Differs) + "; nobody has judged it."
		}
		p.Blocks = append(p.Blocks, block)
	}
	if !b.crowded() {
		for _, point := range b.HeldUp {
			p.Blocks = append(p.Blocks, point.quoted("Held up so far:", b.Date))
		}
	}
	p.Blocks = append(p.Blocks, b.oneLiners()...)
	if len(p.Blocks) == 0 {
		if p.Command != "" {
			p.Footer += " See `" + plain.Line(p.Command) + "`."
		}
		return page{Headline: strings.TrimSpace(p.Headline + ". " + p.Footer)}
	}
	return p
}

func (b Brief) brokenSources() (blocks []Block) {
	const inFull = 2
	var others []string
	for i, o := range b.Broken {
		if i >= inFull {
			others = append(others, o.Source)
			continue
		}
		blocks = append(blocks, Block{
			Label: "Broken source:", Lead: plain.Line(o.Source) + ", since " + when.Day(o.Since, b.Date),
			Note: plain.Short(o.Cause, quoteLength), Command: plain.Command("source test", o.Source),
		})
	}
	if others != nil {
		blocks = append(blocks, Block{Label: "Also broken:", Lead: listOf(others, ", ", 6), Tight: true})
	}
	return blocks
}

func difference(in string) string {
	if in == "negation" {
		return "One of the two has a negative that the other lacks"
	}
	return "Its " + in + " differs from yours"
}

func (p Point) oneLiner(label, remark string) Block {
	return Block{Label: label, Lead: fmt.Sprintf("%s (%s%s)", plain.Short(p.Value, valueLength), plain.Line(p.Key), remark)}
}

// oneLiners returns the short parts, which stand together.
func (b Brief) oneLiners() (blocks []Block) {
	if len(b.Waiting) > 0 {
		blocks = append(blocks, Block{Label: "Also waiting:", Lead: listOf(b.Waiting, ", ", 6)})
	}
	agenda, asked := b.agenda()
	blocks = append(blocks, agenda...)
	for _, question := range b.Questions {
		if !slices.Contains(asked, question.Key) {
			blocks = append(blocks, question.oneLiner("For you to answer:", ""))
		}
	}
	if b.crowded() {
		for _, point := range b.HeldUp {
			blocks = append(blocks, point.oneLiner("Held up so far:", point.unexamined()))
		}
	}
	if b.Aged != nil {
		blocks = append(blocks, b.Aged.oneLiner("Still so?", ", last confirmed "+when.Date(b.Aged.Confirmed, b.Date)+b.Aged.unexamined()))
	}
	if b.Stray != nil {
		blocks = append(blocks, b.Stray.oneLiner("Fits nothing you hold:", ""))
	}
	for i := range blocks {
		blocks[i].Tight = i > 0
	}
	return blocks
}

// crowded reports whether there is no room to quote what held up.
func (b Brief) crowded() bool { return len(b.Needs)+len(b.Passages)+len(b.HeldUp) > mostNeeds }

func (b Brief) verdict() string {
	switch n := len(b.Broken) + len(b.Needs) + len(b.Waiting); {
	case n == 1:
		return "1 thing needs you"
	case n > 1:
		return fmt.Sprintf("%d things need you", n)
	case len(b.Passages) > 0:
		return fmt.Sprintf("nothing tripped, but %s may be worth a look", plain.Count(len(b.Passages), "passage"))
	}
	return "nothing needs you"
}

func (b Brief) tally() string {
	var parts []string
	if b.Read > 0 && b.Since.IsZero() {
		parts = append(parts, "Read "+plain.Count(b.Read, "item")+".")
	} else if b.Read > 0 {
		parts = append(parts, fmt.Sprintf("Read %s since %s.", plain.Count(b.Read, "item"), when.Day(b.Since, b.Date)))
	}
	if b.Awaiting > 0 {
		parts = append(parts, plain.Count(b.Awaiting, "related passage")+" not yet judged.")
	}
	if b.Watching == 0 {
		parts = append(parts, "Nothing is watched yet: see `mindful-harness believe --help`.")
	}
	return strings.Join(parts, " ")
}

// Block puts an alert's point in words.
func (p Point) Block(now time.Time) Block {
	block := p.quoted("", now)
	block.Lead += ": " + plain.Line(p.Why)
	block.Command = p.Command
	var notes []string
	if p.More >= mind.DoubtsShown-1 {
		notes = append(notes, fmt.Sprintf("At least %d more like it.", p.More))
	} else if p.More > 0 {
		notes = append(notes, fmt.Sprintf("%d more like it.", p.More))
	}
	if p.Kind == mind.Decision {
		notes = append(notes, "You passed over: "+listOf(p.Alternatives, "; ", 3)+".")
	} else if len(p.Alternatives) > 0 {
		notes = append(notes, "It could be: "+listOf(p.Alternatives, "; ", 3)+".")
	}
	if len(p.Resting) > 0 {
		notes = append(notes, "Resting on it: "+listOf(p.Resting, "; ", 3)+".")
	}
	block.Note = strings.Join(notes, "  ")
	return block
}

func (p Point) quoted(label string, now time.Time) Block {
	block := Block{Label: label, Lead: plain.Short(p.Value, valueLength)}
	if p.Kind == mind.Decision {
		block.Lead += fmt.Sprintf(" (decided %s%s)", when.Date(p.Created, now), p.unexamined())
	} else if p.Kind.Conditional() {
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
	quote = plain.Short(ev.Quote, quoteLength)
	if ev.Withheld {
		return "The quote is withheld from agents.", plain.Line(ev.Source)
	}
	if ev.Item == 0 {
		return quote, ""
	}
	if ev.OfEvent {
		ev.Author, ev.Title = "", "" // its organiser did not write the quote
	}
	return `"` + quote + `"`, Sender(cmp.Or(ev.Author, ev.Title, ev.Source)) + ", " + when.Day(ev.When(), now)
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
	return plain.Short(author, 60)
}

func listOf(all []string, separator string, most int) string {
	var shown []string
	for _, s := range all[:min(most, len(all))] {
		shown = append(shown, strings.TrimSuffix(plain.Short(s, 60), "."))
	}
	if len(all) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(shown, separator)
}
