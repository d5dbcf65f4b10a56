package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// A page is a brief in words, before any format's markup. Its strings are single
// lines without control characters, but are otherwise untrusted.
type page struct {
	Headline string
	Blocks   []Block
	Footer   string
}

func (b Brief) page() page {
	p := page{Headline: b.Date.Format("Mon 2 Jan") + ": " + b.verdict(), Footer: b.tally()}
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
		} else if point.Evidence.Judge.Kind != "" {
			block.Note = "Too uncertain for an alert, said " + point.Evidence.Judge.Who() + "."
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
			Label: "Broken source:", Lead: display.Line(o.Source) + ", since " + when.Day(o.Since, b.Date),
			Note: display.Short(o.Cause, quoteLength), Command: display.Command("source test", o.Source), failure: true,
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
		blocks = append(blocks, b.stillSo())
	}
	if b.Stray != nil {
		blocks = append(blocks, b.Stray.oneLiner("Fits nothing you hold:", ""))
	}
	blocks = append(blocks, b.changes()...)
	for i := range blocks {
		blocks[i].Tight = i > 0
	}
	return blocks
}

func (b Brief) stillSo() Block {
	remark := ", last confirmed " + when.Date(b.Aged.Confirmed, b.Date) + b.Aged.unexamined()
	if b.MoreAged > 0 {
		remark += "; " + display.Number(b.MoreAged) + " more due"
	}
	block := b.Aged.oneLiner("Still so?", remark)
	quotedAbove := func(p Point) bool { return p.Evidence.ID() == b.Aged.Evidence.ID() }
	if b.Aged.Evidence != nil && !slices.ContainsFunc(b.Passages, quotedAbove) {
		block.Quote, block.Credit = Quote(*b.Aged.Evidence, b.Date)
	}
	return block
}

// crowded reports whether there is no room to quote what held up.
func (b Brief) crowded() bool { return len(b.Needs)+len(b.Passages)+len(b.HeldUp) > mostNeeds }

func (b Brief) verdict() string {
	switch n := len(b.Broken) + len(b.Needs) + len(b.Waiting); {
	case n > 0:
		return needYou(n)
	case len(b.Passages) > 0:
		return fmt.Sprintf("nothing tripped, but %s may be worth a look", display.Count(len(b.Passages), "passage"))
	case b.Neglected() > 0:
		return "nothing tripped, but " + display.Count(b.Neglected(), "source") + " went unread"
	case slices.ContainsFunc(b.Unread, func(s mind.Source) bool { return s.Gaps != "" }):
		return "nothing tripped, but not everything has been read"
	case b.Any():
		return "nothing needs you so far"
	}
	return "nothing needs you"
}

// Neglected counts the sources in which too much may be waiting for an all-clear.
func (b Brief) Neglected() (n int) {
	for _, source := range b.Unread {
		if source.Neglected(b.Date) {
			n++
		}
	}
	return n
}

// NotRead names the sources that are paused or late, or says nothing if none is.
func NotRead(sources []mind.Source, now time.Time) string {
	const named = 3
	var parts []string
	for _, s := range sources[:min(len(sources), named)] {
		how := "last read " + when.Day(s.LastRead, now)
		if s.LastRead.IsZero() {
			how = "never read"
		}
		if s.Paused {
			how = "paused, " + how
		} else if s.Gaps != "" {
			how = s.Gaps + ", " + how
		}
		parts = append(parts, display.Short(s.Name, 60)+" ("+how+")")
	}
	if len(sources) > named {
		parts = append(parts, fmt.Sprintf("%d more", len(sources)-named))
	}
	if parts == nil {
		return ""
	}
	return "Not up to date: " + strings.Join(parts, ", ") + "."
}

// CatchUp is NotRead, with the command that mends it.
func CatchUp(sources []mind.Source, now time.Time) string {
	if len(sources) == 0 {
		return ""
	}
	command := "mindful-harness sync"
	if !slices.ContainsFunc(sources, func(s mind.Source) bool { return !s.Paused }) {
		command = display.Command("source resume", sources[0].Name)
	}
	if !slices.ContainsFunc(sources, func(s mind.Source) bool { return s.Gaps == "" || s.Paused }) {
		command = "mindful-harness source list"
	}
	return NotRead(sources, now) + " Run `" + display.Line(command) + "`."
}

func (b Brief) tally() string {
	var parts []string
	if b.Read > 0 && b.Since.IsZero() {
		parts = append(parts, "Read "+display.Count(b.Read, "item")+".")
	} else if b.Read > 0 {
		parts = append(parts, fmt.Sprintf("Read %s since %s.", display.Count(b.Read, "item"), when.Day(b.Since, b.Date)))
	}
	if len(b.Unread) > 0 {
		parts = append(parts, CatchUp(b.Unread, b.Date))
	}
	if caveat := Caveat(b.Unjudged); caveat != "" {
		parts = append(parts, caveat)
	}
	if b.Watching == 0 {
		parts = append(parts, "Nothing is watched yet: `mindful-harness init` starts from what you have written.")
	}
	return strings.Join(parts, " ")
}

// Caveat says what no judge has read, or nothing if all has been.
func Caveat(u mind.Unjudged) string {
	if u.WordsOnly {
		return "Matched words only: see `mindful-harness meaning status`."
	}
	if !u.Any() {
		return ""
	}
	return "Not yet judged: " + u.String() + "; `mindful-harness sync` or `serve` carries on."
}

// A Tally sorts open alerts as a brief does, whose headline counts only Need.
type Tally struct{ Need, Resting, Aged int }

// TallyOf counts the alerts.
func TallyOf(alerts []mind.Alert) (t Tally) {
	alerted := pressing(alerts)
	for _, alert := range alerts {
		switch {
		case !alerted[alert.Key]:
			t.Aged++
		case namedUnderCause(alert, alerted):
			t.Resting++
		default:
			t.Need++
		}
	}
	return t
}

// String accounts for every alert in one sentence.
func (t Tally) String() string {
	parts := []string{"Nothing has tripped"}
	if t.Need > 0 {
		parts[0] = needYou(t.Need)
	}
	if t.Resting > 0 {
		parts = append(parts, display.Count(t.Resting, "other")+" resting on what is in doubt")
	}
	if t.Aged > 0 {
		parts = append(parts, display.Number(t.Aged)+" due for review")
	}
	return strings.Join(parts, "; ") + "."
}

func needYou(n int) string {
	if n == 1 {
		return "1 thing needs you"
	}
	return fmt.Sprintf("%d things need you", n)
}

// pressing says of each alert's key whether there is more to it than age.
func pressing(alerts []mind.Alert) map[string]bool {
	alerted := make(map[string]bool, len(alerts))
	for _, alert := range alerts {
		alerted[alert.Key] = alert.Kind != mind.AlertDrift || alert.CannotTell
	}
	return alerted
}

// namedUnderCause reports whether an alert only passes on the doubt of another.
func namedUnderCause(alert mind.Alert, alerted map[string]bool) bool {
	return alert.Kind == mind.AlertDependency && len(alert.Evidence) > 0 && alerted[alert.Cause]
}
