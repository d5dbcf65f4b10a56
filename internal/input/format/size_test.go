package format

import (
	"fmt"
	"strings"
	"testing"
)

func TestCrowdedHTML(t *testing.T) {
	var distinct strings.Builder
	for i := range 400 {
		fmt.Fprintf(&distinct, "<b id=%d>", i)
	}
	for name, c := range map[string]struct {
		page    string
		crowded bool
	}{
		"unclosed and all different": {"<p>" + distinct.String() + strings.Repeat("<p>x", 5000), true},
		"closed":                     {"<p>" + distinct.String() + strings.Repeat("</b>", 400) + strings.Repeat("<p>x", 5000), false},
		"unclosed and all alike":     {strings.Repeat("<p><font size=2>x", 5000), false},
		"unclosed links":             {strings.ReplaceAll(distinct.String(), "<b", "<a") + strings.Repeat("<p>x", 5000), false},
	} {
		if got := isCrowded(c.page); got != c.crowded {
			t.Errorf("%s: crowded is %t", name, got)
		}
	}
}
