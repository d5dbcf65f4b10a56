package item

import (
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzOwn(f *testing.F) {
	f.Add("Fwd: [l] Re: Fees", "Up.\n"+ForwardMark+"\n> From: a@a.example\n> Date: 1 May\n>\n> Down.\nOn 1 May at 9:00, Bo\nwrote:\n> No.\n-- \nAnn")
	f.Add("", "From: Ann\nSent: today\nSubject: Fees\n\n-----BEGIN PGP SIGNED MESSAGE\nHash: x\nUp.\n__________\nA mailing list\n-----Original Message-----\nOld.")
	f.Add("Re: x", "See.\nMon 21 Dec: 2 things need you\n"+Signoff)
	f.Fuzz(func(t *testing.T, title, text string) {
		clean := func(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\x00", "") }
		it := Item{Title: clean(title), Text: clean(text)}
		rest := it.Title + "\x00" + it.Text
		for _, own := range it.Own() {
			var found bool
			fuzztest.Storable(t, own)
			if _, rest, found = strings.Cut(rest, own); !found || own == "" {
				t.Fatalf("%q is empty, out of order or not in the item", own)
			}
		}
		if body := WithoutFooter(it.Text); !strings.HasPrefix(it.Text, body) {
			t.Fatalf("%q is not the start of the text", body)
		}
	})
}
