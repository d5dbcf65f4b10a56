//go:build slow && linux

package e2e

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const (
	news       = "The quarry floods."
	mailHeader = "From: ann@quarry.example\nSubject: Diary\n"
)

// watchesQuarry holds a belief that each input below a limit must trip.
func (c capped) watchesQuarry() { c.run(append(believe("key"), "--if-mentions", "quarry floods")...) }

func (c capped) reads(path string) {
	c.t.Helper()
	c.metered(0, nil, "ingest", path).shows(`"trips": 1,`, `"warnings": []`)
}

func (c capped) refuses(path, phrase string) {
	c.t.Helper()
	p := c.metered(1, nil, "ingest", path, c.write("next.txt", []byte("What follows is kept.")))
	p.says(path, phrase)
	p.shows(`"added": 1,`)
}

// fileLimit tries a file whose measure is exactly at a limit, and one more.
func fileLimit(name string, most, at int, phrase string, content func(measure int) io.Reader) limit {
	return limit{name: name, most: most, try: func(c capped) {
		c.watchesQuarry()
		c.refuses(c.save(name, content(at+1)), phrase)
		c.reads(c.save(name, content(at)))
	}}
}

func (l limit) onlyInFull() limit { l.slow = true; return l }

// prose is invented paragraphs, each put in a form.
func prose(form string) string {
	var all strings.Builder
	for _, m := range mail(100) {
		all.WriteString(strings.ReplaceAll(form, "TEXT", strings.Join(strings.FieldsFunc(m.Text, func(r rune) bool { return strings.ContainsRune("\n\"\\<>&", r) }), " ")))
	}
	return all.String()
}

// filler is prose, or spaces, which are many times quicker to read.
func filler(form string) string {
	if inFull() {
		return prose(form)
	}
	return strings.ReplaceAll(form, "TEXT", strings.Repeat(" ", 16<<10))
}

func fileLimits() []limit {
	large := func(name string, most int, head, pattern, tail string) limit {
		return fileLimit(name, most, 64*mib, "64 MiB", func(size int) io.Reader { return framed(head, pattern, tail, size) })
	}
	small := func(name string, most, at int, phrase string, content func(int) string) limit {
		return fileLimit(name, most, at, phrase, func(n int) io.Reader { return strings.NewReader(content(n)) })
	}
	const (
		attachment = mailHeader + "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n" + news + "\n--b\nContent-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64\n\n"
		feed       = `<rss version="2.0"><channel><title>Diary</title><item><title>` + news + `</title>`
		event      = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20270104T100000Z\nSUMMARY:" + news + "\nDESCRIPTION:"
	)
	return []limit{
		large("prose.eml", 900, mailHeader+"\n", prose("TEXT\n\n"), "\n"+news),
		large("attachment.eml", 800, attachment, strings.Repeat("A", 76)+"\n", "\n--b--\n"),
		large("text.mbox", 900, "From ann@quarry.example Mon Jan  4 12:00:00 2027\n"+mailHeader+"\n", filler("TEXT\n\n"), "\n"+news+"\n\n").onlyInFull(),
		large("text.txt.gz", 900, "Diary\n\n", filler("TEXT\n\n"), "\n"+news),
		large("sentences.txt", 1200, "", "Go! ", "\n"+news).onlyInFull(),
		large("text.jsonl", 900, `{"text":"`, filler(`TEXT\n\n`), news+`"}`),
		large("text.html", 1200, "", filler("<p>TEXT</p>\n"), "<p>"+news),
		large("text.md", 1400, "", filler("TEXT\n\n"), "\n\n"+news),
		large("text.rss", 1400, feed+"<description>", filler("TEXT\n\n"), "</description></item></channel></rss>"),
		large("text.ics", 1400, event, filler(`TEXT\n\n`), "\nEND:VEVENT\nEND:VCALENDAR\n").onlyInFull(),
		fileLimit("text.docx", 900, 64*mib, "64 MiB", wordFile),
		fileLimit("header.eml", 250, mib, "1 MiB", func(size int) io.Reader {
			return io.MultiReader(framed(mailHeader+"A: b", "\nA: b", "\n\n", size), strings.NewReader(news))
		}),
		small("nested.eml", 100, 50, "limit of 50", func(depth int) string {
			return mailHeader + strings.Repeat("Content-Type: message/rfc822\n\n", depth) + "\n" + news
		}),
		small("nested.rss", 100, 1000, "1,000", func(depth int) string {
			return feed + strings.Repeat("<a>", depth-3) + strings.Repeat("</a>", depth-3) + "</item></channel></rss>"
		}),
		small("marks.md", 100, 10_000, "10,000", func(marks int) string { return news + "\n\n" + strings.Repeat("[", marks) }),
		small("lines.md", 900, 500_000, "500,000", func(lines int) string { return news + "\n\n" + strings.Repeat("- x\n", lines-1) }).onlyInFull(),
		small("nodes.html", 700, 2_000_000, "2,000,000", func(nodes int) string { return news + strings.Repeat("<br>", nodes-1) }),
		// Each of 10,000 rules costs one match for each element, and one for each 64 bytes of an attribute.
		small("rules.html", 100, 20_000_000/10_000, "style rules", func(each int) string {
			const elements = 4 // html, head, body and p
			return "<style>" + strings.Repeat("#none{display:none}", 10_000) + `</style><p title="` + strings.Repeat("x", (each-elements)*64) + `">` + news
		}),
		{name: "a zip bomb", most: 500, try: func(c capped) {
			c.watchesQuarry()
			bomb := zipFile(map[string]io.Reader{"bomb.txt": repeated(" ", 1024*mib), "note.txt": strings.NewReader(news)})
			p := c.metered(1, nil, "ingest", c.save("bomb.zip", bomb))
			p.says("bomb.txt", "50 times")
			p.shows(`"trips": 1,`)
		}},
		{name: "a million rows", most: 400, try: func(c capped) {
			c.refuses(c.save("rows.csv", repeated("Paybridge,3.6%\n", 15_000_000)), "50,000 rows")
		}},
		{name: "a million rows in a workbook", most: 400, try: func(c capped) {
			const row = "<row><c><v>1</v></c></row>"
			c.refuses(c.save("rows.xlsx", zipFile(map[string]io.Reader{
				"xl/workbook.xml":            strings.NewReader("<workbook/>"),
				"xl/_rels/workbook.xml.rels": strings.NewReader(`<Relationships><Relationship Id="r" Type="x/worksheet" Target="1.xml"/></Relationships>`),
				"xl/1.xml":                   repeated(row, 1_000_000*len(row)),
			})), "50,000 rows")
		}},
		small("most.csv", 400, 50_000, "50,000 rows", func(rows int) string {
			return "Vendor,Note\n" + strings.Repeat("Paybridge,None\n", rows-2) + "Quarry," + news
		}),
		{name: "small files that swell", most: 800, try: func(c capped) {
			for _, f := range []struct{ name, phrase, content string }{
				{"links.md", "64 MiB", "[a]: https://quarry.example/" + strings.Repeat("x", 100_000) + "\n\n" + strings.Repeat("[a]\n\n", 50_000)},
				{"list.md", "500,000", strings.Repeat("- x\n", 500_001)},
			} {
				c.metered(1, nil, "ingest", c.write(f.name, []byte(f.content))).says(f.name, f.phrase)
			}
		}},
	}
}

