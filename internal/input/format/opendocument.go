package format

import (
	"encoding/xml"
	"strings"
)

// readOpenDocument reads LibreOffice's text, sheets and slides, whose XML is the same.
func readOpenDocument(data []byte, _ string) (document, error) {
	f, err := openOffice(data, ".odt")
	if err != nil {
		return document{}, err
	}
	if strings.Contains(string(f.unpack("META-INF/manifest.xml")), "encryption-data") {
		return document{}, errLocked
	}
	o := openText{hiddenStyles: map[string]bool{}}
	f.walk("styles.xml", o.token)
	if !f.walk("content.xml", o.token) {
		return document{}, f.lacking("OpenDocument text")
	}
	if o.rows > mostRows {
		return document{}, errManyRows
	}
	for _, note := range o.notes {
		o.paragraph(note)
	}
	return f.described(o.document())
}

// An openText gathers the visible text of an OpenDocument's XML.
type openText struct {
	prose
	hiddenStyles map[string]bool
	style        string // that is being defined
	inBody       bool
	inSheet      bool
	skipBelow    int // the depth of an element whose content is left out, or 0
	paragraphs   int // that are open
	inHeadings   bool
	repeats      int // of the open cell
	rows         int
	notes        []string
	inNote       bool
}

func (o *openText) token(token xml.Token, depth int) {
	if o.skipBelow > 0 && depth >= o.skipBelow {
		if _, ends := token.(xml.EndElement); ends && depth == o.skipBelow {
			o.skipBelow = 0
		}
		return
	}
	switch t := token.(type) {
	case xml.StartElement:
		if o.inBody {
			o.start(t, depth)
		} else {
			o.define(t)
		}
	case xml.CharData:
		if o.paragraphs > 0 {
			o.add(strings.ReplaceAll(string(t), "\n", " "))
		}
	case xml.EndElement:
		if o.inBody {
			o.end(t.Name.Local)
		}
	}
}

func (o *openText) add(words string) {
	if o.inNote {
		o.notes[len(o.notes)-1] += words
	} else {
		o.write(words)
	}
}

func (o *openText) define(e xml.StartElement) {
	switch e.Name.Local {
	case "body":
		o.inBody = true
	case "style":
		o.style = xmlAttribute(e, "name")
		o.hiddenStyles[o.style] = o.hiddenStyles[xmlAttribute(e, "parent-style-name")]
	case "text-properties":
		struck := xmlAttribute(e, "text-line-through-style")
		if o.style != "" && (xmlAttribute(e, "display") == "none" || struck != "" && struck != "none") {
			o.hiddenStyles[o.style] = true
		}
	}
}

func (o *openText) start(e xml.StartElement, depth int) {
	switch name := e.Name.Local; {
	case name == "annotation", name == "tracked-changes", name == "note-citation", name == "binary-data", xmlAttribute(e, "display") == "none",
		(name == "p" || name == "h" || name == "span") && o.hiddenStyles[xmlAttribute(e, "style-name")]:
		o.skipBelow = depth
	case name == "p", name == "h":
		o.paragraphs++
	case name == "note-body":
		o.notes, o.inNote = append(o.notes, ""), true
	case name == "s", name == "tab", name == "line-break" && (o.inNote || o.cell != nil):
		o.add(" ")
	case o.inNote:
	case name == "line-break":
		o.part("\n")
	case name == "spreadsheet":
		o.inSheet = true
	case name == "table":
		o.openTable(o.inSheet)
	case name == "table-header-rows":
		o.inHeadings = true
	case name == "table-row":
		o.openRow()
	case name == "table-cell", name == "covered-table-cell":
		o.repeats = xmlCount(e, "number-columns-repeated")
		o.openCell()
	}
}

func (o *openText) end(name string) {
	switch {
	case name == "p", name == "h":
		if o.paragraphs--; o.inNote {
			o.add(" ")
		} else {
			o.endParagraph()
		}
	case name == "note-body":
		o.inNote = false
	case o.inNote:
	case name == "table":
		o.closeTable()
	case name == "table-header-rows":
		o.inHeadings = false
	case name == "table-row":
		if row := o.row(); row != nil && len(row.cells) > 0 {
			row.marked = o.inHeadings
			o.rows++
		}
		o.closeRow()
	case name == "table-cell", name == "covered-table-cell":
		o.closeRepeated()
	}
}

// closeRepeated ends a cell that stands for several alike.
func (o *openText) closeRepeated() {
	const mostRepeats = 100
	words := ""
	if o.cell != nil && o.nesting == 1 {
		words = strings.TrimSpace(o.out.String()[o.cell.start:])
	}
	o.closeCell()
	if next := o.column + o.repeats - 1; o.nesting == 1 {
		for ; words != "" && o.column < next && o.repeats <= mostRepeats && o.out.Len() < maxBytes; o.closeCell() {
			o.openCell()
			o.write(words)
		}
		o.column = next
	}
}
