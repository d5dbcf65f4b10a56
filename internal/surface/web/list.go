package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const (
	entriesInAHook = 5 // of each kind
	rowsPerPage    = 25
)

type mindView struct {
	Kind         mind.Kind // empty for all
	Closed       bool      // closed entries are shown too
	Words, Order string
	Total        int
	Sections     []mindSection
	Pages        listPages
}

type mindSection struct {
	Kind    mind.Kind
	Words   kindWording
	Entries []app.Entry
	Total   int
}

// listPages has page numbers, from 1. One that is 0 does not exist.
type listPages struct{ This, Previous, Next int }

func pagesOf(r *http.Request) listPages {
	const last = 1 << 20 // so that no offset overflows
	n, _ := strconv.Atoi(r.URL.Query().Get("page"))
	n = min(max(n, 1), last)
	return listPages{This: n, Previous: n - 1}
}

func (p listPages) offset() int { return (p.This - 1) * rowsPerPage }

// pageURL returns the address of one page of a list, without the parameters that are blank.
func pageURL(path string, asked url.Values, page int) string {
	kept := url.Values{}
	for name := range asked {
		if value := asked.Get(name); value != "" && name != "page" {
			kept.Set(name, value)
		}
	}
	if page > 1 {
		kept.Set("page", strconv.Itoa(page))
	}
	return strings.TrimSuffix(path+"?"+kept.Encode(), "?")
}

// URL keeps the filter and the order.
func (v mindView) URL(kind mind.Kind, closed bool, page int) string {
	asked := url.Values{"kind": {string(kind)}, "q": {v.Words}, "order": {v.Order}}
	if closed {
		asked.Set("closed", "true")
	}
	return pageURL("/mind", asked, page)
}

// Orders are those that a list of entries can have.
func (mindView) Orders() []formChoice {
	return []formChoice{{"", "Newest first"}, {"oldest", "Oldest first"}, {"surest", "Surest first"}, {"least-sure", "Least sure first"}, {"alphabetical", "A to Z"}}
}

func (s *server) mindPage(w http.ResponseWriter, r *http.Request) {
	view := mindView{Closed: r.URL.Query().Get("closed") == "true", Words: strings.TrimSpace(r.URL.Query().Get("q")), Order: r.URL.Query().Get("order"), Pages: pagesOf(r)}
	var err error
	if name := r.URL.Query().Get("kind"); name != "" {
		if view.Kind, err = mind.ParseKind(name); err != nil {
			s.fail(w, r, err)
			return
		}
	}
	for _, kind := range mind.Kinds {
		offset, limit := 0, 0
		switch view.Kind {
		case "":
			limit = entriesInAHook
		case kind:
			offset, limit = view.Pages.offset(), rowsPerPage
		}
		section := mindSection{Kind: kind, Words: wordingOfKind(kind)}
		if section.Entries, section.Total, err = mine(r.Context()).Browse(r.Context(), app.Filter{Kind: kind, OpenOnly: !view.Closed, Words: view.Words, Order: view.Order}, offset, limit); err != nil {
			s.fail(w, r, err)
			return
		}
		if kind == view.Kind && offset+limit < section.Total {
			view.Pages.Next = view.Pages.This + 1
		}
		view.Sections, view.Total = append(view.Sections, section), view.Total+section.Total
	}
	s.render(w, r, http.StatusOK, "list.html", "Mind", view)
}
