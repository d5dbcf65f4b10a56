package format

import (
	"encoding/json"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/harvest"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

// readSoundly reads a file from memory, and checks what holds for any content.
func readSoundly(t *testing.T, name, content string) (items []item.Item) {
	t.Helper()
	parts := 0
	file{path: name, size: int64(len(content)), named: true, fetched: strings.NewReader(content)}.cut(Options{}, func(p Part) bool {
		r := p.Parse()
		for _, warning := range r.Warnings {
			fuzztest.Clear(t, warning)
		}
		if r.Err != nil {
			fuzztest.Clear(t, r.Err)
		}
		items, parts = append(items, r.Items...), parts+len(r.Items)+len(r.Warnings)
		if r.Err != nil {
			parts++
		}
		return true
	})
	if parts == 0 {
		t.Fatal("there is neither an item nor a word of why not")
	}
	for _, it := range items {
		checkItem(t, it)
	}
	return items
}

func checkItem(t *testing.T, it item.Item) {
	t.Helper()
	texts := []string{it.Title, it.Text, it.Author, it.ExternalID, it.Thread, it.Link, it.Source}
	for _, a := range it.Attachments {
		texts = append(texts, a.Name, a.Text)
	}
	fuzztest.Storable(t, texts...)
	all := strings.Join(texts, "\x00")
	for _, own := range it.Own() {
		if fuzztest.Storable(t, own); own == "" || !strings.Contains(all, own) {
			t.Fatalf("the own words %q are not in %q", own, all)
		}
	}
	var back item.Item
	stored, err := json.Marshal(it)
	if err == nil {
		err = json.Unmarshal(stored, &back)
	}
	if err != nil || it.Identity == "" || it.Digest == "" || !back.Time.Equal(it.Time) {
		t.Fatalf("%+v is stored as %s: %v", it, stored, err)
	}
}

// fuzzFile reads any content as a file of one name.
func fuzzFile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, it := range readSoundly(t, name, content) {
			if it.Event != nil {
				checkOccurrences(t, it)
			}
		}
	})
}

func checkOccurrences(t *testing.T, it item.Item) {
	t.Helper()
	first, last := it.Event.Span()
	for _, o := range it.Event.Between(it.Time.AddDate(0, 0, -1), it.Time.AddDate(0, 0, 30)) {
		if o.Start.Before(first) || o.End.After(last) || o.End.Before(o.Start) {
			t.Fatalf("%+v is backwards, or not between %v and %v", o, first, last)
		}
	}
}

const mixedLetter = "From: =?iso-8859-1?q?Ren=E9?= <r@a.example>\nSubject: Fwd: [l] Fees\nDate: 1 Apr 24 10:00 EST\nContent-Type: multipart/mixed; boundary=b\n\n" +
	"--b\nContent-Type: text/plain; format=flowed; charset=latin1\nContent-Transfer-Encoding: quoted-printable\n\nFees=20\nrise=E9.\n\nOn 1 May, Bo wrote:\n> no\n--=20\nR\n" +
	"--b\nContent-Type: text/html\n\n<p>Up<blockquote>old\n" +
	"--b\nContent-Type: text/plain; name*=latin1''a%E9.txt\nContent-Transfer-Encoding: base64\n\nRmVlcw==\n" +
	"--b\nContent-Type: message/rfc822\n\nFrom: bo at b.example (Bo)\nSubject: x\n\nInner.\n--b--\n"

func FuzzMail(f *testing.F) {
	fuzzFile(f, "a.mbox", fromLine+letter+"\n"+fromLine+mixedLetter, mixedLetter, head+"Received: by a; 2024/04/01 10:00 PM\n\nx")
}

func FuzzMailDate(f *testing.F) {
	for _, seed := range []string{"Mon, 1 Apr 2024 22:00:00 -0400 (EDT)", "31/01/24 9:30 pm", "2024-02-01T09:30:00.5+01:00", "1712000000.5", "April 1st, 2024 at 10am PST"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if at := mailTime(written, time.UTC); !at.IsZero() && !storable(at) {
			t.Fatalf("%v cannot be stored", at)
		}
		if _, err := parseTime(written, time.UTC); err != nil {
			fuzztest.Clear(t, err)
		}
	})
}

func FuzzMboxKeepsEachMessage(f *testing.F) {
	f.Add("Fees rise.\n\n"+fromLine+letter, ">From here\r\n\r\nFrom -\nTo: x", true)
	fromLines := regexp.MustCompile(`(?m)^>*From `)
	f.Fuzz(func(t *testing.T, first, second string, crlf bool) {
		var mbox string
		var want []string
		for i, body := range []string{first, second, first} {
			message := fmt.Sprintf("From: ann@a.example\nMessage-ID: <%d@a.example>\nContent-Type: text/plain; charset=utf-8\n\n%s\n", i, body)
			if crlf {
				message = strings.ReplaceAll(message, "\n", "\r\n")
			}
			mbox += fromLine + fromLines.ReplaceAllString(message, ">$0") + "\n"
			want = append(want, readSoundly(t, "a.eml", message)[0].Text)
		}
		got := readSoundly(t, "a.mbox", mbox)
		if len(got) != len(want) {
			t.Fatalf("%d messages came out as %d", len(want), len(got))
		}
		for i, it := range got {
			if it.Text != want[i] {
				t.Fatalf("message %d reads %q, but alone %q", i+1, it.Text, want[i])
			}
		}
	})
}

