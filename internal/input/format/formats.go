package format

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A kind is one file format.
type kind struct {
	extensions []string
	recognise  func(head []byte) bool
	// cut gives the parts of the input to emit until that returns false.
	cut func(in *input, emit func(Part) bool)
}

// The names of the kinds that are also read as attachments.
var (
	calendarExtensions = []string{".ics", ".ical", ".ifb"}
	pdfExtensions      = []string{".pdf"}
	docxExtensions     = []string{".docx"}
	pageExtensions     = []string{".html", ".htm", ".xhtml"}
	markdownExtensions = []string{".md", ".markdown"}
	textExtensions     = []string{".txt", ".text"}
)

// kinds lists every format, the most easily recognised first.
var kinds = []kind{
	{[]string{".mbox", ".mbx"}, looksLikeMbox, cutMbox},
	{[]string{".eml"}, looksLikeMessage, cutMessage},
	{calendarExtensions, looksLikeCalendar, cutCalendar},
	{pdfExtensions, looksLikePDF, cutDocument(readPDF)},
	{docxExtensions, looksLikeDOCX, cutDocument(readDOCX)},
	{[]string{".rss", ".atom"}, looksLikeFeed, cutWhole(parseFeed)},
	{[]string{".opml"}, looksLikeOPML, cutWhole(parseOPML)},
	{[]string{".jsonl", ".ndjson"}, looksLikeJSONLines, cutJSONLines},
	{pageExtensions, looksLikePage, cutDocument(readPage)},
	{markdownExtensions, onlyByName, cutDocument(readMarkdown)},
	{textExtensions, onlyByName, cutDocument(readText)},
}

func onlyByName([]byte) bool { return false }

func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

const kindNames = "mbox, Maildir, .eml, RSS, Atom, JSON Feed, iCalendar, .md, .txt, HTML, PDF, DOCX and JSON Lines, also gzipped"

var (
	errUnknownKind = fault.Failed("not a kind of file that can be read", "the formats are "+kindNames)
	errBinary      = fault.Failed("holds binary data, not text", "check that it is the right file")
)

// kindOf goes by the name, unless the content is plainly of another kind.
func kindOf(path string, head []byte) (kind, bool) {
	ext := extension(path)
	byName := slices.IndexFunc(kinds, func(k kind) bool { return slices.Contains(k.extensions, ext) })
	if byName >= 0 && kinds[byName].recognise(head) {
		return kinds[byName], true
	}
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.recognise(head) }); i >= 0 {
		return kinds[i], true
	}
	if byName >= 0 {
		return kinds[byName], true
	}
	return kind{}, false
}

// isBinary reports whether over a twentieth of the start is control bytes that
// text does not use. A stray one or two do not count.
func isBinary(data []byte) bool {
	data = data[:min(len(data), headBytes)]
	n := 0
	for _, c := range data {
		if c < '\t' || c > '\r' && c < ' ' && c != 0x1b {
			n++
		}
	}
	return n > 2 && n*20 > len(data)
}
