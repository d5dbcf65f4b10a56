package format

import (
	"strings"
	"testing"
)

func TestCostlyRulesCountForMore(t *testing.T) {
	root, err := parseHTML(`<div class="` + strings.Repeat("a ", 8000) + `"></div><ul>` + strings.Repeat("<li>x", 2000) + "</ul>")
	if err != nil {
		t.Fatal(err)
	}
	body := root.FirstChild.LastChild
	div, list := body.FirstChild, body.LastChild
	s := readSheet(root)
	for selector, cost := range map[string]int{
		".b":                 s.cost(stepOf(nil, ".b"), div),
		":nth-last-child(2)": s.cost(stepOf(nil, ":nth-last-child(2)"), list.FirstChild),
		"a~li":               s.cost(stepOf(nil, "a~li"), list.LastChild),
		":contains(y)":       s.cost(stepOf(nil, ":contains(y)"), list),
	} {
		if cost < 200 {
			t.Errorf("%s costs %d", selector, cost)
		}
	}
	if cost := s.cost(stepOf(nil, "li.b"), list.FirstChild); cost != 1 {
		t.Errorf("a plain rule costs %d", cost)
	}
}

func TestCostlyRuleHidesOrRefuses(t *testing.T) {
	const page = "<style>a~p:contains(secret){display:none}</style><a>shown</a>"
	if got, err := htmlText(page + "<p>secret"); err != nil || got != "shown" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := htmlText(page + strings.Repeat("<p>secret", 3000)); err == nil || got != "" {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestALongNewsletterWithManyRulesIsRead(t *testing.T) {
	rules := strings.Repeat(".menu > td.wide, table .offer + div.old, u ~ div .fallback {display:none}", 40)
	row := `<tr><td style="` + strings.Repeat("font-family:Arial;", 16) + `"><div class="offer">new</div><div class="old">gone</div></td></tr>`
	got, err := htmlText("<style>" + rules + "</style><table>" + strings.Repeat(row, 600) + "</table>" + strings.Repeat("<p>end", 3000))
	if err != nil || strings.Count(got, "new") != 600 || strings.Contains(got, "gone") {
		t.Errorf("got %.80q, %v", got, err)
	}
}
