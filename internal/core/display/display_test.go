package display

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoControlCharacterSurvives(t *testing.T) {
	short := func(s string) string { return Short(s, 10) }
	for _, bad := range []string{"\x00", "\a", "\b", "\r", "\x1b", "\x7f", "\x9b", "\u0085", "\u009b", "\u202e", "\u2066"} {
		for _, clean := range []func(string) string{Line, Lines, Markdown, short} {
			got := clean("a" + bad + "b")
			if strings.Contains(got, bad) || !utf8.ValidString(got) || got[0] != 'a' || got[len(got)-1] != 'b' {
				t.Errorf("%q became %q", bad, got)
			}
		}
	}
}

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Line(" one\r\n\ttwo "), "one two"},
		{Lines("one\r\n\ttwo"), "one\n\ttwo"},
		{Short("one two, three", 10), "one two…"},
		{Short("价格会上涨", 2), "价格…"},
		{Count(1, "entry"), "1 entry"},
		{Count(1002003, "entry"), "1,002,003 entries"},
		{Command("why", "q1-margin"), "mindful-harness why q1-margin"},
		{Command("why", "it's $HOME"), `mindful-harness why 'it'\''s $HOME'`},
		{Command("why", "-x"), "mindful-harness why -- -x"},
		{Markdown("# [a](http://b) <i>"), `\# \[a\](http\://b) \<i\>`},
		{Style{}.Bold("key"), "key"},
		{Style{Width: 9}.Paragraph("", "  ", "one two three", nil), "one two\n  three\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWrapKeepsEveryWordWithinTheWidth(t *testing.T) {
	const text = "Inês says the naïve café estimate was extraordinarily low"
	for width := 1; width < 70; width++ {
		lines := Wrap(text, width)
		tooWide := func(line string) bool { return utf8.RuneCountInString(line) > width && strings.Contains(line, " ") }
		if strings.Join(lines, " ") != text || slices.ContainsFunc(lines, tooWide) {
			t.Errorf("width %d gives %q", width, lines)
		}
	}
}
