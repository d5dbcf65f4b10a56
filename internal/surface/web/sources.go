package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

type sourcesView struct {
	Sources []sourceRow
	Account accountView
	Add     sourceForm
	Note    *formField
	Now     time.Time
}

type sourceRow struct {
	app.Source
	Items int
}

// ID keeps an open confirmation with its source when the list changes.
func (s sourceRow) ID() string { return idFor(s.Name) }

// Next is when it is read again, which is the zero time if that is at once or never.
func (s sourceRow) Next(now time.Time) time.Time {
	if due, scheduled := s.NextRead(); scheduled && due.After(now) {
		return due
	}
	return time.Time{}
}

func blankSources(r *http.Request) sourcesView {
	return sourcesView{Add: blankSourceForm(mine(r.Context()).Caller().Role), Note: &formField{
		Name: "note", Label: "Text of the note", Rows: 4, Hint: "A message, minutes or anything else. It is checked against all that you hold.",
	}}
}

func (s *server) sourcesPage(w http.ResponseWriter, r *http.Request) {
	s.showSources(w, r, http.StatusOK, blankSources(r))
}

func (s *server) showSources(w http.ResponseWriter, r *http.Request, status int, view sourcesView) {
	sources, err := mine(r.Context()).Sources(r.Context())
	counts, countErr := mine(r.Context()).ItemsBySource(r.Context())
	if err = cmp.Or(err, countErr); err != nil {
		s.fail(w, r, err)
		return
	}
	for _, connected := range sources {
		view.Sources = append(view.Sources, sourceRow{connected, counts[connected.Name]})
	}
	view.Account, view.Now = s.signIn.view("/sources"), s.Now()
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
		return name + " failed its test: " + forPage(err.Error()), r.Context().Err()
	}
	return name + " works: " + found, nil
}

func (s *server) readSource(r *http.Request, name string) (string, error) {
	read, err := mine(r.Context()).ReadNow(r.Context(), name)
	return readNotice(read), err
}

func readNotice(read app.Synced) string {
	if read.Failure != "" {
		return read.Source + " could not be read: " + forPage(read.Failure)
	}
	return "Read " + read.Source + ": " + ingestNotice(read.Ingested)
}

func addedNotice(added app.Source) string {
	if added.Paused {
		return "Updated " + added.Name + ", which is still paused."
	}
	return "Added " + added.Name + "."
}

func (s *server) editSourcePage(w http.ResponseWriter, r *http.Request) {
	sources, err := mine(r.Context()).Sources(r.Context())
	at := slices.IndexFunc(sources, func(s app.Source) bool { return strings.EqualFold(s.Name, r.URL.Query().Get("name")) })
	if at < 0 {
		s.fail(w, r, cmp.Or(err, fault.NotFound("there is no such source", "Sources shows them")))
		return
	}
	was := sources[at]
	fields := []*formField{
		{Name: "new_name", Label: "Name", Value: was.Name, Hint: "What it has brought is filed under the new name too."},
		{Name: "location", Label: "Location", Value: was.Location},
		{Name: "every", Label: "Read every", Value: was.Every, Shape: "short", Hint: "Such as 15m or 6h."},
	}
	if (was.Kind == source.IMAP || was.Kind == source.Calendar) && mine(r.Context()).Caller().IsOperator() {
		fields = append(fields, &formField{Name: "user", Label: "User", Value: was.User},
			&formField{Name: "password", Label: "New password", Shape: "secret", Hint: "Blank keeps the one that it has."})
	}
	s.render(w, r, http.StatusOK, "source_edit.html", "Edit "+was.Name, map[string]any{"Name": was.Name, "Fields": fields})
}

