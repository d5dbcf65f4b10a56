package format

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/klippa-app/go-pdfium"
)

// docx takes the body's XML, then the names and contents of other parts.
func docx(body string, parts ...string) string {
	return zipOf(append(parts, "word/document.xml", "<w:document><w:body>"+body+"</w:body></w:document>")...)
}

func run(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func pdf(content, trailer string) string {
	return "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n" +
		"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n" +
		fmt.Sprintf("4 0 obj<</Length %d>>stream\n%s\nendstream endobj\n", len(content), content) +
		"5 0 obj<</Title(Terms)/Author(Ann)/CreationDate(D:20240401220000-04'00')>>endobj\ntrailer<</Root 1 0 R/Info 5 0 R" + trailer + ">>\n%%EOF\n"
}

// typesetPage has a ligature, a space made by position alone, and a broken word.
const typesetPage = `BT /F 12 Tf 50 700 Td [(The \256rst)-300(fee in-)]TJ 0 -14 Td (creases.)Tj ET`

func TestDocuments(t *testing.T) {
	const own = "Terms|Ann|2024-04-01T22:00:00-04:00|"
	cell := func(text string) string { return "<w:tc><w:p>" + run("", text) + "</w:p></w:tc>" }
	word := docx("<w:p>"+run("", "Fees ")+"<w:del>"+run("", "fall")+"</w:del><w:ins>"+run("<w:vanish w:val='0'/>", "rise")+"</w:ins>"+
		run("<w:vanish/>", "x")+run("<w:rStyle w:val='B'/>", "x")+"<w:moveFrom>"+run("", "x")+"</w:moveFrom></w:p>"+
		"<w:tbl><w:tr>"+cell("Card")+cell("3%")+"</w:tr><w:tr>"+cell("Bank")+cell("1%")+"</w:tr></w:tbl><w:p>"+run("", "End")+"</w:p>",
		"word/styles.xml", "<s><w:style w:styleId='A'><w:rPr><w:vanish/></w:rPr></w:style><w:style w:styleId='B'><w:basedOn w:val='A'/></w:style></s>",
		"word/footnotes.xml", "<f><w:p>"+run("", "Note")+"</w:p></f>",
		"docProps/core.xml", "<c><dc:title>Terms</dc:title><dc:creator>Ann</dc:creator><d:created>2024-04-01T22:00:00-04:00</d:created></c>")
	for _, c := range []struct{ name, content, want string }{
		{"a.txt", "Fees\r\nrise.\r\n", "a||2020-01-02T03:04:05Z|Fees\nrise."},
		{"a.md", "---\nTitle: \"Terms\"\nauthor: Ann\ntags:\n  - x\ndate: 2024-04-01T22:00:00-04:00\n---\nFees **[rise](u)**.<!-- x --><i hidden>x</i>", own + "Fees rise."},
		{"a.md", "+++\ndate = 2024-04-01\n+++\n# Terms\n\n> Up", "Terms||2024-04-01T00:00:00Z|Terms\n\nUp"},
		{"a.md", "---\nFees rise: much.\n\n---\n", "a||2020-01-02T03:04:05Z|Fees rise: much."},
		{"a.html", "<meta charset=koi8-r><title>Terms</title><nav>x</nav><p role=navigation>x<p style='display:none'>x<p>\xc4\xc1<script>x</script>", "Terms||2020-01-02T03:04:05Z|да"},
		{"a.docx", word, own + "Fees rise\n\nCard\t3%\n\nBank\t1%\n\nEnd\n\nNote"},
		{"a.pdf", pdf(typesetPage, ""), own + "The first fee increases."},
	} {
		for name, content := range map[string]string{c.name: c.content, c.name + ".gz": zipped(c.content)} {
			path := write(t, t.TempDir(), name, content)
			if err := os.Chtimes(path, time.Time{}, time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)); err != nil {
				t.Fatal(err)
			}
			o := walk(t, path)
			if len(o.items) != 1 || o.warnings != nil {
				t.Fatalf("%s: got %+v", name, o)
			}
			it := o.items[0]
			if got := strings.Join([]string{it.Title, it.Author, it.Time.Format(time.RFC3339), it.Text}, "|"); got != c.want || it.Source != "document" {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	key := "<" + strings.Repeat("ab", 32) + ">"
	huge := strings.Repeat(" ", maxBytes+1)
	for _, c := range []struct{ name, content, says string }{
		{"locked.pdf", pdf(typesetPage, "/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O"+key+"/U"+key+">>"), "is an encrypted PDF"},
		{"scan.pdf", pdf("0 0 9 9 re f", ""), "no text, as a scanned"},
		{"cut.pdf", pdf(typesetPage, "")[:40], "is damaged"},
		{"locked.docx", "\xd0\xcf\x11\xe0\xa1\xb1", "is encrypted"},
		{"cut.docx", docx("")[:40], "is damaged"},
		{"bomb.docx", docx(huge), "limit of 64 MiB"},
		{"bomb.txt.gz", zipped(huge), "limit of 64 MiB"},
		{"none.xml", "", "is empty"},
		{"junk.txt", "\x00\x01\x02\x03", "binary"},
		{"tangle.md", strings.Repeat("*a ", maxMarks+1), "Markdown marks"},
		{"cut.xml", rss("<title>a</title>")[:100], "XML is broken (line 1"},
		{"laughs.xml", `<!DOCTYPE rss [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>` + rss("<title>&b;</title>"), "defines entities"},
		{"deep.xml", rss(strings.Repeat("<a:a>", maxXMLNesting)), "XML nesting"},
		{"cut.json", `{"version":"https://jsonfeed.org/version/1","items":[{`, "broken feed"},
		{"words.rss", "Not found", "is not an RSS"},
		{"list.xml", `<opml><outline><outline xmlUrl="u"/></outline></opml>`, "OPML file, which lists 1 feed and has no entries"},
	} {
		if o := read(t, c.name, c.content); o.items != nil || len(o.errs) != 1 || !strings.Contains(o.errs[0], c.name+": ") || !strings.Contains(o.errs[0], c.says) {
			t.Errorf("%s: got %d items, %q", c.name, len(o.items), o.errs)
		}
	}
}

func TestEndlessPDFIsStopped(t *testing.T) {
	one(t, "a.pdf", pdf(typesetPage, "")) // starts the engine
	pool := pdfEngine.compiled
	if pool == nil {
		pool = pdfEngine.interpreter
	}
	err := runWithin(pool, time.Millisecond, time.Minute, func(p pdfium.Pdfium, _ func()) (err error) {
		for err == nil {
			_, err = pdfDocument(p, []byte(pdf(strings.Repeat(typesetPage+"\n", 1000), "")), func() {})
		}
		return err
	})
	if !errors.Is(err, errSlowPDF) {
		t.Errorf("got %v", err)
	}
	one(t, "a.pdf", pdf(typesetPage, ""))
}

func TestAttachmentText(t *testing.T) {
	mail := head + "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee these.\n"
	for _, a := range [][2]string{
		{"application/octet-stream; name=a.PDF", pdf(typesetPage, "")},
		{"application/pdf; name=broken", "x"},
		{"text/plain; charset=koi8-r; name=a.log", "\xc4\xc1"},
		{"application/gzip; name=a.docx.gz", zipped(docx(run("", "Word")))},
		{"image/png; name=a.png", "\x89PNG"},
		{"text/calendar", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:u\nDTSTART:20240401T090000Z\nSUMMARY:Renewal\nEND:VEVENT\nEND:VCALENDAR\n"},
	} {
		mail += "--b\nContent-Type: " + a[0] + "\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(a[1])) + "\n"
	}
	o := read(t, "a.mbox", fromLine+mail+"--b--\n")
	if len(o.items) != 2 || o.items[1].Event == nil || o.errs != nil || len(o.warnings) != 1 || !strings.Contains(o.warnings[0], `message 1: attachment "broken": is damaged`) {
		t.Fatalf("got %+v", o)
	}
	if got := fmt.Sprint(o.items[0].Attachments); !strings.Contains(got, "Renewal") ||
		!strings.HasPrefix(got, "[{a.PDF The first fee increases.} {broken } {a.log да} {a.docx.gz Word} {a.png } {invitation ") {
		t.Errorf("got %s", got)
	}
}

// The digests are those that the first release stored, when list items had no blank line between them.
func TestListsKeepTheirDigests(t *testing.T) {
	for _, c := range []struct{ name, content, digest string }{
		{"a.md", "- one\n- two\n", "a2098caf7f708c338ca469817478ed84"},
		{"a.rss", `<rss version="2.0"><channel><item><description>&lt;li>one&lt;li>two</description></item></channel></rss>`, "df9090de52186d6f65444119368f94fd"},
	} {
		o := walk(t, write(t, t.TempDir(), c.name, c.content))
		if len(o.items) != 1 || o.items[0].Text != "one\n\ntwo" || o.items[0].Digest != c.digest {
			t.Errorf("%s: got %+v", c.name, o.items)
		}
	}
}