// zipFile packs its members in memory, where writing cannot fail.
func zipFile(members map[string]io.Reader) io.Reader {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		part, _ := archive.Create(name)
		_, _ = io.Copy(part, members[name])
	}
	_ = archive.Close()
	return &file
}

// wordFile unpacks to size bytes.
func wordFile(size int) io.Reader {
	const open, shut = "<w:p><w:r><w:t>", "</w:t></w:r></w:p>"
	return zipFile(map[string]io.Reader{"word/document.xml": framed(`<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>`,
		filler(open+"TEXT"+shut), open+news+shut+"</w:body></w:document>", size)})
}

// pdfFile has pages that are all alike, each padded with spaces once it is unpacked.
func pdfFile(pages, lines, padding int) io.Reader {
	var content bytes.Buffer
	packed, _ := zlib.NewWriterLevel(&content, zlib.BestSpeed)
	page := "BT /F 10 Tf 50 780 Td " + strings.Repeat("(Lorries came and went with their loads of stone.)Tj 0 -14 Td ", lines) + "(" + news + ")Tj ET"
	_, _ = io.Copy(packed, framed(page, " ", "", len(page)+padding))
	_ = packed.Close()
	var kids, objects strings.Builder
	for i := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", 4+i)
		fmt.Fprintf(&objects, "%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R"+
			"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n", 4+i)
	}
	return strings.NewReader(fmt.Sprintf("%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[%s]/Count %d>>endobj\n"+
		"3 0 obj<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream endobj\n%strailer<</Root 1 0 R>>\n%%%%EOF\n", &kids, pages, content.Len(), &content, &objects))
}

func pdfLimits() []limit {
	const pastALimit = "than the limit of" // memory, or on a busy machine time
	return []limit{
		{name: "pdf", most: 650, try: func(c capped) {
			c.watchesQuarry()
			c.reads(c.save("long.pdf", pdfFile(300, 50, 0))) // it compiles the reader
			c.refuses(c.save("bomb.pdf", pdfFile(1, 0, 260*mib)), pastALimit)
		}},
		{name: "pdf bomb first", most: 650, slow: true, try: func(c capped) {
			c.refuses(c.save("bomb.pdf", pdfFile(1, 0, 260*mib)), pastALimit)
		}},
	}
}
