package format

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

var (
	errLockedPDF  = fault.Failed("is an encrypted PDF", "save a copy without its password")
	errScannedPDF = fault.Failed("is a PDF with no text, as a scanned one is", "run it through OCR, for example with ocrmypdf")
	errDamagedPDF = fault.Failed("is damaged, or not a PDF", "copy or export it again")
	errHeavyPDF   = fault.TooLarge("is a PDF that is damaged or needs more than the limit of 256 MiB of memory", "export it again, or split it")
)

func looksLikePDF(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("%PDF-")) }

func readPDF(data []byte, _ string) (d document, err error) {
	if !bytes.Contains(data[:min(len(data), headBytes)], []byte("%PDF-")) {
		return d, errDamagedPDF
	}
	err = pdfEngine.run(func(p pdfium.Pdfium, nextPage func()) (err error) {
		d, err = pdfDocument(p, data, nextPage)
		return err
	})
	if _, ours := errors.AsType[*fault.Error](err); ours {
		return d, err
	}
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return d, errLockedPDF
	case err != nil && strings.Contains(err.Error(), "wasm error"): // PDFium aborts when memory runs out
		return d, errHeavyPDF
	case err != nil:
		return d, errDamagedPDF
	case d.text == "":
		return d, errScannedPDF
	}
	return d, nil
}

func pdfDocument(p pdfium.Pdfium, data []byte, nextPage func()) (document, error) {
	opened, err := p.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return document{}, err
	}
	count, err := p.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return document{}, err
	}
	var text strings.Builder
	for i := range count.PageCount {
		nextPage()
		page, err := pdfPage(p, opened.Document, i)
		if err != nil {
			return document{}, err
		}
		if page != "" {
			text.WriteString(page + "\n\n")
		}
		if text.Len() > maxBytes {
			return document{}, errUnpacked
		}
	}
	property := func(tag string) string {
		value, err := p.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: tag})
		if err != nil {
			return ""
		}
		return value.Value
	}
	return document{
		title: property("Title"), author: property("Author"), text: strings.TrimSpace(text.String()),
		date: cmp.Or(pdfDate(property("ModDate")), pdfDate(property("CreationDate"))),
	}, nil
}

func pdfPage(p pdfium.Pdfium, doc references.FPDF_DOCUMENT, index int) (string, error) {
	page, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: doc, Index: index}}})
	if err != nil {
		return "", err
	}
	chars, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: page.TextPage})
	if err != nil {
		return "", err
	}
	var text string
	if chars.Count > 0 {
		got, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: page.TextPage, Count: chars.Count})
		if err != nil {
			return "", err
		}
		text = got.Text
	}
	_, err = p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: page.TextPage})
	return typeset(text), err
}

// typeset undoes typesetting: ligatures, and the hyphens that break words at a line's end.
func typeset(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(unixLines(text), " \n", "\n") {
		switch {
		case r >= '\ufb00' && r <= '\ufb06':
			out.WriteString(norm.NFKC.String(string(r)))
		case r == '\ufffe' || r == '\u00ad' || unicode.IsControl(r) && !unicode.IsSpace(r):
		default:
			out.WriteRune(r)
		}
	}
	return strings.TrimSpace(out.String())
}

// pdfDate respells a date such as D:20240201093000+01'00', or gives "".
func pdfDate(s string) string {
	s = strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(s), "D:"), "'", "")
	if utc := strings.IndexByte(s, 'Z'); utc >= 0 {
		s = s[:utc+1]
	}
	for _, layout := range [...]struct{ from, to string }{
		{"20060102150405Z0700", time.RFC3339}, {"20060102150405Z07", time.RFC3339},
		{"20060102150405", time.DateTime}, {"200601021504", time.DateTime}, {"20060102", time.DateOnly},
	} {
		if t, err := time.Parse(layout.from, s); err == nil && storable(t) {
			return t.Format(layout.to)
		}
	}
	return ""
}
