package format

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

var (
	errNotRTF  = fault.Failed("is not an RTF file", "check that it is the right file")
	errCutRTF  = fault.Failed("is truncated: the RTF ends in the middle", "copy or export it again")
	errDeepRTF = fault.TooLarge("its RTF nesting is deeper than the limit of 1,000", "check that it is the right file")
)

func looksLikeRTF(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte(`{\rt`)) }

// An rtfGroup is what a pair of braces hands down to those inside it.
type rtfGroup struct {
	into                    string // the destination of its text: the body if empty
	hidden, struck, deleted bool
	font, fallbacks         int // the second is how many characters follow a Unicode one, for old readers
}

// rtfAsides are the destinations that hold no visible text, besides those that a star marks.
const rtfAsides = "fonttbl colortbl stylesheet info pict objdata header headerl headerr headerf footer footerl footerr footerf " +
	"fldinst xe tc listtext pntext nonshppict shprslt nonesttables"

type rtfReader struct {
	prose
	rtfGroup
	outer    []rtfGroup
	rest     []byte
	pending  []byte // text that is not yet decoded, since a character may take two bytes
	units    []uint16
	skip     int
	starred  bool
	codePage int
	fonts    map[int]int                 // their code pages
	asides   map[string]*strings.Builder // the title, the author and the footnotes
	heading  bool                        // the row is marked as one
	inTable  bool                        // the paragraph is
}

func readRTF(data []byte, _ string) (document, error) {
	if !looksLikeRTF(data) {
		return document{}, errNotRTF
	}
	r := rtfReader{
		rest: bytes.TrimSpace(data), rtfGroup: rtfGroup{fallbacks: 1}, codePage: 1252, fonts: map[int]int{},
		asides: map[string]*strings.Builder{"title": {}, "author": {}, "footnote": {}},
	}
	for r.step(); len(r.outer) > 0; r.step() {
		if len(r.rest) == 0 {
			return document{}, errCutRTF
		} else if len(r.outer) > maxXMLNesting {
			return document{}, errDeepRTF
		}
	}
	r.closeTable()
	r.paragraph(r.asides["footnote"].String())
	d, err := r.document()
	d.title, d.author = r.asides["title"].String(), r.asides["author"].String()
	return d, err
}

func (r *rtfReader) take(n int) []byte {
	taken := r.rest[:min(max(n, 0), len(r.rest))]
	r.rest = r.rest[len(taken):]
	return taken
}

func (r *rtfReader) step() {
	switch c := r.take(1)[0]; c {
	case '{':
		r.flush()
		r.outer, r.skip = append(r.outer, r.rtfGroup), 0
	case '}':
		r.flush()
		r.rtfGroup, r.outer, r.skip = r.outer[len(r.outer)-1], r.outer[:len(r.outer)-1], 0
	case '\\':
		r.control()
	case '\r', '\n', 0:
	default:
		r.character(c)
	}
}

func (r *rtfReader) character(c byte) {
	switch {
	case r.skip > 0:
		r.skip--
	case r.into == "" || r.asides[r.into] != nil:
		if r.units != nil {
			r.flush()
		}
		r.pending = append(r.pending, c)
	}
}

func (r *rtfReader) flush() {
	if len(r.pending) > 0 {
		page, own := r.fonts[r.font]
		if !own {
			page = r.codePage
		}
		words, _ := decodeText(r.pending, codePageName(page)) // a bad byte shows in the text
		r.pending = r.pending[:0]
		r.emit(words)
	}
	if r.units != nil {
		words := string(utf16.Decode(r.units))
		r.units = nil
		r.emit(words)
	}
}

func (r *rtfReader) emit(words string) {
	switch aside := r.asides[r.into]; {
	case r.hidden || r.struck || r.deleted:
	case aside != nil:
		aside.WriteString(words)
	case r.into == "":
		r.settleTable()
		r.write(words)
	}
}

