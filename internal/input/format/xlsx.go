package format

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// The limits of one file's sheets.
const (
	mostRows  = 50_000
	mostCells = 1_000_000
)

var errManyRows = fault.TooLarge("has more than the limit of 50,000 rows or 1,000,000 cells", "filter it, or split it into smaller files")

// readXLSX reads each cell as Excel shows it.
func readXLSX(data []byte, _ string) (document, error) {
	f, err := openOffice(data, ".xlsx")
	if err != nil {
		return document{}, err
	}
	uncalculated, err := checkSheets(f)
	if err != nil {
		return document{}, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: maxBytes, // the same, so that nothing goes to a temporary file
		ShortDatePattern: "yyyy-mm-dd", // which Excel shows in its reader's own way
	})
	if err != nil {
		return document{}, f.damaged(err)
	}
	defer book.Close()
	var s sheetText
	var hidden []string
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			hidden = append(hidden, name)
		} else if err := s.read(book, name); fault.CodeOf(err) == fault.CodeTooLarge {
			return document{}, err
		} else if err != nil {
			return document{}, f.damaged(err)
		}
	}
	d, err := f.described(s.document())
	d.isSheet = true
	if uncalculated > 0 {
		d.warn(fault.Failed("has "+display.Count(uncalculated, "formula")+" saved without a result", "open it in a spreadsheet program, and save it again"))
	}
	if hidden != nil {
		d.warn(fault.Failed(fmt.Sprintf("has hidden sheets, which were not read: %.200s", oneLine(strings.Join(hidden, ", "))), "unhide any that matter"))
	}
	return d, err
}

// checkSheets looks before the library does, which passes over broken XML without a word.
func checkSheets(f *officeFile) (uncalculated int, err error) {
	var size uint64
	for _, part := range f.parts {
		if size += min(part.UncompressedSize64, maxBytes+1); size > maxBytes {
			return 0, fault.TooLarge("unpacks to more than the limit of 64 MiB", "filter it, or split it into smaller files")
		}
	}
	var sheets [][]byte
	values := 0
	for _, r := range f.relations(cmp.Or(f.related("", "officeDocument"), "xl/workbook.xml")) {
		if r.kind == "worksheet" {
			sheets = append(sheets, f.unpack(r.target))
			values += bytes.Count(sheets[len(sheets)-1], []byte("v>"))/2 + bytes.Count(sheets[len(sheets)-1], []byte("is>"))/2
		}
	}
	switch {
	case f.err != nil || sheets == nil:
		return 0, f.lacking("sheets")
	case values >= mostCells:
		return 0, errManyRows
	}
	for _, sheet := range sheets {
		err = cmp.Or(err, walkXML(sheet, countUncalculated(&uncalculated)))
	}
	return uncalculated, err
}

// countUncalculated counts the formulas that a program wrote and nothing has worked out.
func countUncalculated(n *int) func(xml.Token, int) {
	var open string
	var formula, result bool
	return func(token xml.Token, _ int) {
		switch t := token.(type) {
		case xml.StartElement:
			if open = t.Name.Local; open == "c" {
				formula, result = false, xmlAttribute(t, "t") == "str" // whose result may be empty
			}
			formula = formula || open == "f"
		case xml.CharData:
			result = result || open == "v"
		case xml.EndElement:
			if t.Name.Local == "c" && formula && !result {
				*n++
			}
		}
	}
}

// A sheetText gathers rows, up to the limits.
type sheetText struct {
	prose
	rows, cells int
}

func (s *sheetText) add(cells []string) error {
	if s.cells += len(cells); slices.ContainsFunc(cells, func(c string) bool { return strings.TrimSpace(c) != "" }) {
		s.rows++
	}
	if s.rows > mostRows || s.cells > mostCells {
		return errManyRows
	}
	if s.writeRow(cells); s.out.Len() > maxBytes {
		return errUnpacked
	}
	return nil
}

func (s *sheetText) read(book *excelize.File, name string) error {
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer rows.Close()
	if book.SheetCount > 1 {
		s.paragraph(name)
	}
	s.openTable(true)
	defer s.closeTable()
	for rows.Next() {
		cells, err := rows.Columns()
		if err = cmp.Or(err, s.add(cells)); err != nil {
			return err
		}
	}
	return rows.Error()
}
