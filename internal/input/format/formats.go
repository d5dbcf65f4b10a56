package format

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A kind is one file format. It has either read, for one document a file, or cut.
type kind struct {
	extensions string
	mediaType  string                 // by which an attachment with no telling name is known
	recognise  func(head []byte) bool // nil if it is known only by its name
	read       documentReader
	// cut gives the parts of the input to emit until that returns false.
	cut func(in *input, emit func(Part) bool)
}

var calendarExtensions = []string{".ics", ".ical", ".ifb"}

// kinds lists every format, the most easily recognised first. It is a function, since attachments and zips lead back to it.
func kinds() []kind {
	const office = "application/vnd.openxmlformats-officedocument."
	return []kind{
		{extensions: ".mbox .mbx", recognise: looksLikeMbox, cut: cutMbox},
		{extensions: ".eml .mht .mhtml", recognise: looksLikeMessage, cut: cutMessage},
		{extensions: ".emlx", recognise: looksLikeEMLX, cut: cutWhole(parseEMLX)},
		{extensions: ".msg", mediaType: "application/vnd.ms-outlook", cut: cutOutlook(openMSG)},
		{extensions: ".tnef", recognise: looksLikeTNEF, cut: cutOutlook(openTNEF)},
		{extensions: strings.Join(calendarExtensions, " "), mediaType: "text/calendar", recognise: looksLikeCalendar, cut: cutCalendar},
		{extensions: ".pdf", mediaType: "application/pdf", recognise: looksLikePDF, read: readPDF},
		{extensions: ".docx .docm", mediaType: office + "wordprocessingml.document", recognise: zipWith("word/_rels/document", "word/document"), read: readDOCX},
		{extensions: ".xlsx .xlsm", mediaType: office + "spreadsheetml.sheet", recognise: zipWith("xl/_rels/workbook", "xl/workbook"), read: readXLSX},
		{extensions: ".pptx .ppsx", mediaType: office + "presentationml.presentation", recognise: zipWith("ppt/_rels/presentation", "ppt/slides/"), read: readPPTX},
		{extensions: ".odt .ods .odp", mediaType: "application/vnd.oasis.opendocument.text", recognise: zipWith("mimetypeapplication/vnd.oasis"), read: readOpenDocument},
		{extensions: ".zip", mediaType: "application/zip", cut: cutZip},
		{extensions: ".rtf", mediaType: "application/rtf", recognise: looksLikeRTF, read: readRTF},
		{extensions: ".rss .atom", recognise: looksLikeFeed, cut: cutWhole(parseFeed)},
		{extensions: ".opml", recognise: looksLikeOPML, cut: cutWhole(parseOPML)},
		{extensions: ".jsonl .ndjson", recognise: looksLikeJSONLines, cut: cutJSONLines},
		{recognise: looksLikeSlackDay, cut: cutSlackDay},
		{recognise: looksLikeWhatsApp, cut: cutWhatsApp},
		{extensions: ".vtt .srt", mediaType: "text/vtt", recognise: looksLikeVTT, read: readTranscript},
		{extensions: ".html .htm .xhtml", mediaType: "text/html", recognise: looksLikePage, read: readPage},
		{extensions: ".csv .tsv .tab", mediaType: "text/csv", read: readCSV},
		{extensions: ".md .markdown", mediaType: "text/markdown", read: readMarkdown},
		{extensions: ".rst .org .adoc .asciidoc .textile", read: readMarkup},
		{extensions: ".tex", read: readTeX},
		{extensions: ".txt .text", mediaType: "text/plain", read: readText},
		{extensions: ".pst .ost", recognise: startsWith("!BDN"), cut: refuse("is an Outlook data file",
			"convert it with `readpst -r -o FOLDER FILE.pst` (from libpst), and read that folder")},
		{extensions: ".doc .xls .ppt", cut: refuse("is in Office's old format", "save it as .docx, .xlsx or .pptx")},
		{extensions: ".pages .numbers .keynote", cut: refuse("is in Apple's own format", "export it as .docx, .xlsx or .pptx")},
	}
}

const kindNames = "mail, feeds, calendars, documents, sheets, slides, chats, transcripts and zips of them, as `ingest --help` lists"

var (
	errUnknownKind = fault.Failed("not a kind of file that can be read", "the formats are "+kindNames)
	errBinary      = fault.Failed("holds binary data, not text", "check that it is the right file")
)

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// zipWith recognises an office file by the names of its first parts.
func zipWith(names ...string) func([]byte) bool {
	return func(head []byte) bool {
		return looksLikeZip(head) && slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(head, []byte(name)) })
	}
}

func refuse(cause, remedy string) func(*input, func(Part) bool) {
	return func(in *input, emit func(Part) bool) { emit(failed(in.name, fault.Failed(cause, remedy))) }
}

func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

func (k kind) isNamed(extension string) bool {
	return extension != "" && strings.Contains(k.extensions+" ", extension+" ")
}

func (k kind) recognises(head []byte) bool { return k.recognise != nil && k.recognise(head) }

// kindOf goes by the name, unless the content is plainly of another kind. A zip is what
// its name says, since the first names in it may be those of an office file that it holds.
func kindOf(path string, head []byte) (kind, bool) {
	all, ext := kinds(), extension(path)
	byName := slices.IndexFunc(all, func(k kind) bool { return k.isNamed(ext) })
	if byName >= 0 && (all[byName].recognises(head) || ext == ".zip" && looksLikeZip(head)) {
		return all[byName], true
	}
	if i := slices.IndexFunc(all, func(k kind) bool { return k.recognises(head) }); i >= 0 {
		return all[i], true
	}
	if byName >= 0 {
		return all[byName], true
	}
	return kind{}, false
}

// attachmentKind goes by the name first, as mail programs often give a vague type.
func attachmentKind(name, mediaType string) (kind, bool) {
	all := kinds()
	i := slices.IndexFunc(all, func(k kind) bool { return k.isNamed(extension(name)) })
	if i < 0 {
		i = slices.IndexFunc(all, func(k kind) bool { return k.mediaType == mediaType })
	}
	if i < 0 {
		return kind{}, false
	}
	return all[i], true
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
