// Package harvest proposes entries from what a document already says, with no model. It invents nothing:
// what falls short of a lock is proposed as an assumption.
package harvest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

const longestValue = 400 // characters

// A Proposal is an entry that a document states. Nothing holds it until a person takes it.
type Proposal struct {
	Kind         mind.Kind `json:"kind"`
	Value        string    `json:"value"`
	Alternatives []string  `json:"alternatives"` // of a choice: the options that were passed over
	ReviseIf     []string  `json:"revise_if,omitempty"`
	IfMentions   []string  `json:"if_mentions,omitempty"`
	IfNumber     []string  `json:"if_number,omitempty"`
	Next         string    `json:"next,omitempty"`
	Status       string    `json:"status,omitempty"` // as its record gives it
	Quote        string    `json:"quote"`
	mind.Place
}

// Draft returns what to hold. It sets every field that a document can give, so that a revision drops what has gone.
func (p Proposal) Draft() mind.Draft {
	d := mind.Draft{Value: &p.Value, Alternatives: append([]string{}, p.Alternatives...), ReviseIf: append([]string{}, p.ReviseIf...), WrittenIn: &p.Place}
	if d.IfMentions, d.IfNumber = p.IfMentions, p.IfNumber; p.Next != "" {
		d.Next = &p.Next
	}
	return d
}

// Settled returns the proposal as an assumption if it breaks a lock of its own kind. The error is a lock that it breaks even so.
func (p Proposal) Settled() (_ Proposal, err error) {
	p.Value = display.Short(display.Capitalised(strings.TrimSpace(p.Value)), longestValue)
	p.Alternatives, p.ReviseIf = append([]string{}, validate.Distinct(p.Alternatives, p.Value)...), validate.Distinct(p.ReviseIf)
	for _, p.Kind = range []mind.Kind{p.Kind, mind.Assumption} {
		if _, err = mind.Apply(nil, mind.Change{Action: mind.Hold, Key: "-", Kind: p.Kind, Draft: p.Draft()}, mind.Mark{}); err == nil {
			break
		}
	}
	return p, err
}

// Sum digests some of a document's words, whatever their case and spacing.
func Sum(words ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(strings.Fields(validate.Fold(strings.Join(words, " | "))), " "))))
}

// An Ended is a record or a row that is no longer in force, and so proposes nothing.
type Ended struct {
	Path   string `json:"path"`
	Part   string `json:"part,omitempty"`
	Status string `json:"status"`
}

// A reading gathers what one document states.
type reading struct {
	name      string
	blocks    []item.Block
	proposals []Proposal
	ended     []Ended
}

// Read returns what a document states, and what it has that is no longer in force. name is its title and its file's name.
func Read(name string, blocks []item.Block) ([]Proposal, []Ended) {
	r := reading{name: name, blocks: blocks}
	for _, record := range recordsIn(withLabels(blocks)) {
		if ended := record.endedBy(); ended != "" {
			r.ended = append(r.ended, Ended{Part: record.part, Status: ended})
			continue
		}
		r.readDecision(record)
		r.readPoints(record.blocks)
		r.readRows(record.blocks)
	}
	return r.proposals, r.ended
}

// blocksFrom returns the block that has a line, as it was written. A sentence may start further down in it.
func (r *reading) blocksFrom(line int) []item.Block {
	i := sort.Search(len(r.blocks), func(i int) bool { return r.blocks[i].Line > line })
	return r.blocks[max(i-1, 0):i]
}

func (r *reading) add(p Proposal) {
	p.Line = cmp.Or(LineOf(r.blocksFrom(p.Line), p.Quote), p.Line)
	p, err := p.Settled()
	if p.Passage = Sum(slices.Concat([]string{p.Value}, p.Alternatives, p.ReviseIf)...); err == nil {
		r.proposals = append(r.proposals, p)
	}
}

// assumption states what a block takes for granted, or that the risk which it names does not come about.
func assumption(of english.Section, words string, at item.Block) Proposal {
	p := Proposal{Kind: mind.Assumption, Value: cmp.Or(english.Assumed(words), words), Quote: at.Text, Place: mind.Place{Line: at.Line}}
	for _, sentence := range sentences(at) {
		p.ReviseIf = append(p.ReviseIf, english.RevisitIf(sentence.Text)...)
	}
	if of == english.RisksSection {
		p.Value, p.ReviseIf = english.NotHappening(words), append(p.ReviseIf, words)
	}
	return p
}

