package format

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

// zipOf takes names and contents in turn.
func zipOf(parts ...string) string {
	var buf bytes.Buffer
	z := zip.NewWriter(&buf)
	for i := 0; i < len(parts); i += 2 {
		w, _ := z.Create(parts[i]) // a buffer takes every write
		_, _ = io.WriteString(w, parts[i+1])
	}
	_ = z.Close()
	return buf.String()
}

func workbook() string {
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]any{"Our suppliers"})
	_ = book.SetSheetRow("Sheet1", "A3", &[]any{"Vendor", "Fee"})
	_ = book.SetSheetRow("Sheet1", "A4", &[]any{"Paybridge", 0.036})
	percent, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("0.0%")})
	_ = book.SetCellStyle("Sheet1", "B4", "B4", percent)
	saved, _ := book.WriteToBuffer()
	return saved.String()
}

func openDocument(body string) string {
	return zipOf("mimetype", "application/vnd.oasis.opendocument.text", "content.xml", "<document-content><body><text>"+body+"</text></body></document-content>")
}

func winmail(body string) string {
	attribute := binary.LittleEndian.AppendUint32([]byte{1, 0x0c, 0x80, 2, 0}, uint32(len(body)))
	return tnefMagic + "\x00\x00" + string(attribute) + body + "\x00\x00"
}

const (
	whatsAppChat = "13/04/2024, 10:00 - Ann: Fees rise.\nFrom May.\n13/04/2024, 10:01 - Bo: Noted.\n"
	slackDay     = `[{"type":"message","user":"U1","user_profile":{"real_name":"Ann"},"ts":"1712000000.000100","text":"Fees rise &amp; <@U1> knows."}]`
	webVTT       = "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\n<v Ann>Fees</v>\n\n00:00:02.000 --> 00:00:03.000\n<v Ann>rise.</v>\n"
	richText     = `{\rtf1\ansi{\fonttbl{\f0 Arial;}}Caf\'e9 fees \u8364? rise.{\v hidden}\par}`
)

func TestARowReadsWithItsHeadings(t *testing.T) {
	cell := func(words string) string { return "<w:tc><w:p>" + run("", words) + "</w:p></w:tc>" }
	for name, content := range map[string]string{
		"a.csv":  "Our suppliers\n\nVendor,Fee\nPaybridge,3.6%\n",
		"a.tsv":  "Vendor\tFee\nPaybridge\t3.6%\n",
		"a.xlsx": workbook(),
		"a.md":   "| Vendor | Fee |\n|---|---|\n| Paybridge | 3.6% |\n",
		"a.html": "<table><tr><th>Vendor<th>Fee<tr><td>Paybridge<td>3.6%</table>",
		"a.docx": docx("<w:tbl><w:tr>" + cell("Vendor") + cell("Fee") + "</w:tr><w:tr>" + cell("Paybridge") + cell("3.6%") + "</w:tr></w:tbl>"),
	} {
		if got := one(t, name, content).Text; !strings.Contains(got, "Vendor: Paybridge | Fee: 3.6%") {
			t.Errorf("%s reads %q", name, got)
		}
	}
}

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "Vendor,Fee,From\nCafé Pay,3.6,2026-03-25\nCoinlane,1250.5,2026-04-02\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	want := one(t, "a.csv", clean).Text
	for _, saved := range []string{
		"Vendor;Fee;From\r\nCaf\xe9 Pay;3,6;25.03.2026\r\nCoinlane;1250,5;02.04.2026\r\n", wide,
		"\uFEFFsep=|\nVendor|Fee|From\nCafé Pay|3.6|3/25/2026\nCoinlane|1250.5|4/2/2026\n||\n",
	} {
		if got := read(t, "a.csv", saved).items[0].Text; got != want {
			t.Errorf("%q reads %q, want %q", saved, got, want)
		}
	}
}

func TestWorkingFilesAloneAttachedAndZipped(t *testing.T) {
	for _, f := range []struct{ name, content, want string }{
		{"a.rtf", richText, "Café fees € rise."},
		{"a.odt", openDocument("<p>Fees<s/>rise.</p>"), "Fees rise."},
		{"a.rst", "Terms\n=====\n\nFees\nrise.\n", "Fees rise."},
		{"a.tex", "% a comment\n\\section{Terms} Fees \\emph{rise} by 3\\%.", "Fees rise by 3%."},
		{"a.vtt", webVTT, "Ann: Fees rise."},
		{"a.xlsx", workbook(), "Fee: 3.6%"},
	} {
		attached := one(t, "a.eml", fmt.Sprintf(head+"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee.\n--b\nContent-Type: application/octet-stream; name=%s\n"+
			"Content-Transfer-Encoding: base64\n\n%s\n--b--\n", f.name, base64.StdEncoding.EncodeToString([]byte(f.content))))
		for _, got := range []string{one(t, f.name, f.content).Text, one(t, "a.zip", zipOf("in/"+f.name, f.content)).Text, attached.Attachments[0].Text} {
			if !strings.Contains(oneLine(got), f.want) || strings.Contains(got, "hidden") || strings.Contains(got, "comment") {
				t.Errorf("%s reads %q", f.name, got)
			}
		}
	}
}

