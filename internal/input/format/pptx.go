package format

import (
	"cmp"
	"encoding/xml"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// readPPTX reads each slide in the order shown, and then its notes.
func readPPTX(data []byte, _ string) (document, error) {
	f, err := openOffice(data, ".pptx")
	if err != nil {
		return document{}, err
	}
	main := cmp.Or(f.related("", "officeDocument"), "ppt/presentation.xml")
	relations := f.relations(main)
	var slides []string
	found := f.walk(main, func(token xml.Token, _ int) {
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == "sldId" {
			for _, a := range e.Attr {
				if r := relations[a.Value]; a.Name.Space != "" && r.kind == "slide" {
					slides = append(slides, r.target)
				}
			}
		}
	})
	if !found || len(slides) == 0 {
		return document{}, f.lacking("slides")
	}
	var s slideText
	for _, slide := range slides {
		f.walk(slide, s.token)
		for _, kind := range []string{"diagramData", "notesSlide"} {
			f.walk(f.related(slide, kind), s.token)
		}
	}
	return f.described(s.document())
}

// A slideText gathers the text of slides' XML.
type slideText struct {
	prose
	skipBelow      int // the depth of an element whose content is left out, or 0
	inText, struck bool
}

func (s *slideText) token(token xml.Token, depth int) {
	if s.skipBelow > 0 && depth > s.skipBelow {
		return
	}
	s.skipBelow = 0
	switch t := token.(type) {
	case xml.StartElement:
		s.start(t, depth)
	case xml.CharData:
		if s.inText && !s.struck {
			s.write(string(t))
		}
	case xml.EndElement:
		switch s.inText = false; t.Name.Local {
		case "p":
			s.endParagraph()
		case "tc":
			s.closeCell()
		case "tr":
			s.closeRow()
		case "tbl":
			s.closeTable()
		}
	}
}

func (s *slideText) start(e xml.StartElement, depth int) {
	switch s.inText = e.Name.Local == "t"; e.Name.Local {
	case "Fallback", "fld": // a second copy, or a slide's number or date
		s.skipBelow = depth
	case "r":
		s.struck = false
	case "rPr":
		s.struck = text.Among(xmlAttribute(e, "strike"), "sngStrike dblStrike")
	case "br":
		s.part(" ")
	case "tbl":
		s.openTable(false)
	case "tr":
		s.openRow()
	case "tc":
		s.openCell() // one that is merged into another is still written
	}
}