// readPoints reads the sections of assumptions and risks, and any sentence that says "we assume".
func (r *reading) readPoints(blocks []item.Block) {
	for _, kind := range []english.Section{english.AssumptionsSection, english.RisksSection} {
		for _, s := range sectionsOf(blocks, kind) {
			points := s.points()
			if headings := s.subheadings(); kind == english.RisksSection && headings != nil {
				points = headings
			} else if slices.ContainsFunc(s.body, func(b item.Block) bool { return b.Cells != nil }) {
				points = slices.DeleteFunc(points, func(b item.Block) bool { return b.Depth == 0 }) // they introduce the table
			}
			for _, b := range points {
				if words := firstSentence(b); len(strings.Fields(words)) > 1 && english.RevisitIf(words) == nil && !strings.HasSuffix(words, "?") && !strings.HasPrefix(words, "If ") {
					r.add(assumption(kind, words, b))
				}
			}
		}
	}
	for _, sentence := range sentences(blocks...) {
		if assumed := english.Assumed(sentence.Text); len(strings.Fields(assumed)) > 2 && !strings.HasSuffix(assumed, ":") {
			r.add(assumption(english.AssumptionsSection, assumed, sentence))
		}
	}
}

// readRows reads the tables that list risks, assumptions or decisions, a row each.
func (r *reading) readRows(blocks []item.Block) {
	subject := english.SubjectOf(r.name)
	for _, b := range blocks {
		if b.Level > 0 && b.Text != "" {
			subject = cmp.Or(english.SubjectOf(b.Text), english.SubjectOf(r.name))
		}
		kind, words := wordingOf(b.Cells, subject)
		if english.IsPlaceholder(words) {
			continue
		}
		p := assumption(kind, strings.TrimRight(words, ". "), item.Block{Text: words, Line: b.Line})
		if id := b.Cells[0].Text; id != words && len(id) < 20 && strings.ContainsAny(id, "0123456789") {
			p.Part = "row " + id
		}
		if kind == english.DecisionSection {
			p.Kind = mind.Decision
		}
		for _, c := range b.Cells {
			switch english.SectionOf(c.Heading) {
			case english.StatusSection:
				p.Status = c.Text
			case english.RevisitSection:
				p.ReviseIf = append(p.ReviseIf, english.Conditions(c.Text)...)
			case english.AlternativesSection, english.OptionsSection:
				p.Alternatives = slices.DeleteFunc(english.Listed(c.Text), func(option string) bool { return names(words, option) })
			case english.NextSection:
				p.Next = c.Text
			}
		}
		if ended := english.EndedBy(p.Status); ended != "" {
			r.ended = append(r.ended, Ended{Part: cmp.Or(p.Part, display.Short(words, 40)), Status: ended})
		} else {
			r.add(p)
		}
	}
}

// wordingOf finds the cell that states a row's risk, assumption or decision.
func wordingOf(cells []item.Cell, subject english.Section) (kind english.Section, words string) {
	var described string
	for _, c := range cells {
		named, bare := english.ColumnOf(c.Heading)
		isSentence := strings.Contains(c.Text, " ")
		switch {
		case named != english.NoSection && isSentence && words == "":
			kind, words = named, c.Text
		case bare && isSentence:
			described = cmp.Or(described, c.Text)
		case english.NamesType(c.Heading) && text.Among(strings.ToLower(c.Text), "risk assumption decision issue dependency action"):
			subject = english.SectionOf(c.Text)
		case subject == english.NoSection:
			subject = english.SubjectOf(c.Heading)
		}
	}
	if words == "" && (subject == english.RisksSection || subject == english.AssumptionsSection || subject == english.DecisionSection) {
		return subject, described
	}
	return kind, words
}

// Rewords reports whether the proposal is a new wording of an entry that was taken from the same document.
func (p Proposal) Rewords(e mind.Entry) bool {
	if p.Part != "" || e.WrittenIn.Part != "" {
		return p.Part == e.WrittenIn.Part
	}
	return min(shareOf(p.Value, e.Value), shareOf(e.Value, p.Value)) >= 0.6
}

// Overlaps reports whether two proposals are from the same words.
func (p Proposal) Overlaps(other Proposal) bool {
	return strings.Contains(oneLine(p.Quote), oneLine(other.Quote)) || strings.Contains(oneLine(other.Quote), oneLine(p.Quote))
}

// LineOf returns the line on which a quote starts, or 0.
func LineOf(blocks []item.Block, quote string) int {
	words := strings.Fields(quote)
	opening := strings.Join(words[:min(len(words), 6)], " ")
	for _, b := range blocks {
		for _, c := range b.Cells {
			b.Text += " " + c.Text
		}
		if at := strings.Index(strings.ReplaceAll(b.Text, "\n", " "), opening); at >= 0 && b.Line > 0 {
			return b.Line + strings.Count(b.Text[:at], "\n")
		}
	}
	return 0
}