func FuzzHTML(f *testing.F) {
	f.Add(`<style>.a>b,p:nth-child(2){display:none}@media x{i{color:#fff}}</style><h1>Fees</h1><div class="gmail_quote a"><b>x</b>` +
		`<table><tr><td>1<td style="font-size:0;color:rgb(1,2,3)">2</table></div><blockquote><pre>a` + "\n" + `b</pre><br>&amp;`)
	f.Fuzz(func(t *testing.T, page string) {
		readSoundly(t, "a.html", page)
		readSoundly(t, "a.eml", head+"Content-Type: text/html\n\n"+page)
	})
}

func FuzzDOCX(f *testing.F) { fuzzFile(f, "a.docx", docx("<w:p>"+run("", "Fees rise.")+"</w:p>")) }

func FuzzDOCXParts(f *testing.F) {
	f.Add(`<w:tbl><w:tr><w:tc><w:p>`+run(`<w:rStyle w:val="a"/>`, "x")+run(`<w:vanish w:val="0"/>`, "Fees &amp; tax")+`<w:del/><w:r><w:tab/><w:br/></w:r></w:p></w:tc></w:tr></w:tbl>`,
		`<s><style styleId="a"><basedOn val="b"/></style><style styleId="b"><vanish/></style></s>`,
		`<!DOCTYPE c><c><title>T</title><creator>Ann</creator><modified>2024-04-01T10:00:00Z</modified><p><t>Note</t></p></c>`)
	f.Fuzz(func(t *testing.T, body, styles, other string) {
		readSoundly(t, "a.docx", docx(body, "word/styles.xml", styles, "docProps/core.xml", other, "word/footnotes.xml", other, "_rels/.rels", other))
	})
}

func FuzzCalendar(f *testing.F) {
	fuzzFile(f, "a.ics", strings.ReplaceAll("BEGIN:VCALENDAR|BEGIN:VTIMEZONE|TZID:Z|BEGIN:STANDARD|DTSTART:19701025T030000|TZOFFSETTO:+0100|END:STANDARD|"+
		"BEGIN:DAYLIGHT|DTSTART:19700329T020000|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU|END:DAYLIGHT|END:VTIMEZONE|"+
		`BEGIN:VEVENT|UID:1|SUMMARY:Board\, all|DTSTART;TZID=Z:20270327T023000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=9|EXDATE:20270329|ATTENDEE;CN="Ann":mailto:a@a.example|END:VEVENT|`+
		"BEGIN:VEVENT|UID:1|RECURRENCE-ID;RANGE=THISANDFUTURE:20270331T003000Z|DTSTART:20270401|DTEND:20270402|END:VEVENT|END:VCALENDAR|", "|", "\n"))
}

func FuzzJSONLines(f *testing.F) {
	fuzzFile(f, "a.jsonl", `{"id": 1.0, "text": "Fees\nrise \ud83d", "time": "2024-02-01 09:30", "author": null}`+"\n"+`{"ID": 1, "text": true, "source": "s"}`)
}

func FuzzFeed(f *testing.F) {
	fuzzFile(f, "a.rss", rss(`<title>Fees</title><guid>1</guid><link>/a</link><pubDate>1 Apr 2024 10:00 GMT</pubDate><description>&lt;p>Up</description>`),
		`<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><author><name>Ann</name></author><updated>2024-04-01T10:00:00Z</updated><content type="html">Up</content></entry></feed>`,
		`{"version": "https://jsonfeed.org/version/1", "items": [{"id": "1", "url": "u", "content_text": "Up"}]}`)
}

func TestEndlessFieldsNeedNoDeepStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(2 << 20))
	for _, field := range []string{"Subject: " + strings.Repeat("fw:", 50_000), "Subject: x" + strings.Repeat("[a] ", 50_000), "Date: " + strings.Repeat("Mon ", 50_000)} {
		if items := readSoundly(t, "a.eml", "From: ann@a.example\nMessage-ID: <1@a.example>\n"+field+"\n\nFees rise."); len(items) != 1 {
			t.Errorf("%.20q gives %d items", field, len(items))
		}
	}
}

func TestDeepQuotesDoNotSwellTheText(t *testing.T) {
	text, err := htmlText(strings.Repeat("<blockquote>", 500) + "a")
	if err != nil || text != strings.Repeat("> ", mostQuoteMarks)+"a" {
		t.Errorf("got %q, %v", text, err)
	}
}

func FuzzOutline(f *testing.F) {
	f.Add("---\nstatus: ok\n---\n# 1. T\n## Options\n1. **A**: x\n   - y\n## Decision\nChosen option: 1, because\nRevisit if:\n- fee over 2%\n\n|Risk|Status|\n|-|-|\n|a b|c|\n")
	f.Add("Decision\n=====\nWe use:\n\n* a\n\nRisks:\nID,Risk\nR1,a b\n")
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a.md", "a.rst", "a.csv", "a.html"} {
			for part := range Bytes(name, []byte(content), Options{Outline: true}) {
				r := part.Parse()
				if r.Err != nil {
					fuzztest.Clear(t, r.Err)
				}
				proposals, _ := harvest.Read(name, r.Outline)
				for _, p := range proposals {
					if fuzztest.Storable(t, p.Value, p.Quote); p.Line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") {
						t.Fatalf("%+v is past the end", p)
					}
				}
			}
		}
	})
}
