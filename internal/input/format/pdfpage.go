package format

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
	"golang.org/x/text/unicode/norm"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
)

// pdfPages reads the pages of one open PDF.
type pdfPages struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	form     references.FPDF_FORMHANDLE // once a field has needed it
	scanned  []int                      // the numbers of the pages that are only a picture
}

func (p *pdfPages) read(index int) (string, error) {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: p.document, Index: index}}
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	chars, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	var text string
	if chars.Count > 0 {
		got, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: chars.Count})
		if err != nil {
			return "", err
		}
		text = typeset(got.Text)
	}
	const stamp = 60 // bytes of text that a scanner or a signing service may add to a picture
	if len(text) < stamp && p.isPicture(page) {
		p.scanned = append(p.scanned, index+1)
	}
	filled, err := p.filledIn(page, loaded.TextPage)
	if err != nil {
		return "", err
	}
	_, err = p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return strings.TrimSpace(strings.Join(append([]string{text}, filled...), "\n\n")), err
}

// isPicture reports whether a page has an image, or something drawn that may hold one, of more than a logo's size.
func (p *pdfPages) isPicture(page requests.Page) bool {
	const mostLookedAt, logo = 50, 200 * 200 // square points
	objects, err := p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	for i := 0; err == nil && i < min(objects.Count, mostLookedAt); i++ {
		object, err := p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			continue
		}
		kind, err := p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE && kind.Type != enums.FPDF_PAGEOBJ_FORM {
			continue
		}
		if b, err := p.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil && (b.Right-b.Left)*(b.Top-b.Bottom) > logo {
			return true
		}
	}
	return false
}

// filledIn returns what was typed into a page's fields or over it, each after its label.
func (p *pdfPages) filledIn(page requests.Page, text references.FPDF_TEXTPAGE) (filled []string, err error) {
	annotations, err := p.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return nil, err
	}
	for i := range annotations.Count {
		opened, err := p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // the list has something that is no annotation
		}
		name, value, err := p.field(opened.Annotation)
		if err != nil {
			return nil, err
		}
		if value = oneLine(value); value != "" {
			filled = append(filled, strings.TrimPrefix(cmp.Or(p.label(opened.Annotation, text), oneLine(name))+": ", ": ")+value)
		}
		if _, err := p.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: opened.Annotation}); err != nil {
			return nil, err
		}
	}
	return filled, nil
}

func (p *pdfPages) field(annotation references.FPDF_ANNOTATION) (name, value string, err error) {
	kind, err := p.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})
	if err != nil || kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_FREETEXT && kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_WIDGET {
		return "", "", err
	}
	if flags, err := p.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: annotation}); err != nil || flags.Flags&enums.FPDF_ANNOT_FLAG_HIDDEN != 0 {
		return "", "", err
	}
	if kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_FREETEXT {
		if typed, err := p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: "Contents"}); err == nil {
			value = typed.Value
		}
		return "", value, nil
	}
	if err := p.openForm(); err != nil {
		return "", "", err
	}
	// The library gives an error for a field that lacks either.
	if got, err := p.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: p.form, Annotation: annotation}); err == nil {
		value = got.FormFieldValue
	}
	if got, err := p.FPDFAnnot_GetFormFieldName(&requests.FPDFAnnot_GetFormFieldName{FormHandle: p.form, Annotation: annotation}); err == nil {
		name = got.FormFieldName
	}
	// A box that is not ticked says Off, though its group may have a value.
	if state, err := p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: "AS"}); value == "Off" || err == nil && state.Value == "Off" {
		value = ""
	}
	return name, value, nil
}

// openForm gives PDFium the callbacks of a viewer, none of which has anything to do.
func (p *pdfPages) openForm() error {
	if p.form != "" {
		return nil
	}
	opened, err := p.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{Document: p.document, FormFillInfo: structs.FPDF_FORMFILLINFO{
		FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
		FFI_SetCursor:          func(enums.FXCT) {},
		FFI_SetTimer:           func(int, func(int)) int { return 0 },
		FFI_KillTimer:          func(int) {},
		FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
		FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
		FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return 0 },
		FFI_ExecuteNamedAction: func(string) {},
	}})
	if err == nil {
		p.form = opened.FormHandle
	}
	return err
}

// label returns the page's words to the left of a field, or else those just above it.
func (p *pdfPages) label(annotation references.FPDF_ANNOTATION, text references.FPDF_TEXTPAGE) string {
	const reach, lineHeight = 300, 14 // points
	got, err := p.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: annotation})
	if err != nil {
		return ""
	}
	left, right := float64(min(got.Rect.Left, got.Rect.Right)), float64(max(got.Rect.Left, got.Rect.Right))
	bottom, top := float64(min(got.Rect.Bottom, got.Rect.Top)), float64(max(got.Rect.Bottom, got.Rect.Top))
	for _, area := range []requests.FPDFText_GetBoundedText{
		{TextPage: text, Left: left - reach, Right: left, Bottom: bottom + 1, Top: top - 1}, {TextPage: text, Left: left, Right: right, Bottom: top, Top: top + lineHeight},
	} {
		if found, err := p.FPDFText_GetBoundedText(&area); err == nil {
			words := strings.TrimRight(oneLine(typeset(found.Text)), " :_.")
			if words = strings.TrimSpace(words[strings.LastIndexAny(words, ":_")+1:]); words != "" { // past the label of a field before it
				return strings.ReplaceAll(words, lineEndHyphen, "")
			}
		}
	}
	return ""
}

// lineEndHyphen stands where PDFium has joined two lines at a hyphen.
const lineEndHyphen = "\ufffe"

// typeset undoes ligatures, and drops what is not text.
func typeset(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(unixLines(text), " \n", "\n") {
		switch {
		case r >= '\ufb00' && r <= '\ufb06':
			out.WriteString(norm.NFKC.String(string(r)))
		case r == '\x02':
			out.WriteString(lineEndHyphen)
		case r == '\u00ad' || unicode.IsControl(r) && !unicode.IsSpace(r):
		default:
			out.WriteRune(r)
		}
	}
	return strings.TrimSpace(out.String())
}

// mendHyphens keeps a hyphen at a line's end if it belongs to the word, as in "third-party", and drops one that
// only broke it. The document's own spelling elsewhere decides, and otherwise the look of the two halves.
func mendHyphens(text string) string {
	pieces := strings.Split(text, lineEndHyphen)
	if len(pieces) == 1 {
		return text
	}
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' }
	written := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return apart(r) && r != '\ufffe' }) {
		written[word] = true
	}
	var out strings.Builder
	for i, piece := range pieces[:len(pieces)-1] {
		next := pieces[i+1]
		head := piece[len(strings.TrimRightFunc(piece, func(r rune) bool { return !apart(r) })):]
		tail := next[:len(next)-len(strings.TrimLeftFunc(next, func(r rune) bool { return !apart(r) }))]
		out.WriteString(piece)
		if !written[strings.ToLower(head+tail)] && (written[strings.ToLower(head+"-"+tail)] || english.IsCompound(head, tail)) {
			out.WriteByte('-')
		}
	}
	return out.String() + pieces[len(pieces)-1]
}

func scannedPages(numbers []int) string {
	const named = 10
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers[:min(len(numbers), named)]), "[]"), " ", ", ")
	if len(numbers) > named {
		list += fmt.Sprintf(" and %d more", len(numbers)-named)
	}
	return list
}
