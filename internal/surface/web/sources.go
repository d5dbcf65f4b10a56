package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

type sourcesView struct {
	Sources []app.Source
	Add     sourceForm
	Note    *formField
}

func blankSources(r *http.Request) sourcesView {
	return sourcesView{Add: blankSourceForm(mine(r.Context()).Role()), Note: &formField{
		Name: "note", Label: "Text of the note", Rows: 4, Hint: "A message, minutes or anything else. It is checked against all that you hold.",
	}}
}

func (s *server) sourcesPage(w http.ResponseWriter, r *http.Request) {
	s.showSources(w, r, http.StatusOK, blankSources(r))
}

func (s *server) showSources(w http.ResponseWriter, r *http.Request, status int, view sourcesView) {
	var err error
	if view.Sources, err = mine(r.Context()).Sources(r.Context()); err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, status, "sources.html", "Sources", view)
}

// sourceAction does something to the source that a form names, and says how it went.
func (s *server) sourceAction(do func(r *http.Request, name string) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.parseForm(w, r) {
			return
		}
		said, err := do(r, r.PostForm.Get("name"))
		if err != nil {
			s.fail(w, r, err)
			return
		}
		s.redirect(w, r, "/sources", said)
	}
}

func (s *server) testSource(r *http.Request, name string) (string, error) {
	found, err := mine(r.Context()).TestSource(r.Context(), name)
	if err != nil {
		return name + " failed its test: " + err.Error(), r.Context().Err()
	}
	return name + " works: " + found, nil
}

func (s *server) readSource(r *http.Request, name string) (string, error) {
	read, err := mine(r.Context()).SyncSource(r.Context(), name)
	if read.Failure != "" {
		return name + " could not be read: " + read.Failure, err
	}
	return "Read " + name + ": " + ingestNotice(read.Ingested), err
}

func ingestNotice(in app.Ingested) string {
	said := "nothing new."
	if n := in.Added + in.Updated; n > 0 {
		said = display.Count(n, "new item") + "."
	}
	if len(in.Tripped) > 0 {
		said += fmt.Sprintf(" That tripped %s; see the brief.", display.Count(len(in.Tripped), "rule"))
	}
	if len(in.Errors) > 0 {
		said += fmt.Sprintf(" %d could not be read: %s", in.Failed, in.Errors[0])
	}
	return said
}

func (s *server) pauseSource(r *http.Request, name string) (string, error) {
	_, err := mine(r.Context()).PauseSource(r.Context(), name, true)
	return "Paused " + name + ".", err
}

func (s *server) resumeSource(r *http.Request, name string) (string, error) {
	_, err := mine(r.Context()).PauseSource(r.Context(), name, false)
	return "Resumed " + name + ".", err
}

func (s *server) removeSource(r *http.Request, name string) (string, error) {
	_, account, err := mine(r.Context()).RemoveSource(r.Context(), name)
	said := "Removed " + name + ". What was read from it stays."
	if err == nil && account != "" {
		if err := credential.Delete(account); err != nil && fault.CodeOf(err) != fault.CodeNotFound {
			said += " Its password is still in the keyring, which is missing or locked."
		}
	}
	return said, err
}

func (s *server) addNote(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	view := blankSources(r)
	view.Note.Value = strings.ReplaceAll(r.PostForm.Get("note"), "\r\n", "\n")
	if strings.TrimSpace(view.Note.Value) == "" {
		view.Note.Problem = "Paste or type some text first."
		s.showSources(w, r, http.StatusUnprocessableEntity, view)
		return
	}
	in, err := mine(r.Context()).IngestText(r.Context(), "note", strings.NewReader(view.Note.Value))
	if err != nil {
		view.Note.Problem = formSentence(err)
		s.showSources(w, r, statusOf(err), view)
		return
	}
	s.redirect(w, r, "/sources", "Read the note: "+ingestNotice(in))
}
