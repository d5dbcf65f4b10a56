package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// formPage serves a form that open makes: it shows it, previews it or saves it.
func (s *server) formPage(open func(context.Context, url.Values) (*entryForm, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.parseForm(w, r) {
			return
		}
		f, err := open(r.Context(), r.Form)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		f.fill(r.PostForm)
		h := app.Holding{Kind: f.Kind, Base: f.Base, Key: strings.TrimSpace(f.field("key").Value), Draft: f.draft(s.Now()), Reason: f.field("reason").Value}
		if f.Entry != nil {
			h.Key, h.InView = f.Entry.Key, inView(r.PostForm)
		}
		if r.Method == http.MethodPost && !r.PostForm.Has("preview") {
			s.saveForm(w, r, f, h)
			return
		}
		s.showForm(w, r, http.StatusOK, f, h)
	}
}

func (s *server) newForm(_ context.Context, asked url.Values) (*entryForm, error) {
	kind, err := mind.ParseKind(cmp.Or(asked.Get("kind"), string(mind.Decision)))
	if err != nil {
		return nil, err
	}
	return &entryForm{Kind: kind, Words: wordingOfKind(kind), Kinds: kindTabs(kind), Groups: formGroups(kind, false), Base: mind.OnlyNew}, nil
}

func (s *server) revisionForm(ctx context.Context, asked url.Values) (*entryForm, error) {
	why, err := mine(ctx).Why(ctx, asked.Get("key"))
	if err != nil {
		return nil, err
	}
	f := &entryForm{
		Kind: why.Kind, Words: wordingOfKind(why.Kind), Groups: formGroups(why.Kind, true), Base: why.Revision, Entry: &why,
		held: formTexts(why.Content, s.Now().Location()),
	}
	if alert := why.OpenAlert; alert != nil && alert.Suggests != "" {
		f.suggested = alert.Suggests
	}
	if asked.Has("base") || asked.Has("value") {
		if f.Base, err = strconv.Atoi(asked.Get("base")); err != nil || f.Base < 1 {
			return nil, fault.Invalid("the form does not say which revision it read", "open the entry and revise it again")
		}
	}
	return f, nil
}

func kindTabs(current mind.Kind) (tabs []kindTab) {
	for _, kind := range mind.Kinds {
		tabs = append(tabs, kindTab{Kind: kind, Name: wordingOfKind(kind).Name, Current: kind == current})
	}
	return tabs
}

func (s *server) saveForm(w http.ResponseWriter, r *http.Request, f *entryForm, h app.Holding) {
	if f.Entry != nil && f.Entry.Revision != f.Base {
		f.merge()
		h.Draft = f.draft(s.Now())
		s.showForm(w, r, http.StatusConflict, f, h)
		return
	}
	if len(f.Faulty()) > 0 {
		s.showForm(w, r, http.StatusUnprocessableEntity, f, h)
		return
	}
	if f.Entry == nil && h.Draft.Value == nil {
		h.Draft.Value = new("") // so that the locks ask for it, and not for a key
	}
	held, err := mine(r.Context()).Hold(r.Context(), h)
	switch {
	case err == nil:
		s.changed(w, r, entryURL(held.Key), heldNotice(held))
		return
	case isConflict(err) && f.Entry == nil:
		if f.Taken = h.Key; h.Key == "" {
			same, _ := mine(r.Context()).Find(r.Context(), *h.Draft.Value) // it has just been met
			f.Taken = same.Key
		}
		f.field("key").Problem = "Another entry has the key “" + f.Taken + "”. Choose another, or revise that entry."
	case isConflict(err): // it changed during this very request
		if latest, err := s.revisionForm(r.Context(), r.Form); err == nil {
			f = latest
			f.fill(r.PostForm)
		}
		f.merge()
	default:
		f.explain(err)
	}
	s.showForm(w, r, statusOf(err), f, h)
}

func heldNotice(held app.Changed) string {
	notice := cmp.Or(map[mind.Action]string{mind.Revise: "Revised.", mind.Notice: "Noticed again."}[held.Action], "Saved.")
	if held.OpenAlert == nil && len(held.Evidence) > 0 && held.Evidence[0].Label == mind.Tripped {
		notice += " Something already read trips it."
	}
	if len(held.Flagged) > 0 {
		notice += " What rests on it is flagged: " + strings.Join(held.Flagged, ", ") + "."
	}
	dropped := 0
	for _, r := range held.Answered {
		if r.Kind == mind.AlertTripped && !slices.Contains(held.Tripwires, r.Evidence.Rule) {
			dropped++
		}
	}
	if dropped > 0 {
		notice += " Removing a tripwire closed " + display.Count(dropped, "trip") + "."
	}
	return notice + stillOpen(held) + warned(held.Warnings)
}

func warned(warnings []string) (said string) {
	for _, warning := range warnings {
		said += " Note: " + strings.TrimSuffix(forPage(warning), ".") + "."
	}
	return said
}

// assume holds one sentence.
func (s *server) assume(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	held, err := mine(r.Context()).Hold(r.Context(), app.Holding{Kind: mind.Assumption, Draft: mind.Draft{Value: new(r.PostForm.Get("sentence"))}})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	said := "Watching " + quoted(held.Value) + "."
	if held.Alert == mind.AlertChallenged || held.Alert == mind.AlertTripped {
		said += " Something already read cuts against it."
	}
	s.changed(w, r, r.PostForm.Get("back"), said+warned(held.Warnings))
}

// showForm draws the form with its preview, or for the script the preview alone.
func (s *server) showForm(w http.ResponseWriter, r *http.Request, status int, f *entryForm, h app.Holding) {
	var err error
	if r.Method == http.MethodGet && f.Entry != nil {
		f.Untried = true // the search can take seconds, and the entry's page already has what it caught
	} else if f.Preview, err = mine(r.Context()).Preview(r.Context(), h); err != nil {
		f.Preview = app.Preview{Watched: true, Problems: []string{err.Error()}}
	}
	if r.PostForm.Get("preview") == "alone" {
		s.execute(w, r, status, "form.html", "preview", f)
		return
	}
	const mostOffered = 200
	open, _, _ := mine(r.Context()).Browse(r.Context(), app.Filter{OpenOnly: true}, 0, mostOffered) // without them, keys can still be typed
	f.Foundations = slices.DeleteFunc(open, func(e app.Entry) bool { return e.Assumed || e.Key == h.Key })
	f.arrange()
	title := "Add " + f.Kind.One()
	if f.Entry != nil {
		title = "Revise " + f.Entry.Key
	}
	s.render(w, r, status, "form.html", title, f)
}
