package web

import (
	"cmp"
	"html/template"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/surface/page"
)

// wording is what templates may call, besides page.Wording.
func (s *server) wording(role app.Role) template.FuncMap {
	person := app.Caller{Role: role, Origin: mind.Origin{Kind: mind.Human}} // no agent opens a page
	funcs := page.Wording(s.Now)
	maps.Copy(funcs, template.FuncMap{
		"entryURL":   entryURL,
		"reviseURL":  reviseURL,
		"itemURL":    itemURL,
		"day":        func(t time.Time) string { return when.Day(t, s.Now()) },
		"clock":      func(t time.Time) string { return t.In(s.Now().Location()).Format("15:04") },
		"sender":     brief.Sender,
		"mayWrite":   func() bool { return person.Can(app.AnswerAlerts) },
		"isOperator": person.IsOperator,
		"mayChange": func(e app.Entry) bool { // to confirm a file tripwire is to read the server's files
			return person.Can(app.AnswerAlerts) && (!e.ReadsFiles() || person.Can(app.WatchFiles))
		},
		"short": display.Short, "forPage": forPage, "searchURL": searchURL, "party": partyOf,
		"mayForget": func() bool { return person.Can(app.ForgetItems) },
	})
	return funcs
}

var (
	forTerminal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`|(^|[ (])--[a-z]") })
	// pageAdvice has, for words in a remedy that is meant for a terminal, what to do here.
	pageAdvice = [][2]string{
		{"`list`", "the Mind page shows them all"}, {"`items`", "Search finds the others"}, {"`source list`", "Sources shows them"},
		{"`config", "see Settings"}, {"`meaning", "see Settings"}, {"`hands`", "Hands lists them"}, {"`undo`", "revise it to open it again"},
		{"--password", "edit the source, and give its password"}, {"--token-file", "unlock it, and try again"}, {"`source ", "see Sources"},
		{"--select", "edit the source"}, {"--mailbox", "edit the source"},
	}
)

// forPage takes the advice about commands and flags out of a fault's words. Remedies follow a semicolon.
func forPage(said string) string {
	parts := strings.Split(said, "; ")
	kept := parts[:1]
	for _, part := range parts[1:] {
		if i := slices.IndexFunc(pageAdvice, func(advice [2]string) bool { return strings.Contains(part, advice[0]) }); i >= 0 {
			kept = append(kept, pageAdvice[i][1])
		} else if !forTerminal().MatchString(part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(slices.Compact(kept), "; ")
}

func searchURL(filter, value string) string { return "/search?" + url.Values{filter: {value}}.Encode() }

// partyOf returns the surest way to name an author: by address, if there is one.
func partyOf(author string) string {
	_, address := item.SplitAuthor(author)
	return cmp.Or(address, author)
}
