package english

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzQuantitiesAndDates(f *testing.F) {
	f.Add("From US$ -1.234,50 to 90 000 EUR, .5% or 2-3m a month; minus two hundred and a half thousand, 5MB, call 555-1234.")
	f.Add("By 3rd of May 2027, Q3 2026, 2026-03-15, 13/01/2027 or March 4; under a year, between 1 and 2 percentage points.")
	date := regexp.MustCompile(`^((\d{4})?-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])?|(\d{4} )?Q[1-4])$`)
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "?")
		tokens := Tokens(s)
		for _, q := range Quantities(s) {
			fuzztest.Finite(t, q.Value)
			if q.Start >= q.End || !utf8.ValidString(s[q.Start:q.End]) || q.First < 0 || q.First > q.Last || q.Last >= len(tokens) {
				t.Fatalf("%+v is not a stretch of the text", q)
			}
		}
		for _, d := range Dates(s) {
			if !date.MatchString(d) {
				t.Fatalf("%q is not a date", d)
			}
		}
	})
}

func FuzzSentencesAndTokens(f *testing.F) {
	f.Add("Dr. Ng won't renew (e.g. v2.9). \"No!\" he said,\nand left.\n\n1. Café ﬁne\n- 価格が上がる。ราคา")
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\x00", "")
		sentences := sentencesOf(s)
		if got, want := strings.Join(strings.Fields(strings.Join(sentences, "")), ""), strings.Join(strings.Fields(s), ""); got != want {
			t.Fatalf("the sentences %q do not add up to the text", sentences)
		}
		for _, sentence := range sentences {
			if fuzztest.Storable(t, sentence); sentence == "" || len(sentence) > longestSentence {
				t.Fatalf("%q is empty or too long", sentence)
			}
			tokens := Tokens(sentence)
			for i, token := range tokens {
				fuzztest.Storable(t, sentence[token.Start:token.End], token.Word, token.Term)
				if token.Word == "" || token.Term == "" || strings.ContainsAny(token.Term, " \"*") {
					t.Fatalf("%+v cannot go into an index", token)
				}
				Negated(sentence, tokens, i, i)
			}
		}
	})
}

func TestNumbersTooLargeToWorkWithAreNoAmounts(t *testing.T) {
	for _, s := range []string{"$1" + strings.Repeat("0", 300) + " trillion", "two" + strings.Repeat(" hundred", 160)} {
		if got := Quantities(s); len(got) > 0 {
			t.Errorf("%.20q gives %v", s, got)
		}
	}
}
