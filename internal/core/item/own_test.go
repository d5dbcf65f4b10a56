package item

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const brief = "Mon 21 Dec: 2 things need you\n\n1. Use Paybridge\n   \"Your fee rises.\"\n   mindful-harness review paybridge\n"

var ownCases = []struct{ name, title, text, want string }{
	{"note", "", "One.\n\nTwo.", "One.\n\nTwo."},
	{"title", "Fees", "Up.", "Fees|Up."},
	{"reply subject", "[ops] AW: Fees", "Up.", "Up."},
	{"inline", "Re: x", "On Monday, Ann wrote:\n> a?\nYes.\n> b?\nNo.", "Yes.|No."},
	{"wrapped", "", "Yes.\nOn 3 May 2024, Ann <\nann@a.example> wrote:\n\n> old", "Yes."},
	{"own line above", "", "On balance yes\nOn 3 May 2024, Ann wrote:\n> old", "On balance yes"},
	{"German", "", "Ja.\n\nAm 3.5.2024 um 10:00 schrieb Ann:\n> alt", "Ja."},
	{"French", "", "Oui.\n\nLe 3 mai 2024, Ann a écrit :\n> vieux", "Oui."},
	{"unmarked history", "", "Yes.\n\nOn 3 May 2024 at 10:00, Ann wrote:\nold", "Yes."},
	{"prose", "", "On page 3 she wrote:\nfees rise", "On page 3 she wrote:\nfees rise"},
	{"original", "", "Yes.\r\n-----Original Message-----\r\nold", "Yes."},
	{"Outlook", "", "Yes.\n\n________________\nFrom: Ann\nSent: Monday\nTo: Bo\n\nold", "Yes."},
	{"journey", "", "Ticket\nFrom: Oslo\nTo: Rome\nDate: 3 May", "Ticket\nFrom: Oslo\nTo: Rome\nDate: 3 May"},
	{"header on top", "", "From: a@a.example\nDate: Monday\n\nNew.", "New."},
	{"header on top keeps its subject", "", "From: a@a.example\nSubject: Fees rise\n\nNew.", "Fees rise|New."},
	{"history only", "RE: x", "From: Ann\nSent: Monday\n\nold", ""},
	{"signature", "", "Yes.\n-- \nAnn\nFees Ltd", "Yes."},
	{"phone", "", "Yes.\n\nSent from my phone", "Yes."},
	{"footer", "", "Yes.\n______________\nops mailing list\nhttps://l.example", "Yes."},
	{"unsubscribe in prose", "", "To unsubscribe now costs a fee.\nIt is 5%.", "To unsubscribe now costs a fee.\nIt is 5%."},
	{"PGP", "", "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\nYes.\n-----BEGIN PGP SIGNATURE-----\nabc\n-----END PGP SIGNATURE-----", "Yes."},
	{"forward", "Fwd: x", "See.\n-- \nAnn\n" + ForwardMark + "\nFrom: b@b.example\nDate: Monday\n\nNew.\n> old", "Fwd: x|See.|New."},
	{"Outlook forward", "FW: x", "See.\nFrom: Bo\nSent: Monday\n\nNew.\nFrom: Cy\nSent: Sunday\n\nold", "FW: x|See.|New."},
	{"Apple forward", "", "Begin forwarded message:\n\n> From: b@b.example\n> Subject: x\n>\n> New.\n>> old", "New."},
	{"signoff", "Brief", "Fee rises.\n" + strings.Replace(Signoff, "; ", ";\n", 1), ""},
	{"quoted signoff", "", "Agreed.\n> " + Signoff, "Agreed."},
	{"pasted brief", "", "My view.\n\n" + brief, "My view."},
	{"forwarded brief", "Fwd: Mon 21 Dec: 1 thing needs you", ForwardMark + "\n\n" + brief + Signoff, ""},
}

func TestOwn(t *testing.T) {
	for _, c := range ownCases {
		if got := strings.Join(Item{Title: c.title, Text: c.text}.Own(), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	it := Item{Text: "See.\n-- \nAnn", Attachments: []Attachment{{"a", "Terms."}, {"b", brief}}}
	if got := it.Own(); !slices.Equal(got, []string{"See.", "Terms."}) {
		t.Errorf("attachments: got %q", got)
	}
}

func TestOwnIsVerbatim(t *testing.T) {
	var lines []string
	for _, c := range ownCases {
		lines = append(lines, strings.Split(c.text, "\n")...)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(lines)).Draw(t, "lines"), "\n")
		for _, s := range (Item{Text: text}).Own() {
			if s == "" || !strings.Contains(text, s) {
				t.Fatalf("%q is not a stretch of the text", s)
			}
		}
	})
}

func TestFrom(t *testing.T) {
	const zoe = "Zoë Ångström <billing@mail.paybridge.example>"
	for _, c := range []struct {
		author string
		is     bool
		party  string
	}{
		{zoe, true, "Billing@mail.paybridge.example"},
		{zoe, true, "paybridge.example"},
		{zoe, true, "@paybridge.example"},
		{zoe, true, "zoe angstrom"},
		{zoe, true, "Paybridge"},
		{zoe, true, "billing"},
		{zoe, false, "zo"},
		{zoe, false, "mail"},
		{zoe, false, ""},
		{"a@evil-paybridge.example", false, "paybridge.example"},
		{"a@evil-paybridge.example", false, "paybridge"},
		{"a@paybridge.example.evil.example", false, "paybridge.example"},
		{"a@paybridge.example.evil.example", false, "paybridge"},
		{"paybridge.example@evil.example", false, "paybridge.example"},
		{"<b@paybridge.example> <a@evil.example>", false, "b@paybridge.example"},
		{"b@paybridge.example <a@evil.example>", false, "paybridge"},
	} {
		if got := (Item{Author: c.author}).From(c.party); got != c.is {
			t.Errorf("%q from %q: got %v", c.author, c.party, got)
		}
	}
}

func BenchmarkOwn(b *testing.B) {
	it := Item{Title: "Re: Fees", Text: strings.Repeat("The fee for each card payment stays as it is until the spring.\n", 30) + "On Monday, Ann wrote:\n> Does it?"}
	for b.Loop() {
		it.Own()
	}
}
