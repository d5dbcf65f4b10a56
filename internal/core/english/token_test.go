package english

import (
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for s, want := range map[string]string{
		"The fees are rising":    "fee rise",
		"fee\u00a0rise\u202fnow": "fee rise now",
		"手续费":                    "手续 续费",
		"猫":                      "猫",
		"用Go写代码":                 "用 go 写代 代码",
		"東京、大阪":                  "東京 大阪",
		"수수료 인상":                 "수수 수료 인상",
		"5MB 90k 1st":            "5 mb 90k 1st",
		"it isn't so":            "",
		strings.Repeat("x", 100): "",
		"\xff fee \xc3":          "fee",
	} {
		if got := strings.Join(Terms(s), " "); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

func TestSpellingsOfOneTerm(t *testing.T) {
	for _, spellings := range [][]string{
		{"cafe", "Café", "cafe\u0301", "ＣＡＦＥ"},
		{"strasse", "Straße"},
		{"lodz", "Łódź"},
		{"rise", "rose", "risen", "rising"},
		{"organize", "organised"},
		{"Paybridge", "Paybridge’s", "Pay\u00adbridge"},
		{"90000", "90,000"},
		{"2.9", "2,9"},
		{"データ", "ﾃﾞｰﾀ"},
	} {
		for _, s := range spellings[1:] {
			if got, want := Terms(s), Terms(spellings[0]); len(got) == 0 || !slices.Equal(got, want) {
				t.Errorf("%q: got %q, want %q", s, got, want)
			}
		}
	}
}

func TestTokensPointIntoTheText(t *testing.T) {
	const s = "«Inês» won't\u00a0pay 2.9% 手续费"
	var got []string
	for _, token := range Tokens(s) {
		got = append(got, s[token.Start:token.End])
	}
	if want := []string{"Inês", "won't", "pay", "2.9", "手续", "续费"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
