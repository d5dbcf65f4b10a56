package format

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// All mail in these tests is invented.
const (
	fromLine = "From ann@a.example Mon Apr  1 10:00:00 2024\n"
	head     = "From: Ann <ann@a.example>\nSubject: Fees\nMessage-ID: <1@a.example>\nDate: Mon, 1 Apr 2024 22:00:00 -0400\n"
	letter   = head + "\nFees rise.\n\nFrom Monday 10:00 on\nNote: it is 2.9%.\n"
)

type outcome struct {
	items          []item.Item
	warnings, errs []string
}

func walk(t testing.TB, path string) (o outcome) {
	t.Helper()
	var progress int64
	for p := range Walk(path, Options{}) {
		progress += p.Progress
		r := p.Parse()
		o.items = append(o.items, r.Items...)
		for _, w := range r.Warnings {
			o.warnings = append(o.warnings, w.Error())
		}
		if r.Err != nil {
			o.errs = append(o.errs, r.Err.Error())
		}
	}
	if progress != Size(path) {
		t.Errorf("progress adds up to %d of %d", progress, Size(path))
	}
	return o
}

func write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, name, content string) outcome {
	t.Helper()
	return walk(t, write(t, t.TempDir(), name, content))
}

func one(t *testing.T, name, content string) item.Item {
	t.Helper()
	o := read(t, name, content)
	if len(o.items) != 1 || o.errs != nil || o.warnings != nil {
		t.Fatalf("%s: got %+v", name, o)
	}
	return o.items[0]
}

func zipped(s string) string {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = z.Write([]byte(s))
	_ = z.Close()
	return b.String()
}

func TestOneMessageByEveryRoute(t *testing.T) {
	want := one(t, "a.eml", letter).Digest
	for name, content := range map[string]string{
		"plain.MBOX":   fromLine + letter + "\n",
		"escaped.mbox": fromLine + strings.Replace(letter, "\nFrom M", "\n>From M", 1),
		"crlf.mbox":    strings.ReplaceAll(fromLine+letter, "\n", "\r\n"),
		"mac.eml":      strings.ReplaceAll(letter, "\n", "\r"),
		"Inbox":        "From - Mon Apr 01 10:00:00 2024\nX-Mozilla-Status: 0001\n" + letter,
		"a.mbox.gz":    zipped(fromLine + letter),
		"cur/1:2,S":    byteOrderMark + letter,
		"list.eml":     "List-Id: x\n" + strings.Replace(letter, "Fees\n", "[ops] Fees\n", 1) + "____________\nops mailing list\nhttps://l.example\n",
	} {
		if one(t, name, content).Digest != want {
			t.Errorf("%s is another item", name)
		}
	}
	if one(t, "b.eml", letter+"More.\n").Identity == want {
		t.Error("another message with the same Message-ID is the same item")
	}
}

func TestFaultsKeepTheRest(t *testing.T) {
	first := fromLine + letter + "\n"
	nested := func(n int) string {
		return fromLine + head + strings.Repeat("Content-Type: message/rfc822\n\n", n) + "\nhi\n\n"
	}
	huge := strings.Repeat("x", maxBytes+1)
	long := zipped(first + fromLine + letter)
	for _, c := range []struct {
		name, content string
		items         int
		says          string
	}{
		{"takeout.mbox", first + "From 17@xxx Mon Apr 01 10:00:00 +0000 2024\n" + letter, 2, ""},
		{"header.mbox", first + fromLine + "From: a@a.exa", 1, "message 2: is truncated"},
		{"part.mbox", first + fromLine + head + "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nhal", 1, "message 2: is truncated"},
		{"part-header.mbox", first + fromLine + head + "Content-Type: multipart/mixed; boundary=b\n\n--b\n\na\n--b\nContent-Type: te", 1, "message 2: is truncated"},
		{"fold.mbox", fromLine + head + "broken fold\nTo: b\n\nhi\n\n" + first, 1, "message 1: its header cannot be read"},
		{"line.mbox", first + fromLine + head + "\nhal", 2, "message 2: may be truncated"},
		{"cut.mbox.gz", long[:len(long)-8], 1, "message 2: the file is truncated"},
		{"deep.mbox", nested(50) + nested(51) + first, 2, "message 2: its MIME nesting"},
		{"big.mbox", fromLine + head + "\n" + huge + "\n\n" + first, 1, "message 1: larger than the limit of 64 MiB"},
		{"big.jsonl", huge + "\n{\"text\":\"a\"}", 1, "line 1: larger than the limit"},
		{"bytes.eml", head + "Content-Type: text/plain; charset=utf-8\n\nb\xff\x00d", 1, "not valid text"},
		{"charset.eml", head + "Content-Type: text/plain; charset=x-none\n\nhi", 1, "unknown charset"},
		{"junk.mbox", "\x00\x01\x02\x03\x04", 0, "binary"},
		{"junk.jsonl", "\x00\x01\x02\x03\x04\n\x01", 0, "binary"},
		{"array.jsonl", "[\n{\"text\":\"a\"},\n{}\n]", 0, "is one JSON array"},
		{"none.mbox", "", 0, "is empty"},
		{"a.bin", "words", 0, "not a kind of file"},
		{"bad.jsonl", "{\"text\":\"a\"}\n{oops\n", 1, "line 2: is not valid JSON"},
		{"day.jsonl", `{"text":"a","time":"01/02/2024"}`, 0, `line 1: the time "01/02/2024" is ambiguous`},
	} {
		o := read(t, c.name, c.content)
		said := slices.Concat(o.errs, o.warnings)
		if len(o.items) != c.items || len(said) != min(len(c.says), 1) || !strings.Contains(fmt.Sprint(said), c.says) {
			t.Errorf("%s: %d items, %q", c.name, len(o.items), said)
		}
	}
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"m/cur/1", "m/new/2", "m/.Sent/cur/3", "m/tmp/4", "m/dovecot.index", ".hidden/5.eml", "tmp/6.eml"} {
		write(t, dir, name, letter)
	}
	write(t, dir, "photo.png", "\x89PNG")
	_ = os.Symlink(dir, filepath.Join(dir, "loop")) // not every system allows it
	o, names := walk(t, dir), ""
	for _, it := range o.items {
		names += filepath.Base(it.Location)
	}
	if names != "3126.eml" || len(o.warnings) != 1 || o.errs != nil {
		t.Errorf("read %s, %q, %q", names, o.warnings, o.errs)
	}
}

