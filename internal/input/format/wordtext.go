package format

import (
	"cmp"
	"encoding/xml"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A wordText gathers the visible text of a Word document's XML.
type wordText struct {
	styles  wordStyles
	out     strings.Builder
	open    []wordElement // the elements around the current token
	gap     string        // owed before the next text
	hasBody bool

	atRow     bool  // the gap ends a table's row
	rowBreaks []int // offsets of such gaps
}

// A wordElement holds what an element hands down to its children.
type wordElement struct {
	name    string
	removed bool // deleted, moved away, or a second copy of something
	hidden  bool
	raised  bool
	inCell  bool
}

func (w *wordText) token(token xml.Token, depth int) {
	var parent wordElement
	if depth > 0 {
		parent = w.open[depth-1]
	}
	switch t := token.(type) {
	case xml.StartElement:
		e := parent
		e.name = t.Name.Local
		w.open = append(w.open[:depth], e)
		if !parent.removed && depth > 0 {
			w.start(t, depth)
		}
	case xml.CharData:
		if parent.name == "t" {
			w.write(string(t), parent)
		}
	case xml.EndElement:
		switch name := t.Name.Local; {
		case parent.removed:
		case parent.inCell && (name == "p" || name == "tc" || name == "tr"):
			w.gap = cmp.Or(w.gap, " ")
		case name == "tc" && !strings.HasPrefix(w.gap, "\n"):
			w.gap = "\t"
		case name == "tr":
			w.gap, w.atRow = "\n", true
		case name == "p" || name == "tbl" && !parent.inCell:
			w.gap = "\n\n"
		}
	}
}

func (w *wordText) start(t xml.StartElement, depth int) {
	e, parent := &w.open[depth], w.open[depth-1]
	owner := &w.open[max(depth-2, 0)] // of the properties that e is one of
	switch e.name {
	case "body":
		w.hasBody = true
	case "del", "moveFrom", "Fallback", "rPrChange", "pPrChange", "rt":
		e.removed = true
	case "tc":
		e.inCell = true
	case "pStyle", "rStyle":
		owner.hidden = owner.hidden || w.styles.hides(xmlAttribute(t, "val"))
	case "vanish":
		owner.hidden = isOn(t)
	case "strike", "dstrike":
		owner.hidden = owner.hidden || isOn(t)
	case "vertAlign":
		owner.raised = xmlAttribute(t, "val") == "superscript"
	case "tab", "ptab":
		if parent.name == "r" {
			w.gap = cmp.Or(w.gap, " ")
		}
	case "br", "cr":
		w.gap = cmp.Or(w.gap, "\n")
	case "noBreakHyphen":
		w.write("-", parent)
	}
}

func (w *wordText) write(words string, in wordElement) {
	if in.removed || in.hidden {
		return
	}
	if last, _ := utf8.DecodeLastRuneInString(w.out.String()); in.raised && w.gap == "" && unicode.IsNumber(last) {
		words = strings.Map(text.Raised, words)
	}
	if w.out.Len() > 0 {
		if w.atRow && w.gap == "\n" {
			w.rowBreaks = append(w.rowBreaks, w.out.Len())
		}
		w.out.WriteString(w.gap)
	} else {
		words = strings.TrimLeft(words, " ")
	}
	w.out.WriteString(words)
	w.gap, w.atRow = "", false
}

func isOn(property xml.StartElement) bool {
	value := xmlAttribute(property, "val")
	return value != "0" && value != "false" && value != "off"
}

// wordStyles holds a document's styles by id.
type wordStyles map[string]*wordStyle

type wordStyle struct {
	basedOn string
	hidden  *bool
}

func (s wordStyles) reader() func(xml.Token, int) {
	current := &wordStyle{}
	return func(token xml.Token, _ int) {
		switch e, _ := token.(xml.StartElement); e.Name.Local {
		case "style":
			current = &wordStyle{}
			s[xmlAttribute(e, "styleId")] = current
		case "basedOn":
			current.basedOn = xmlAttribute(e, "val")
		case "vanish":
			current.hidden = new(isOn(e))
		}
	}
}

func (s wordStyles) hides(id string) bool {
	for range 20 { // styles may be based on each other in a ring
		style := s[id]
		if style == nil {
			break
		}
		if style.hidden != nil {
			return *style.hidden
		}
		id = style.basedOn
	}
	return false
}
