package harvest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A record is a document, or one of several decisions in a log.
type record struct {
	title, part string
	titleLine   int
	blocks      []item.Block
}

// recordsIn splits a log at the headings that each have a decision of their own.
func recordsIn(blocks []item.Block) (records []record) {
	whole := record{blocks: blocks}
	if i := slices.IndexFunc(blocks, func(b item.Block) bool { return b.Level > 0 && b.Level < labelLevel }); i >= 0 && english.SectionOf(blocks[i].Text) == english.NoSection {
		whole.title, whole.titleLine = titleOf(blocks[i].Text), blocks[i].Line
	}
	var parents, open []int
	for i, b := range blocks {
		if b.Level == 0 {
			continue
		}
		open = slices.DeleteFunc(open, func(at int) bool { return blocks[at].Level >= b.Level })
		if n := len(open); n > 0 && english.SectionOf(b.Text) == english.DecisionSection && english.SectionOf(blocks[open[n-1]].Text) == english.NoSection {
			parents = append(parents, open[n-1])
		}
		open = append(open, i)
	}
	if parents = slices.Compact(parents); len(parents) < 2 {
		return []record{whole}
	}
	rest, done := record{}, 0
	for _, at := range parents {
		if s := sectionAt(blocks, at); at >= done {
			records = append(records, record{title: titleOf(s.Text), part: display.Short(s.Text, 60), blocks: s.body})
			rest.blocks, done = append(rest.blocks, blocks[done:at]...), at+1+len(s.body)
		}
	}
	rest.blocks = append(rest.blocks, blocks[done:]...)
	return append(records, rest)
}

var recordNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(?:ADR|RFC|DR|decision)[ #-]*\d+|\d+[.:)]|0\d+)[\s.:)–—-]*`)
})

func titleOf(heading string) string { return recordNumber().ReplaceAllString(heading, "") }

func (r record) prose(kinds ...english.Section) (all []item.Block) {
	for _, kind := range kinds {
		for _, s := range sectionsOf(r.blocks, kind) {
			all = append(all, s.prose()...)
		}
	}
	return all
}

// status returns the record's own, which comes first. An option further down may have one too.
func (r record) status() []item.Block {
	if found := sectionsOf(r.blocks, english.StatusSection); found != nil {
		return found[0].prose()
	}
	return nil
}

func (r record) endedBy() (word string) {
	for _, b := range r.status() {
		word = cmp.Or(word, english.EndedBy(b.Text))
	}
	if successors := r.prose(english.SuccessorSection); len(successors) > 0 && !english.IsPlaceholder(successors[0].Text) {
		return cmp.Or(word, "superseded")
	}
	return word
}

// An option is one that a record lists.
type option struct{ number, name string }

// optionsIn returns the options of some sections: their headings, the items of their lists, their rows, or how their paragraphs open.
func (r record) optionsIn(kind english.Section) (options []option) {
	const longest = 160
	for _, s := range sectionsOf(r.blocks, kind) {
		points := s.subheadings()
		if points == nil && kind != english.ProsAndConsSection {
			for _, b := range s.body {
				if b.Cells != nil {
					points = append(points, item.Block{Text: b.Cells[0].Text})
				}
			}
			if points == nil {
				points = s.points()
			}
		}
		for _, b := range points {
			if s.Level == labelLevel && b.Lead == s.Text { // they follow the label on its line
				for _, name := range english.Listed(b.Text) {
					options = append(options, option{name: name})
				}
				continue
			}
			number, words := english.OptionNumber(b.Text)
			_, lead := english.OptionNumber(b.Lead)
			name := cmp.Or(strings.TrimRight(lead, ":. "), firstSentence(item.Block{Text: words}), b.Text)
			for _, mark := range []string{": ", " - ", " – ", " — "} {
				name, _, _ = strings.Cut(name, mark)
			}
			options = append(options, option{cmp.Or(number, strconv.Itoa(len(options)+1)), display.Short(english.WithoutReason(name), longest)})
		}
	}
	return options
}

// names reports whether a text has all the telling words of a name.
func names(words, name string) bool { return shareOf(name, words) == 1 }

func shareOf(name, words string) float64 {
	wanted, given := english.Terms(name), english.Terms(words)
	if len(wanted) == 0 {
		return 0
	}
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(wanted), func(term string) bool { return slices.Contains(given, term) })))/float64(len(wanted))
}

