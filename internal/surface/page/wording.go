package page

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/surface/markup"
)

func wording(p app.Portrait) template.FuncMap {
	// Anchors are numbers, because a key can be any text.
	anchors := map[string]string{}
	for i, e := range p.Entries {
		anchors[e.Key] = fmt.Sprint("entry-", i+1)
	}
	funcs := Wording(func() time.Time { return p.Now })
	funcs["anchor"] = func(key string) string { return anchors[key] }
	return funcs
}

// Wording is the template functions that put the Mind in words, here and in the web app.
func Wording(now func() time.Time) template.FuncMap {
	return template.FuncMap{
		"chart":   func(why app.Why) (template.HTML, error) { return Chart(why, now()) },
		"command": display.Command,
		"count":   display.Count,
		"credit":  func(ev mind.Evidence) string { return credit(ev, now()) },
		"date":    func(t time.Time) string { return date(t, now()) },
		"done":    done,
		"figure":  markup.Figure,
		"label":   label,
		"percent": markup.Percent,
		"split":   strings.Split,
		"text":    display.Lines,
		"words":   markup.Words,
	}
}

// date never breaks across lines.
func date(t, now time.Time) string { return strings.ReplaceAll(when.Date(t, now), " ", "\u00a0") }

func done(action mind.Action) string {
	irregular := map[mind.Action]string{mind.Create: "made", mind.Keep: "kept", mind.Undo: "put back"}
	return cmp.Or(irregular[action], strings.TrimSuffix(string(action), "e")+"ed")
}

func credit(ev mind.Evidence, now time.Time) string {
	var parts []string
	for _, part := range []string{brief.Sender(cmp.Or(ev.Author, ev.Source)), display.Short(ev.Title, 80), date(ev.When(), now)} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " · ")
}

func label(ev mind.Evidence) string { return display.Capitalised(display.Line(ev.Caption())) }
