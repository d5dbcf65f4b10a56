package harvest

import (
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// labelLevel is that of a heading which was written as a label, as in "Status: accepted".
const labelLevel = 100

// withLabels turns each label that names a section into a heading. It covers what follows on its line or, if nothing does, the list below.
func withLabels(blocks []item.Block) (all []item.Block) {
	inLabel, depth := false, 0
	for _, b := range blocks {
		if inLabel && b.Level == 0 && b.Depth <= depth && all[len(all)-1].Level == 0 {
			all, inLabel = append(all, item.Block{Level: labelLevel}), false
		}
		if b.Level > 0 || b.Cells != nil {
			all, inLabel = append(all, b), inLabel && b.Level == 0
			continue
		}
		for _, part := range labelledLines(b) {
			label, rest, _ := strings.Cut(part.Text, ":")
			if !isLabelled(part.Text) {
				all = append(all, part)
				continue
			}
			all = append(all, item.Block{Level: labelLevel, Text: label, Line: part.Line})
			if inLabel, depth = true, b.Depth; strings.TrimSpace(rest) != "" {
				all, inLabel = append(all, item.Block{Text: strings.TrimSpace(rest), Lead: label, Line: part.Line}, item.Block{Level: labelLevel}), false
			}
		}
	}
	return all
}

func isLabelled(line string) bool {
	label, _, found := strings.Cut(line, ":")
	return found && len(label) < 40 && english.SectionOf(label) != english.NoSection && english.ChosenOption(line) == ""
}

// labelledLines parts a paragraph before each line that has a label, and puts each part on one line.
func labelledLines(b item.Block) (parts []item.Block) {
	for i, line := range strings.Split(b.Text, "\n") {
		if line = strings.TrimSpace(line); i > 0 && !isLabelled(line) {
			parts[len(parts)-1].Text += " " + line
			continue
		}
		part := b
		if part.Text = line; b.Line > 0 {
			part.Line += i
		}
		parts = append(parts, part)
	}
	return parts
}

// A section is a heading, with all that is below it.
type section struct {
	item.Block
	body []item.Block
}

// sectionsOf returns those of one kind. One inside another is part of that.
func sectionsOf(blocks []item.Block, kind english.Section) (found []section) {
	for i := 0; i < len(blocks); i++ {
		if blocks[i].Level > 0 && english.SectionOf(blocks[i].Text) == kind {
			found = append(found, sectionAt(blocks, i))
			i += len(found[len(found)-1].body)
		}
	}
	return found
}

func sectionAt(blocks []item.Block, i int) section {
	body := blocks[i+1:]
	if end := slices.IndexFunc(body, func(b item.Block) bool { return b.Level > 0 && b.Level <= blocks[i].Level }); end >= 0 {
		body = body[:end]
	}
	return section{blocks[i], body}
}

// prose returns the section's paragraphs and items, apart from those under a heading of another kind.
func (s section) prose() (own []item.Block) {
	for i := 0; i < len(s.body); i++ {
		switch b := s.body[i]; {
		case b.Level == 0 && b.Cells == nil:
			own = append(own, b)
		case b.Level > 0 && english.SectionOf(b.Text) != english.NoSection && english.SectionOf(b.Text) != english.SectionOf(s.Text):
			i += len(sectionAt(s.body, i).body)
		}
	}
	return own
}

// subheadings returns the topmost of those that name things, and not sections.
func (s section) subheadings() (found []item.Block) {
	for i := 0; i < len(s.body); i++ {
		if b := s.body[i]; b.Level > 0 && b.Level < labelLevel {
			if _, name := english.OptionNumber(b.Text); english.SectionOf(b.Text) == english.NoSection || name != b.Text {
				found = append(found, b)
			}
			i += len(sectionAt(s.body, i).body)
		}
	}
	return found
}

// points returns the topmost items of the section's lists or, if it has none, its paragraphs.
func (s section) points() []item.Block {
	points, top := s.prose(), math.MaxInt
	for _, b := range points {
		if b.Depth > 0 {
			top = min(top, b.Depth)
		}
	}
	return slices.DeleteFunc(points, func(b item.Block) bool {
		return top != math.MaxInt && b.Depth != top || english.IsPlaceholder(b.Text) || b.Depth == 0 && strings.HasSuffix(b.Text, ":")
	})
}

// sentences returns each as a block of its own.
func sentences(blocks ...item.Block) (all []item.Block) {
	for _, b := range blocks {
		for _, span := range english.SentenceSpans(b.Text) {
			all = append(all, item.Block{Text: b.Text[span[0]:span[1]], Depth: b.Depth, Line: b.Line})
		}
	}
	return all
}

func firstSentence(b item.Block) string {
	if all := sentences(b); len(all) > 0 {
		return strings.TrimRight(all[0].Text, ". ")
	}
	return ""
}