// picked returns the place of the option that some words choose, or -1.
func picked(options []option, words string) int {
	number, name := english.OptionNumber(words)
	best, bestScore := -1, 0.5
	for i, o := range options {
		score := shareOf(o.name, words) + shareOf(words, o.name)/10
		if name == "" && o.number == number || strings.EqualFold(o.name, name) {
			return i
		} else if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// A choice is what a record says was chosen, and where.
type choice struct {
	item.Block
	words  string
	isName bool // of an option, and no sentence
	rivals []string
}

func (r record) choice() (c choice, found bool) {
	decided := r.prose(english.DecisionSection)
	if len(decided) > 0 && english.IsPlaceholder(decided[0].Text) {
		return c, false
	}
	for _, b := range r.blocks {
		if name := english.ChosenOption(oneLine(b.Text)); name != "" && !english.IsPlaceholder(name) {
			return choice{Block: b, words: name, isName: true}, true
		}
	}
	for _, b := range sentences(r.blocks...) {
		if name, neglected := english.YStatement(b.Text); name != "" {
			return choice{Block: b, words: name, rivals: neglected}, true
		}
	}
	if isDesign := r.status() != nil || r.prose(english.MotivationSection) != nil && len(r.optionsIn(english.AlternativesSection)) > 0; len(decided) == 0 && isDesign {
		decided = sentences(r.prose(english.SummarySection)...)
		first := max(0, slices.IndexFunc(decided, func(b item.Block) bool { return english.Proposes(b.Text) }))
		decided = decided[first:min(len(decided), first+1)]
	}
	if status := r.status(); len(decided) == 0 && status != nil && english.IsAgreed(status[0].Text) && strings.Count(r.title, " ") > 1 {
		decided = []item.Block{{Text: r.title, Line: r.titleLine}} // a short record may say it only there
	}
	all := sentences(decided...)
	if len(all) == 0 || english.IsPlaceholder(all[0].Text) {
		return c, false
	}
	at := max(0, slices.IndexFunc(all, func(b item.Block) bool { return english.Decides(b.Text) && english.RevisitIf(b.Text) == nil }))
	c = choice{Block: all[at], words: english.WithoutReason(all[at].Text)}
	if len(r.optionsIn(english.AlternativesSection))+len(r.optionsIn(english.OptionsSection)) == 0 {
		c.rivals = english.Rivals(c.words)
	}
	if strings.HasSuffix(c.Text, ":") { // a list goes on from it
		var items []string
		for _, b := range all[at+1:] {
			if b.Depth <= c.Depth {
				break
			}
			items = append(items, strings.TrimRight(b.Text, ".;,"))
		}
		c.words = strings.TrimSuffix(c.words+": "+strings.Join(items, "; "), ": ")
	}
	c.isName = len(strings.Fields(c.words)) < 3
	return c, true
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func (r *reading) readDecision(of record) {
	c, found := of.choice()
	if !found {
		return
	}
	p := Proposal{Kind: mind.Decision, Quote: oneLine(c.Text), Place: mind.Place{Line: c.Line, Part: cmp.Or(of.part, "decision")}}
	options := of.optionsIn(english.OptionsSection)
	if options == nil {
		options = of.optionsIn(english.ProsAndConsSection)
	}
	if i := picked(options, c.words); i >= 0 {
		if _, name := english.OptionNumber(c.words); c.isName {
			c.words = cmp.Or(name, options[i].name)
		}
		options = slices.Delete(options, i, i+1)
	}
	for _, o := range append(options, of.optionsIn(english.AlternativesSection)...) {
		if !strings.EqualFold(o.name, c.words) {
			p.Alternatives = append(p.Alternatives, o.name)
		}
	}
	for _, rival := range slices.Concat(c.rivals, of.rivalsInContext(c.words)) {
		if !slices.ContainsFunc(p.Alternatives, func(listed string) bool { return names(listed, rival) || names(rival, listed) }) {
			p.Alternatives = append(p.Alternatives, rival)
		}
	}
	switch p.Value = c.words; {
	case !c.isName || of.title == "" || names(c.words, of.title):
	case names(of.title, c.words):
		p.Value = of.title
	default:
		p.Value = of.title + ": " + c.words
	}
	if status := of.status(); status != nil {
		p.Status = display.Short(strings.TrimFunc(firstSentence(status[0]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), 40)
	}
	p.ReviseIf, p.Next = of.triggers()
	r.add(p)
}

// rivalsInContext returns the others in a list that names what was chosen.
func (r record) rivalsInContext(chosen string) []string {
	for _, sentence := range sentences(r.prose(english.ContextSection)...) {
		listed := english.Enumerated(sentence.Text)
		if others := slices.DeleteFunc(slices.Clone(listed), func(name string) bool { return names(chosen, name) }); len(listed) > 2 && len(others) == len(listed)-1 {
			return others
		}
	}
	return nil
}

// triggers returns what would reverse the decision, and its next step. A record that lists no step has at least that of revisiting it.
func (r record) triggers() (conditions []string, next string) {
	for _, s := range sectionsOf(r.blocks, english.NextSection) {
		if points := s.points(); len(points) > 0 {
			next = cmp.Or(next, firstSentence(points[0]))
		}
	}
	for _, s := range sectionsOf(r.blocks, english.RevisitSection) {
		for _, b := range s.points() {
			if words := firstSentence(b); english.RevisitIf(words) == nil {
				conditions, next = append(conditions, english.Conditions(words)...), cmp.Or(next, strings.TrimSuffix(s.Text, ":")+": "+words)
			}
		}
	}
	all := sentences(r.blocks...)
	for i, b := range all {
		found := english.RevisitIf(b.Text)
		for _, below := range all[i+1:] {
			if !strings.HasSuffix(b.Text, ":") || below.Depth <= b.Depth {
				break
			}
			found = append(found, english.RevisitIf(b.Text+" "+below.Text)...)
		}
		if found != nil {
			conditions, next = append(conditions, found...), cmp.Or(next, strings.TrimRight(b.Text, ".: "))
		}
	}
	return conditions, next
}