func TestAChatIsAnItemAMessage(t *testing.T) {
	for _, o := range []outcome{read(t, "chat.txt", whatsAppChat), read(t, "a.zip", zipOf("general/2024-04-01.json", slackDay))} {
		if len(o.items) == 0 || o.errs != nil {
			t.Fatalf("got %+v", o)
		}
		if it := o.items[0]; it.Author != "Ann" || it.Time.Year() != 2024 || it.Thread == "" || !strings.HasPrefix(it.Text, "Fees rise") {
			t.Errorf("got %+v", it)
		}
	}
}

func TestAnOutlookDataFileIsRefusedWithTheCommandThatConvertsIt(t *testing.T) {
	if o := read(t, "a.pst", "!BDN\x00\x00"); len(o.errs) != 1 || !strings.Contains(o.errs[0], "readpst") {
		t.Errorf("got %+v", o)
	}
}

// samples returns the public files that match a pattern, if they are at hand.
func samples(pattern string) (contents []string) {
	paths, _ := filepath.Glob(filepath.Join(officeSamples, pattern))
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil && len(data) < 100_000 {
			contents = append(contents, string(data))
		}
	}
	return contents
}

func FuzzCSV(f *testing.F) {
	fuzzFile(f, "a.csv", "T\n\nA;B;C\n\"x\"\"\";1.234,5;25.03.2026\n", "a\tb\n1\t\"2")
}
func FuzzRTF(f *testing.F) { fuzzFile(f, "a.rtf", append(samples("documents/*.rtf"), richText)...) }
func FuzzTNEF(f *testing.F) {
	fuzzFile(f, "a.tnef", append(samples("mail/*.[dt][an][te]*"), winmail("Fees rise."))...)
}
func FuzzMSG(f *testing.F) {
	fuzzFile(f, "a.msg", append(samples("outlook/*.msg"), "\xd0\xcf\x11\xe0")...)
}
func FuzzEMLX(f *testing.F) {
	fuzzFile(f, "a.emlx", fmt.Sprintf("%d\n%s<plist><dict><key>flags</key><integer>1</integer></dict></plist>", len(letter), letter))
}
func FuzzWhatsApp(f *testing.F) {
	fuzzFile(f, "a.txt", whatsAppChat, "[1.4.24, 9:05:01 PM] Ann: Up\n[2.4.24, 9:05:01 PM] Bo: No\n")
}
func FuzzSlack(f *testing.F) { fuzzFile(f, "2024-04-01.json", slackDay) }
func FuzzTranscript(f *testing.F) {
	fuzzFile(f, "a.srt", webVTT, "1\n00:00:01,000 --> 00:00:02,000\nAnn: Up.\n")
}
func FuzzMarkup(f *testing.F) {
	fuzzFile(f, "a.org", "#+TITLE: T\n* Fees\n| a | b |\n|---+---|\n| x | 1 |\n", "T\n===\n.. note:: x\n")
}
func FuzzTeX(f *testing.F) { fuzzFile(f, "a.tex", `\title{T}\begin{document}\emph{Up} 3\% % no`) }
func FuzzZip(f *testing.F) {
	fuzzFile(f, "a.zip", zipOf("a.txt", "Up.", "b.zip", zipOf("c.eml", letter)))
}
func FuzzXLSX(f *testing.F) { fuzzFile(f, "a.xlsx", workbook()) }

func FuzzOpenDocumentParts(f *testing.F) {
	f.Add(`<h>T</h><p>a<s c="3"/><note><p>n</p></note></p><table><table-row number-rows-repeated="2"><table-cell number-columns-repeated="3"><p>1</p></table-cell></table-row></table>`)
	f.Fuzz(func(t *testing.T, body string) { readSoundly(t, "a.odt", openDocument(body)) })
}

func FuzzSlideParts(f *testing.F) {
	const relation = `<Relationships><Relationship Id="r" Type="x/%s" Target="%s"/></Relationships>`
	f.Add(`<sld><sp><txBody><p><r><t>Up</t></r><br/></p></txBody></sp><tbl><tr><tc><p><r><t>1</t></r></p></tc></tr></tbl></sld>`)
	f.Fuzz(func(t *testing.T, slide string) {
		readSoundly(t, "a.pptx", zipOf("ppt/presentation.xml", `<presentation xmlns:r="r"><sldIdLst><sldId r:id="r"/></sldIdLst></presentation>`,
			"ppt/_rels/presentation.xml.rels", fmt.Sprintf(relation, "slide", "slides/1.xml"), "ppt/slides/1.xml", slide,
			"ppt/slides/_rels/1.xml.rels", fmt.Sprintf(relation, "notesSlide", "../n.xml"), "ppt/n.xml", slide))
	})
}
