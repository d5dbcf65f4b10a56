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
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// How a zip and a compound file start. Office files are the first, or if old or encrypted the second.
const (
	zipMagic      = "PK\x03\x04"
	compoundMagic = "\xd0\xcf\x11\xe0"
)

var errUnpacked = fault.TooLarge("unpacks to more than the limit of 64 MiB", "split it into smaller files")

// An officeFile is a zip of XML parts, which it reads until the first error.
type officeFile struct {
	extension string
	parts     map[string]*zip.File // by their names in lower case
	room      uint64               // bytes that may still be unpacked
	err       error
}

func openOffice(data []byte, extension string) (*officeFile, error) {
	if bytes.HasPrefix(data, []byte(compoundMagic)) {
		return nil, fault.Failed("is encrypted, or in Office's old format", "save a copy as "+extension+" without a password")
	}
	f := &officeFile{extension: extension, parts: map[string]*zip.File{}, room: maxBytes}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, f.damaged(err)
	}
	for _, part := range files.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		f.parts[name] = cmp.Or(f.parts[name], part)
	}
	return f, nil
}

func (f *officeFile) damaged(err error) error {
	return fault.Failed(fmt.Sprintf("is damaged, or not a %s file (%.120s)", f.extension, oneLine(err.Error())), "copy or export it again")
}

// lacking returns the first error or, if there was none, says that the file is of another kind.
func (f *officeFile) lacking(what string) error {
	return cmp.Or(f.err, fault.Failed("is an archive with no "+what+" in it", "save it as "+f.extension))
}

// unpack returns nil for a part that is not there.
func (f *officeFile) unpack(name string) (data []byte) {
	part := f.parts[strings.ToLower(name)]
	switch {
	case part == nil || f.err != nil:
		return nil
	case part.UncompressedSize64 > f.room: // archive/zip holds a file to its stated size
		f.err = errUnpacked
		return nil
	}
	f.room -= part.UncompressedSize64
	r, err := part.Open()
	if err == nil {
		data, err = io.ReadAll(r)
		err = errors.Join(err, r.Close())
	}
	if err != nil {
		f.err = f.damaged(err)
		return nil
	}
	return data
}

// walk reports whether the part is there.
func (f *officeFile) walk(name string, visit func(xml.Token, int)) bool {
	data := f.unpack(name)
	if data != nil {
		f.err = cmp.Or(walkXML(data, visit), f.err)
	}
	return data != nil
}

// A relation is one part's link to another.
type relation struct{ kind, target string }

// relations returns a part's links by their ids, or with no name those of the file itself.
func (f *officeFile) relations(name string) map[string]relation {
	folder, file := path.Split(name)
	all := map[string]relation{}
	f.walk(folder+"_rels/"+file+".rels", func(token xml.Token, _ int) {
		if e, ok := token.(xml.StartElement); ok && xmlAttribute(e, "Target") != "" {
			target, absolute := strings.CutPrefix(xmlAttribute(e, "Target"), "/")
			if !absolute {
				target = path.Join(folder, target)
			}
			all[xmlAttribute(e, "Id")] = relation{path.Base(xmlAttribute(e, "Type")), target}
		}
	})
	return all
}

// related returns the part that another links to in some way, or "".
func (f *officeFile) related(name, kind string) (target string) {
	for _, r := range f.relations(name) {
		if r.kind == kind {
			target = max(target, r.target) // so that the map's order does not matter
		}
	}
	return target
}

// described adds what the file's properties say of it to its text.
func (f *officeFile) described(d document, err error) (document, error) {
	properties, name := map[string]string{}, ""
	read := func(token xml.Token, _ int) {
		switch t := token.(type) {
		case xml.StartElement:
			name = t.Name.Local
		case xml.CharData:
			properties[name] += string(t)
		case xml.EndElement:
			name = ""
		}
	}
	if !f.walk("docProps/core.xml", read) {
		f.walk("meta.xml", read)
	}
	d.title, d.author = properties["title"], cmp.Or(properties["creator"], properties["initial-creator"])
	d.date = oneLine(cmp.Or(properties["modified"], properties["created"], properties["date"], properties["creation-date"]))
	return d, cmp.Or(f.err, err)
}

// xmlCount reads an attribute that counts columns or rows, and is 1 if absent.
func xmlCount(e xml.StartElement, name string) int { return count(xmlAttribute(e, name)) }

func count(written string) int {
	const most = 1 << 20
	n, _ := strconv.Atoi(strings.TrimSpace(written))
	return min(max(n, 1), most)
}
