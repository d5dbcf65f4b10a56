package format

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

var (
	errLockedDOCX = fault.Failed("is encrypted, or in Word's old .doc format", "save a copy as .docx without a password")
	errNotDOCX    = fault.Failed("is an archive with no Word document in it", "save it as .docx")
	errUnpacked   = fault.TooLarge("unpacks to more than the limit of 64 MiB", "split it into smaller files")
)

func looksLikeDOCX(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) && bytes.Contains(head, []byte("word/_rels/document"))
}

func readDOCX(data []byte, _ string) (d document, err error) {
	if bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return d, errLockedDOCX
	}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return d, damagedDOCX(err)
	}
	a := archive{files: files, room: maxBytes}
	main := "word/document.xml"
	a.walk("_rels/.rels", func(token xml.Token, _ int) {
		if e, ok := token.(xml.StartElement); ok && strings.HasSuffix(xmlAttribute(e, "Type"), "/officeDocument") {
			main = strings.TrimPrefix(xmlAttribute(e, "Target"), "/")
		}
	})
	w := wordText{styles: wordStyles{}}
	beside := func(name string) string { return path.Join(path.Dir(main), name) }
	a.walk(beside("styles.xml"), w.styles.reader())
	found := a.walk(main, w.token)
	a.walk(beside("footnotes.xml"), w.token)
	a.walk(beside("endnotes.xml"), w.token)
	properties, name := map[string]string{}, ""
	a.walk("docProps/core.xml", func(token xml.Token, depth int) {
		switch t := token.(type) {
		case xml.StartElement:
			name = t.Name.Local
		case xml.CharData:
			if depth == 2 {
				properties[name] = string(t)
			}
		}
	})
	if a.err == nil && (!found || !w.hasBody) {
		return d, errNotDOCX
	}
	d = withRowsApart(w.out.String(), w.rowBreaks)
	d.title, d.author, d.date = properties["title"], properties["creator"], oneLine(cmp.Or(properties["modified"], properties["created"]))
	return d, a.err
}

func damagedDOCX(err error) error {
	return fault.Failed(fmt.Sprintf("is damaged, or not a DOCX file (%.120s)", oneLine(err.Error())), "copy or export it again")
}

// An archive reads XML parts until the first error.
type archive struct {
	files *zip.Reader
	room  uint64 // bytes that may still be unpacked
	err   error
}

// walk reports whether the part is there.
func (a *archive) walk(name string, visit func(xml.Token, int)) bool {
	for _, f := range a.files.File {
		if a.err == nil && strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) {
			var data []byte
			if data, a.err = a.unpack(f); a.err == nil {
				a.err = walkXML(data, visit)
			}
			return true
		}
	}
	return false
}

func (a *archive) unpack(f *zip.File) ([]byte, error) {
	if f.UncompressedSize64 > a.room { // archive/zip holds a file to its stated size
		return nil, errUnpacked
	}
	a.room -= f.UncompressedSize64
	r, err := f.Open()
	if err != nil {
		return nil, damagedDOCX(err)
	}
	data, err := io.ReadAll(r)
	if err = errors.Join(err, r.Close()); err != nil {
		return nil, damagedDOCX(err)
	}
	return data, nil
}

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
