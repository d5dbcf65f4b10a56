package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

type searchView struct {
	app.Found
	Asked   url.Values
	Query   string
	Entries []app.Entry
	Items   []app.Result
	Sources []string
	Pages   listPages
	Problem string

	Filtered    bool
	First, Last int
}

// PageURL keeps the words and the filters.
func (v searchView) PageURL(page int) string { return pageURL("/search", v.Asked, page) }

func (s *server) searchPage(w http.ResponseWriter, r *http.Request) {
	asked, a := r.URL.Query(), mine(r.Context())
	v := searchView{Asked: asked, Query: strings.TrimSpace(asked.Get("q")), Pages: pagesOf(r)}
	in, err := app.Searching{Query: v.Query, Sender: asked.Get("sender"), Source: asked.Get("source"), Offset: v.Pages.offset(), Limit: rowsPerPage}.
		WithDates(asked.Get("since"), asked.Get("until"), s.Now())
	if v.Filtered = in.Filtered(); err != nil {
		v.Problem = formSentence(err)
	} else if v.Found, err = a.Search(r.Context(), in); err != nil {
		s.fail(w, r, err)
		return
	}
	counts, err := a.ItemsBySource(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	v.Sources, v.First, v.Last = slices.Sorted(maps.Keys(counts)), in.Offset+1, in.Offset+len(v.Results)
	if v.Next > 0 {
		v.Pages.Next = v.Pages.This + 1
	}
	for _, result := range v.Results {
		if result.Entry != nil {
			v.Entries = append(v.Entries, *result.Entry)
		} else {
			v.Items = append(v.Items, result)
		}
	}
	s.render(w, r, http.StatusOK, "search.html", "Search", v)
}
