package web

import (
	"html/template"
	"maps"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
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
		"short": display.Short,
	})
	return funcs
}
