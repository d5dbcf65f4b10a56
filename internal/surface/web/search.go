package web

import (
	"net/http"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

type searchView struct {
	Query   string
	Entries []app.Entry
	Items   []searchItem
	Pages   listPages
}

type searchItem struct {
	app.Result
	URL string
}

func (s *server) searchPage(w http.ResponseWriter, r *http.Request) {
	view := searchView{Query: strings.TrimSpace(r.URL.Query().Get("q"))}
	find := s.recall
	if view.Query == "" {
		find = s.latestItems
	}
	if err := find(r, &view); err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, http.StatusOK, "search.html", "Search", view)
}

func (s *server) recall(r *http.Request, view *searchView) error {
	results, err := mine(r.Context()).Recall(r.Context(), view.Query, rowsPerPage)
	for _, result := range results {
		if id, isItem := result.ID.(int64); isItem {
			view.Items = append(view.Items, searchItem{result, itemURL(id, result.Quote)})
		} else if result.Entry != nil {
			view.Entries = append(view.Entries, *result.Entry)
		}
	}
	return err
}

func (s *server) latestItems(r *http.Request, view *searchView) error {
	view.Pages = pagesOf(r)
	items, err := mine(r.Context()).Items(r.Context(), app.Page{Offset: view.Pages.offset(), Limit: rowsPerPage + 1})
	if len(items) > rowsPerPage {
		items, view.Pages.Next = items[:rowsPerPage], view.Pages.This+1
	}
	for _, it := range items {
		const enough = 2000 // bytes, of a text that can be very long
		opening := strings.ToValidUTF8(it.Text[:min(len(it.Text), enough)], "")
		opening = strings.TrimSpace(strings.TrimPrefix(opening, it.Title))
		view.Items = append(view.Items, searchItem{app.Result{Quote: opening, Source: it.Source, Title: it.Title, Author: it.Author, Time: it.Time}, itemURL(it.ID, "")})
	}
	return err
}
