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

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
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
