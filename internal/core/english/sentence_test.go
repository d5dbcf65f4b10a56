package english

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSentences(t *testing.T) {
	// Each ¦ stands between two sentences, ahead of any space.
	for name, marked := range map[string]string{
		"stops":            "Fees rise.¦ Why?¦ Nobody knows!",
		"closing quote":    `She said "no."¦ We left.`,
		"no-break space":   "Fees rise.¦\u00a0We leave.",
		"decimals":         "It is 2.9% at example.com now.¦ Good.",
		"abbreviations":    "Dr. Lee, e.g. Ann, saw Fig. 2 on Jan. 4.¦ It held.",
		"initials":         "J. R. Smith left the U.S. Navy for Acme Inc.¦ They paid more.",
		"wrapped":          "From February your fee rises to\n2.9% of each\r\npayment.¦ Sorry.",
		"wrapped at name":  "After a long review of all the offers, the board has chosen\nPaybridge for cards.",
		"paragraphs":       "Fees¦\n\nthey rise",
		"greeting":         "Hi Ann,¦\nthe fee rises.",
		"list":             "We need:¦\n- flour¦\n- salt¦\n1. Mix them.",
		"labelled lines":   "Fee: 2.9%¦\nStarts: February",
		"code":             "Try this¦\nx <- f(y)¦\nand look",
		"Chinese":          "手续费上涨。¦我们要换吗？¦好。",
		"without capitals": "the fee is rising.¦ we should leave.",
	} {
		want := strings.Split(marked, "¦")
		for i := range want {
			want[i] = strings.TrimSpace(want[i])
		}
		if got := sentencesOf(strings.ReplaceAll(marked, "¦", "")); strings.Join(got, "¦") != strings.Join(want, "¦") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if got := sentencesOf(" \n\u00a0\n"); len(got) != 0 {
		t.Errorf("blank text: got %q", got)
	}
}

func TestLongRunsAreCutWithoutLoss(t *testing.T) {
	for separator, s := range map[string]string{" ": strings.Repeat("word ", 500) + "end", "": "a" + strings.Repeat("费", 900)} {
		pieces := sentencesOf(s)
		for _, piece := range pieces {
			if len(piece) > longestSentence || !utf8.ValidString(piece) {
				t.Errorf("bad piece of %d bytes: %q", len(piece), piece)
			}
		}
		if strings.Join(pieces, separator) != s {
			t.Errorf("the pieces of %.12q do not add up to it", s)
		}
	}
}

func sentencesOf(s string) []string {
	spans := SentenceSpans(s)
	sentences := make([]string, len(spans))
	for i, span := range spans {
		sentences[i] = s[span[0]:span[1]]
	}
	return sentences
}
