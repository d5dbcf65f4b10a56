package playground

import (
	_ "embed" // the templates
	"html/template"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/surface/markup"
)

//go:embed parts.html
var parts string

var templates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"anchor":  anchor,
		"capital": markup.Capital,
		"fields":  fields,
		"figure":  markup.Figure,
		"join":    strings.Join,
		"name":    func(kind mind.Kind) string { return wordsFor(kind).name },
		"percent": markup.Percent,
		"words":   markup.Words,
	}).Parse(parts + markup.VitalSigns)
})

type view struct {
	Now             time.Time
	Empty, Unsaved  bool
	Damage          error
	Form            mind.Entry
	Message, Reason string
	Invented        bool
	Alerts          []alert
	Categories      []category
	Vitals          mind.Vitals
}

type alert struct {
	mind.Alert
	Entry mind.Entry
}

type category struct {
	Kind    mind.Kind
	Hint    string
	Entries []entry
}

type entry struct {
	mind.Entry
	Evidence []mind.Evidence
	Earlier  []mind.Entry // before each revision of its content, the newest first
	KeptFor  string
}

func (p *Page) draw(n *notebook, out outcome, damage error, now time.Time) (map[string]string, error) {
	t, err := templates()
	if err != nil {
		return nil, err
	}
	s := n.state(now)
	v := view{Now: now, Empty: n.empty() && damage == nil, Unsaved: p.unsaved, Damage: damage, Form: p.form, Message: p.message, Vitals: n.vitals(s)}
	v.Reason, v.Invented = p.reason, len(n.revisions) > 0 && n.revisions[0].Reason == exampleReason
	for _, a := range s.Alerts() {
		v.Alerts = append(v.Alerts, alert{a, *n.entry(a.Key)})
	}
	for _, kind := range mind.Kinds {
		c := category{Kind: kind, Hint: wordsFor(kind).empty}
		for _, e := range slices.Backward(s.Shared) {
			if e.Kind == kind {
				c.Entries = append(c.Entries, n.describe(*e, s))
			}
		}
		v.Categories = append(v.Categories, c)
	}
	drawn := map[string]string{"top-said": "", "hold-said": "", "read-said": ""}
	fill := func(id, name string, data any) {
		var html strings.Builder
		if err == nil {
			err = t.ExecuteTemplate(&html, name, data)
		}
		drawn[id] = html.String()
	}
	for _, id := range []string{"top", "alerts", "read", "hold", "mind"} {
		fill(id, id, v)
	}
	if out.words != "" {
		fill(out.place+"-said", "said", map[string]any{"Words": markup.Capital(out.words), "Refused": out.refused})
	}
	return drawn, err
}

func (n *notebook) describe(e mind.Entry, s mind.State) entry {
	shown := entry{Entry: e, Evidence: slices.Clone(s.Evidence(e.Key))}
	mind.SortStrongestFirst(shown.Evidence)
	var before mind.Entry
	for _, r := range n.revisions {
		if r.Entry.Key != e.Key {
			continue
		}
		if r.Action == mind.Revise && r.Entry.Changed.Seq == r.Seq {
			shown.Earlier, shown.KeptFor = slices.Insert(shown.Earlier, 0, before), ""
		} else if r.Action == mind.Keep && r.Reason != "" {
			shown.KeptFor = r.Reason
		}
		before = r.Entry
	}
	return shown
}

// vitals leaves out the signs that come from comparing messages with each other, which the page does not do.
func (n *notebook) vitals(s mind.State) mind.Vitals {
	recent := slices.DeleteFunc(slices.Clone(n.revisions), func(r mind.Revision) bool { return s.Now.Sub(r.At) > mind.VitalsWindow })
	v := s.Vitals(mind.History{Revisions: recent, Items: len(n.items)})
	delete(v.Signs, "distinctions_noted")
	delete(v.Signs, "category_creation_rate")
	v.Rates = slices.DeleteFunc(v.Rates, func(r mind.Rate) bool { return r.Name == "category_creation_rate" })
	return v
}

// anchor is a number, because a key can be any text.
func anchor(e mind.Entry) string { return "entry-" + strconv.FormatInt(e.Born.Seq, 10) }

// alertFor returns the element id of an entry's alert, or "".
func alertFor(s mind.State, key string) string {
	if i := slices.IndexFunc(s.Alerts(), func(a mind.Alert) bool { return a.Key == key }); i >= 0 {
		return "alert-" + strconv.Itoa(i)
	}
	return ""
}
