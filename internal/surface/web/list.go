package web

import (
	"net/http"
	"strconv"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const (
	entriesInAHook = 5 // of each kind
	rowsPerPage    = 25
)

type mindView struct {
	Kind     mind.Kind // empty for all
	Closed   bool      // closed entries are shown too
	Total    int
	Sections []mindSection
	Pages    listPages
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

func (s *server) mindPage(w http.ResponseWriter, r *http.Request) {
	view := mindView{Closed: r.URL.Query().Get("closed") == "true", Pages: pagesOf(r)}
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
		if section.Entries, section.Total, err = mine(r.Context()).Browse(r.Context(), app.Filter{Kind: kind, OpenOnly: !view.Closed}, offset, limit); err != nil {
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
