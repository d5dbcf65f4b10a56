package format

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

func readDOCX(data []byte, _ string) (document, error) {
	f, err := openOffice(data, ".docx")
	if err != nil {
		return document{}, err
	}
	main := cmp.Or(f.related("", "officeDocument"), "word/document.xml")
	w := wordText{styles: wordStyles{}, file: f, relations: f.relations(main)}
	beside := func(name string) string { return path.Join(path.Dir(main), name) }
	f.walk(beside("styles.xml"), w.styles.reader())
	f.walk(main, w.token)
	f.walk(beside("footnotes.xml"), w.token)
	f.walk(beside("endnotes.xml"), w.token)
	if !w.hasBody {
		return document{}, f.lacking("Word document")
	}
	d, err := f.described(w.document())
	d.warn(w.warnings...)
	return d, err
}

// embed adds a file that a program has put into the document whole, for Word to convert when it opens it.
func (w *wordText) embed(id string) {
	name := w.relations[id].target
	content := w.file.unpack(name)
	d, err := readEmbedded(name, content)
	if err != nil {
		w.warnings = append(w.warnings, at(fmt.Sprintf("the embedded %.100q", name), err))
	}
	w.paragraph(d.text)
}

func readEmbedded(name string, content []byte) (document, error) {
	switch k, _ := kindOf(name, content[:min(len(content), headBytes)]); {
	case k.isNamed(".mht"):
		m, err := parseMessage(content, Options{depth: mostNested})
		return document{text: m.item.Text}, err
	case k.read != nil && !looksLikeZip(content):
		return k.read(content, "")
	}
	return document{}, fault.Failed("was not read", "open the document in Word, and save it again")
}

// A wordText gathers the visible text of a Word document's XML.
type wordText struct {
	prose
	styles    wordStyles
	file      *officeFile
	relations map[string]relation
	open      []wordElement // the elements around the current token
	hasBody   bool
	warnings  []error
}

// A wordElement holds what an element hands down to its children.
type wordElement struct {
	name         string
	removed      bool // deleted, moved away, or a second copy of something
	hidden       bool
	raised       bool
	level, start int // of a heading, and of its text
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
			w.writeIn(string(t), parent)
		}
	case xml.EndElement:
		switch name := t.Name.Local; {
		case parent.removed:
		case name == "p":
			if e := w.open[depth]; e.level > 0 {
				w.markHeading(e.start, e.level)
			}
			w.endParagraph()
		case name == "tc":
			w.closeCell()
		case name == "tr":
			w.closeRow()
		case name == "tbl":
			w.closeTable()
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
	case "altChunk":
		w.embed(xmlAttribute(t, "id"))
	case "tbl":
		w.openTable(false)
	case "tr":
		w.openRow()
	case "tblHeader", "gridBefore":
		if row := w.row(); row != nil && e.name == "tblHeader" {
			row.marked = isOn(t)
		} else if row != nil {
			w.column = xmlCount(t, "val")
		}
	case "tc":
		w.openCell()
	case "gridSpan":
		if w.row() != nil && w.cell != nil {
			w.cell.columns = xmlCount(t, "val")
		}
	case "pStyle", "rStyle":
		owner.hidden = owner.hidden || w.styles.hides(xmlAttribute(t, "val"))
		if level, isHeading := strings.CutPrefix(strings.ToLower(xmlAttribute(t, "val")), "heading"); isHeading || level == "title" {
			owner.level, _ = strconv.Atoi(level) // a title stands above them all
			owner.level, owner.start = owner.level+1, w.out.Len()
		}
	case "vanish":
		owner.hidden = isOn(t)
	case "strike", "dstrike":
		owner.hidden = owner.hidden || isOn(t)
	case "vertAlign":
		owner.raised = xmlAttribute(t, "val") == "superscript"
	case "tab", "ptab":
		if parent.name == "r" {
			w.part(" ")
		}
	case "br", "cr":
		w.part("\n")
	case "noBreakHyphen":
		w.writeIn("-", parent)
	}
}

func (w *wordText) writeIn(words string, in wordElement) {
	if in.removed || in.hidden {
		return
	}
	if last, _ := utf8.DecodeLastRuneInString(w.out.String()); in.raised && w.gap == "" && unicode.IsNumber(last) {
		words = strings.Map(text.Raised, words)
	}
	w.write(words)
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
