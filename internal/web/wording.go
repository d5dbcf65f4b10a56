package web

import (
	"html/template"
	"maps"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/brief"
	"github.com/mindful-harness/mindful-harness/internal/page"
	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/when"
)

// wording is what templates may call, besides page.Wording.
func (s *server) wording() template.FuncMap {
	funcs := page.Wording(s.App.Now)
	maps.Copy(funcs, template.FuncMap{
		"entryURL":  entryURL,
		"reviseURL": reviseURL,
		"itemURL":   itemURL,
		"day":       func(t time.Time) string { return when.Day(t, s.App.Now()) },
		"clock":     func(t time.Time) string { return t.In(s.App.Now().Location()).Format("15:04") },
		"sender":    brief.Sender,
		"short":     plain.Short,
	})
	return funcs
}
