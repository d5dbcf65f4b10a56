package format

import (
	"fmt"
	"strings"
	"testing"
)

func TestUntidyMail(t *testing.T) {
	const (
		mixed  = "Content-Type: multipart/mixed; boundary=b\n\n"
		quoted = "Content-Transfer-Encoding: quoted-printable\n\n"
		base64 = "Content-Transfer-Encoding: BASE64\n\n"
	)
	long := strings.Repeat("a", 9000)
	for _, c := range []struct{ rest, text, warning string }{
		{quoted + long + "=C3=A9 a=b", long + "é a=b", ""},
		{base64 + "aGkh\n-- \nfooter", "hi!", "is damaged"},
		{"Content-Transfer-Encoding: 8-bit\n\nhi", "hi", "8-bit"},
		{"\n" + long + "é", long + "é", ""},
		{"\n\xa35", "£5", "was assumed"},
		{"Content-Type: text/plain; charset=iso-8859-1\n\n\x805", "€5", ""},
		{"Content-Type: text/html\n\n<meta charset=koi8-r>\xc4\xc1", "да", ""},
		{"Content-Type: multipart/mixed; boundary=--=_b\n\n----=_b\n\nhi\n----=_b--", "hi", ""},
		{mixed + "--b\nContent-Type: multipart/mixed; boundary=b-1\n\n--b-1\n\na\n--b-1--\n--b\n\nc\n--b--", "a\n\nc", ""},
		{mixed + "--b\nbroken\n\n" + long + "\n--b\n\nc\n--b--", "c", "is damaged"},
		{mixed + "--b\n\nhal", "hal", "may be truncated"},
		{mixed + long, long, ""},
	} {
		o := read(t, "a.eml", head+c.rest)
		if len(o.items) != 1 || o.items[0].Text != c.text || len(o.warnings) != min(len(c.warning), 1) || !strings.Contains(fmt.Sprint(o.warnings), c.warning) {
			t.Errorf("%.90q: got %.200s, %q, %q", c.rest, fmt.Sprint(o.items), o.warnings, o.errs)
		}
	}
}

func TestAttachmentNames(t *testing.T) {
	for _, name := range []string{`*=iso-8859-1''Z%EB%20a.bin`, `*0*=utf-8''Z%C3%AB; filename*1=" a.bin"`, `="=?windows-1252?q?Z=EB_a.bin?="`} {
		got := one(t, "a.eml", head+"Content-Disposition: attachment; filename"+name+"\n\nx").Attachments
		if len(got) != 1 || got[0].Name != "Zë a.bin" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHiddenText(t *testing.T) {
	for _, page := range []string{
		"<style>.m  p,div > i{display:none}</style><div class=m><b><p>x</p></b><i>x</i></div><p>a",
		"<style><!-- #k{display:block} /* c */ p{DISPLAY:None} --></style><p>x<p id=k>a",
		"<style>p{oops;display:none ! important}</style><p style='display:block'>x</p>a",
		"<style>@import 'u';a::b{top:0}.Pre{display:none}</style><p class=Pre>x</p>a",
		"<p style='color:#FFF'>x<p style='background:rgb(1, 2, 3);color:#010203'>x<p><font color=white>x</font>a",
		"<table bgcolor=navy><td style='color:white'>a",
		"<div style='background:#fff url(u)'><p style='color:white'>a",
		"<p style='color:white'>x<a href=u>a</a>",
		"<style>q" + strings.Repeat(" div", 30) + "{display:none}</style>" + strings.Repeat("<div>", 200) + "a",
	} {
		if got, err := htmlText(page); got != "a" || err != nil {
			t.Errorf("%.120s: got %q, %v", page, got, err)
		}
	}
	if _, err := htmlText("<style>" + strings.Repeat("q{top:0}", 5000) + "</style>" + strings.Repeat("<br>", 5000)); err == nil {
		t.Error("a page past the limit on style rules was read")
	}
}
