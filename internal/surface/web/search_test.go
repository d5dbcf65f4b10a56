package web_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func TestSearchCountsPagesAndFilters(t *testing.T) {
	r := newReader(t)
	var lines []byte
	for i := range 61 {
		lines = fmt.Appendf(lines, `{"source":"mail","from":"Bo <bo@quarry.example>","date":"2026-10-%02dT10:00:00Z","text":"Load %d of gravel has left."}`+"\n", i%30+1, i)
	}
	r.ok(r.app.IngestLines(r.Context(), append(lines, `{"source":"chat","from":"cy@mill.example","date":"2026-11-05T10:00:00Z","text":"The gravel came."}
{"source":"diary","date":"2027-03-01T10:00:00Z","text":"A meeting next spring."}`...)))
	for _, first := range []string{"/search?q=gravel&sender=quarry.example", "/search?sender=bo@quarry.example", "/search?q=gravel&source=mail"} {
		seen := map[string]int{}
		for page := 1; page <= 3; page++ {
			for _, row := range regexp.MustCompile(`id="item-\d+`).FindAllString(r.open(fmt.Sprint(first, "&page=", page), "of 61 results"), -1) {
				seen[row]++
			}
		}
		if len(seen) != 61 || slices.Max(slices.Collect(maps.Values(seen))) != 1 {
			t.Errorf("the pages of %s show %v", first, seen)
		}
	}
	r.open("/search?q=gravel&since=2026-10-30&until=2026-11-05", "3 results")
	r.page(http.MethodGet, "/search?since=2026-11-05&until=2026-10-30", nil, http.StatusOK, "before the first")
	latest := r.open("/search", "of 63 results")
	if strings.Contains(latest, "next spring") {
		t.Error("the latest items start with what is to come")
	}
	r.open(r.link(latest, "/search?sender="), "1 result", "The gravel came.")
}

func TestEntriesAreFoundByTheirRulesAndFiltered(t *testing.T) {
	r := newReader(t)
	r.believe("fees", "Fees stay low", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
	r.believe("rent", "Rent stays flat", mind.Draft{})
	for _, path := range []string{"/search?q=surcharge", "/mind?q=fees"} {
		if strings.Contains(r.open(path, "Fees stay low"), "Rent stays flat") {
			t.Errorf("%s shows another entry", path)
		}
	}
}

func TestASenderOrASourceCanBeForgotten(t *testing.T) {
	r := newReader(t)
	r.ok(r.app.IngestLines(r.Context(), []byte(`{"source":"mail","from":"bo@quarry.example","text":"The gravel left."}
{"source":"mail","from":"cy@mill.example","text":"The flour came."}
{"source":"chat","from":"cy@mill.example","text":"The oven is warm."}`)))
	for _, step := range [][2]string{{"sender=bo@quarry.example", "gravel"}, {"source=chat", "oven"}} {
		asked := r.open(r.link(r.open("/search?"+step[0], step[1]), "/forget"), "Forget 1 item for good?")
		if after := r.press(asked, "Yes, forget it", http.StatusOK); strings.Contains(after, step[1]) || !strings.Contains(after, "flour") {
			t.Errorf("after forgetting %s:\n%s", step[0], after)
		}
	}
}