func TestHeaderFields(t *testing.T) {
	it := one(t, "a.eml", "Received: by x; Mon, 1 Apr 2024 22:00:00 EDT\nFrom: ann at a.example (=?iso-8859-1?q?Zo=EB?=)\nReferences: <r@a>\n <p@a>\nPrecedence: bulk\n\nhi")
	got := fmt.Sprintln(it.Author, it.Time.Format(time.RFC3339), it.Thread, it.Bulk, it.Source)
	if got != "Zoë <ann@a.example> 2024-04-01T22:00:00-04:00 r@a true email\n" {
		t.Error(got)
	}
	for _, from := range []string{`"b@bank.example" <e@evil.example>`, `=?utf-8?q?=3Cb=40bank.example=3E?=`, `e@evil.example (<b@bank.example>)`} {
		if one(t, "a.eml", "From: "+from+"\n\nhi").From("bank.example") {
			t.Errorf("%s passes for the bank", from)
		}
	}
}

func TestBodies(t *testing.T) {
	const html = "text/html\n\n"
	for body, want := range map[string]string{
		"text/plain; format=flowed\n\na \nb\n> c \n> d\n-- \ne":                                         "a b\n> c d\n-- \ne",
		"multipart/alternative; boundary=b\n\n--b\n\n \n--b\nContent-Type: " + html + "a\n--b--":        "a",
		"multipart/alternative; boundary=b\n\n--b\n\nHTML pays\n--b\nContent-Type: " + html + "\n--b--": "HTML pays",
		html + "<style>.p{display:none}@media x{.q{display:none}}</style><p class=p>x<p class=q>a":      "a",
		html + "<!--x--><script>x</script><i hidden>x</i><i style='OPACITY: 0 !important'>x</i>a":       "a",
		html + "<div style='font-size:0'>x<p style='font-size:14px'>a</div><b style=max-height:0>x":     "a",
		html + "<table><tr><td><p>Fee<td>2.9%<tr><td>a<td>b</table>":                                    "Fee\t2.9%\n\na\tb",
		html + "a<div class=gmail_quote><blockquote>b</blockquote>c</div><div class=gmail_quote>d":      "a\n\n> b\n\nc\n\n> d",
	} {
		if got := one(t, "a.eml", head+"Content-Type: "+body).Text; got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestDamagedMailGivesCleanText(t *testing.T) {
	pieces := strings.SplitAfter(letter+"Content-Type: multipart/mixed; boundary=b\nContent-Type: text/html\nContent-Transfer-Encoding: base64\nContent-Transfer-Encoding: quoted-printable\n--b\n--b--\n=\n\xff\x00=00\nSubject: =?x?b?/w==?=\n", "\n")
	fields := slices.DeleteFunc(slices.Clone(pieces), func(line string) bool { return !isField([]byte(line)) })
	rapid.Check(t, func(t *rapid.T) {
		raw := "Received: x\n" + strings.Join(rapid.SliceOf(rapid.SampledFrom(fields)).Draw(t, "fields"), "") + "\n" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "lines"), "")
		m, err := parseMessage([]byte(raw), Options{})
		if all := fmt.Sprint(m.item); err != nil || !utf8.ValidString(all) || strings.Contains(all, "\x00") {
			t.Fatalf("%q, %v", all, err)
		}
	})
}

func BenchmarkPlainMessage(b *testing.B) {
	const n = 1000
	message := fromLine + head + "Content-Type: text/plain; charset=utf-8\n\n" + strings.Repeat("The fee for each card payment stays as it is until the spring.\n", 29) + "\n"
	path := write(b, b.TempDir(), "a.mbox", strings.Repeat(message, n))
	for b.Loop() {
		for p := range Walk(path, Options{}) {
			p.Parse()
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/message")
}