// settleTable opens or closes a table, as the paragraph's properties say. RTF marks only where cells and rows end.
func (r *rtfReader) settleTable() {
	switch {
	case !r.inTable && r.nesting > 0:
		r.closeTable()
	case r.inTable && r.nesting == 0:
		r.openTable(false)
		r.openRow()
		fallthrough
	case r.inTable && r.cell == nil:
		r.openCell()
	}
}

func (r *rtfReader) control() {
	letters := 0
	for letters < len(r.rest) && text.IsLetter(r.rest[letters]) {
		letters++
	}
	if letters == 0 {
		r.symbol(string(r.take(1)))
		return
	}
	word := string(r.take(letters))
	digits := len(r.rest) - len(bytes.TrimLeft(bytes.TrimPrefix(r.rest, []byte("-")), "0123456789"))
	n, err := strconv.Atoi(string(r.take(digits)))
	if err != nil {
		n = 1
	}
	if r.rest = bytes.TrimPrefix(r.rest, []byte(" ")); word != "u" || len(r.pending) > 0 {
		r.flush()
	}
	if r.starred && !text.Among(word, "footnote shpinst") || text.Among(word, rtfAsides) {
		r.into = "nowhere"
	}
	r.starred = false
	r.word(word, n)
}

func (r *rtfReader) symbol(sign string) {
	switch sign {
	case "'":
		if c, err := hex.DecodeString(string(r.take(2))); err == nil && len(c) == 1 {
			r.character(c[0])
		}
	case "*":
		r.starred = true
	case "~":
		r.character(' ')
	case "_":
		r.character('-')
	case `\`, "{", "}":
		r.character(sign[0])
	case "\n", "\r":
		r.flush()
		r.layOut("par")
	}
}

func (r *rtfReader) word(word string, n int) {
	switch word {
	case "u":
		r.units, r.skip = append(r.units, uint16(n)), r.fallbacks
	case "uc":
		r.fallbacks = n
	case "bin":
		r.take(n)
	case "ansicpg":
		r.codePage = n
	case "f", "deff":
		r.font = n
	case "fcharset":
		if page := rtfCodePages[n]; page != 0 {
			r.fonts[r.font] = page
		}
	case "v":
		r.hidden = n != 0
	case "strike", "striked":
		r.struck = n != 0
	case "deleted":
		r.deleted = n != 0
	case "plain":
		r.hidden, r.struck, r.deleted = false, false, false
	case "title", "author", "footnote":
		r.into = word
		r.emit("\n\n")
	case "sp": // a shape's property
		r.into = "nowhere"
	default:
		if sign, ok := rtfSigns[word]; ok {
			r.emit(sign)
		} else {
			r.layOut(word)
		}
	}
}

func (r *rtfReader) layOut(word string) {
	if r.into != "" {
		if word == "par" {
			r.emit(" ")
		}
		return
	}
	switch word {
	case "par", "sect", "page", "nestcell":
		r.endParagraph()
	case "line":
		r.part("\n")
	case "pard":
		r.inTable = false
	case "intbl":
		r.inTable = true
	case "trowd", "trhdr":
		r.heading = word == "trhdr"
	case "cell":
		r.inTable = true
		r.settleTable()
		r.closeCell()
	case "row":
		if row := r.row(); row != nil {
			row.marked, r.cell = r.heading, nil
			r.closeRow()
			r.openRow()
		}
	}
}

var rtfSigns = map[string]string{
	"tab": " ", "emspace": " ", "enspace": " ", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
}

// rtfCodePages gives the code page of each font charset.
var rtfCodePages = map[int]int{
	77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
}

// codePageName returns the charset that Windows knows by a number.
func codePageName(page int) string {
	switch {
	case page == 874 || page >= 1250 && page <= 1258:
		return fmt.Sprint("windows-", page)
	case page > 28590 && page < 28607:
		return fmt.Sprint("iso-8859-", page-28590)
	}
	return map[int]string{
		932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 10000: "macintosh", 20866: "koi8-r", 21866: "koi8-u",
		50220: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8",
	}[page]
}