func (s *server) editSource(ctx context.Context, form url.Values) (said string, err error) {
	typed := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	edit := app.SourceEdit{Name: typed("new_name"), Location: typed("location"), User: typed("user")}
	if edit.Every, err = time.ParseDuration(cmp.Or(strings.ReplaceAll(typed("every"), " ", ""), "0")); err != nil {
		return "", fault.Invalid(fmt.Sprintf("%q is not a length of time", typed("every")), "write it like 15m or 6h")
	}
	if password := form.Get("password"); password != "" {
		if err := mine(ctx).Caller().Needs(app.UsePrivateSources); err != nil { // before anything is put in the server's keyring
			return "", err
		}
		if edit.Password = credential.NewRef(); edit.Password.Store(password) != nil {
			return "", errNoKeyring
		}
	}
	edited, err := mine(ctx).EditSource(ctx, form.Get("name"), edit)
	if err != nil {
		_ = edit.Password.Discard() // the refusal matters more
	}
	return "Saved " + edited.Name + ".", err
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
		said += fmt.Sprintf(" %d could not be read: %s", in.Failed, forPage(in.Errors[0]))
	}
	if in.Junk > 0 {
		said += " Left out " + display.Count(in.Junk, "message") + " of spam, trash or drafts."
	}
	if in.Forgotten > 0 {
		said += " Left out " + display.Count(in.Forgotten, "forgotten item") + "."
	}
	return said + warned(in.Warnings)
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
	_, warning, err := mine(r.Context()).RemoveSource(r.Context(), name)
	said := "Removed " + name + ". What was read from it stays."
	if warning != "" {
		said += " Its password is still in the keyring, which is missing or locked."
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

// A sourceForm adds a source. It has no way to name a command.
type sourceForm struct{ Kind, Location, Name, User, Password, Variable *formField }

func blankSourceForm(role app.Role) sourceForm {
	f := sourceForm{
		Kind: &formField{Name: "kind", Label: "Kind", Choices: []formChoice{
			{string(source.Feed), "Feed (RSS, Atom or JSON)"}, {string(source.IMAP), "Mailbox (IMAP)"}, {string(source.Calendar), "Calendar"},
			{string(source.Page), "Web page, such as prices or terms"},
			{string(source.Folder), "Folder of documents"}, {string(source.Maildir), "Maildir"}, {string(source.Mbox), "Mbox file"}, {string(source.Git), "Git repository"},
		}},
		Location: &formField{
			Name: "location", Label: "Location", Required: true,
			Hint: "An address, such as https://example.org/feed.xml or imaps://imap.example.org, or a path on this computer.",
		},
		Name:     &formField{Name: "name", Label: "Name", Hint: "What its items are filed under. Left blank, it comes from the location."},
		User:     &formField{Name: "user", Label: "User", Example: "ana@example.org"},
		Password: &formField{Name: "password", Label: "Password", Shape: "secret", Hint: "Kept in this computer’s keyring, never in the Mind."},
		Variable: &formField{Name: "password_env", Label: "Or a variable that holds it", Hint: "The name of an environment variable of the server.", Example: "MAIL_PASSWORD"},
	}
	if role < app.Operator {
		f.Kind.Choices = slices.DeleteFunc(f.Kind.Choices, func(c formChoice) bool { return !source.Spec{Kind: source.Kind(c.Value)}.IsFetched() })
		f.Location.Hint = "A public address, such as https://example.org/feed.xml. For a mailbox or a folder, ask the server’s operator."
	}
	return f
}

func (s *server) addSource(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	view := blankSources(r)
	f := view.Add
	for _, field := range []*formField{f.Kind, f.Location, f.Name, f.User, f.Variable} {
		field.Value = strings.TrimSpace(r.PostForm.Get(field.Name))
	}
	password := r.PostForm.Get(f.Password.Name)
	switch added := s.keepSource(r.Context(), f, password); len(added) {
	case 0:
		if password != "" {
			f.Password.Hint = "Type it again: a password is never sent back to the page."
		}
		s.showSources(w, r, http.StatusUnprocessableEntity, view)
	case 1:
		s.redirect(w, r, "/sources", addedNotice(added[0]))
	default:
		s.redirect(w, r, "/sources", "Added "+display.Count(len(added), "feed")+".")
	}
}

// keepSource adds what the form describes, or else gives one field its Problem.
func (s *server) keepSource(ctx context.Context, f sourceForm, password string) []app.Source {
	spec := source.Spec{Kind: source.Kind(f.Kind.Value), Location: f.Location.Value, Name: f.Name.Value}
	if spec.Location == "" {
		f.Location.Problem = "Say where it is: an address, or a path on this computer."
		if !mine(ctx).Caller().IsOperator() {
			f.Location.Problem = "Give its address."
		}
		return nil
	}
	if spec.Kind == source.IMAP || (spec.Kind == source.Calendar && f.User.Value+password+f.Variable.Value != "") {
		if !mine(ctx).Caller().IsOperator() { // before anything is put in the server's keyring
			f.Location.Problem = "Only the server’s operator can add a source that needs a password."
			return nil
		}
		if !f.logIn(&spec, password) {
			return nil
		}
	}
	added, err := mine(ctx).AddSourceKeepingOptions(ctx, spec)
	if err == nil {
		return added
	}
	_ = spec.Password.Discard() // the refusal matters more
	blamed := f.Location
	if strings.HasPrefix(err.Error(), "the name ") {
		blamed = f.Name
	}
	blamed.Problem = formSentence(err)
	return nil
}

// logIn gives a source its account, and puts a typed password in the keyring.
func (f sourceForm) logIn(spec *source.Spec, password string) bool {
	spec.User, spec.Password.Env = f.User.Value, f.Variable.Value
	if password != "" {
		spec.Password = credential.NewRef()
	}
	switch {
	case spec.User == "":
		f.User.Problem = "Give the account to log in as."
	case (password == "") == (f.Variable.Value == ""):
		f.Password.Problem = "Type the password, or name a variable that holds it: one of the two."
	default:
		if _, err := source.Settle(*spec); err != nil {
			f.Location.Problem = formSentence(err)
		} else if password != "" && credential.Store(spec.Password.Keyring, password) != nil {
			f.Password.Problem = "This computer’s keyring is missing or locked. Unlock it, or name a variable that holds the password."
		} else {
			return true
		}
	}
	return false
}
