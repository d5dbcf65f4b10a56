package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const snoozeDays = 7

// An answer acts on a form about the entry, and says what it did.
type answer func(ctx context.Context, e app.Entry, form url.Values) (string, error)

// answering runs an answer only if the form was drawn from the entry as it still stands.
func (s *server) answering(act answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.parseForm(w, r) {
			return
		}
		said, err := s.answerCurrent(r.Context(), act, r.PostForm)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		s.changed(w, r, r.PostForm.Get("back"), said)
	}
}

func (s *server) answerCurrent(ctx context.Context, act answer, form url.Values) (string, error) {
	// The key travels escaped, since a browser rewrites the line ends in a field.
	key, keyErr := url.QueryUnescape(form.Get("entry"))
	base, err := strconv.Atoi(form.Get("base"))
	if err != nil || keyErr != nil {
		return "", fault.Invalid("the form does not say which revision it answers", "reload the page and answer again")
	}
	why, err := mine(ctx).Why(ctx, key)
	if err != nil {
		return "", err
	}
	if form.Set("key", key); why.Revision != base { // the error page leads to the entry
		return "", fault.Stale(quoted(why.Value), "nothing was done, so look at it again before you answer")
	}
	return act(ctx, why.Entry, form)
}

func quoted(value string) string { return "“" + display.Short(value, 80) + "”" }

func (s *server) respond(ctx context.Context, e app.Entry, form url.Values) (string, error) {
	action, outcome, _ := strings.Cut(form.Get("do"), " ")
	said, known := map[string]string{
		"keep": "Kept %s.", "snooze": "Snoozed %s for a week.", "dismiss": "Dismissed the alert on %s.", "retire": "Retired %s.",
		"settle true": "Settled %s as right.", "settle false": "Settled %s as wrong.", "answer": "Answered %s.", "pursue": "Followed up %s.",
	}[form.Get("do")]
	if !known {
		return "", fault.Invalid("that is not one of the answers", "use a button on the page")
	}
	changed, err := mine(ctx).Respond(ctx, app.Response{
		Action: mind.Action(action), Key: e.Key, Base: e.Revision, Reason: strings.TrimSpace(form.Get("reason")),
		Until: s.Now().AddDate(0, 0, snoozeDays), Outcome: outcome == "true", Answer: form.Get("answer"),
		InView: inView(form), Examines: form.Has("reason"),
	})
	return fmt.Sprintf(said, quoted(e.Value)) + consequences(changed), err
}

// consequences says what a change has flagged, and whether it has left an alert open.
func consequences(c app.Changed) (said string) {
	if len(c.Flagged) > 0 {
		said = " What rests on it is flagged for you."
	}
	return said + stillOpen(c) + warned(c.Warnings)
}

func stillOpen(c app.Changed) string {
	if c.OpenAlert == nil {
		return ""
	}
	return " It still has an open alert."
}

func (s *server) accept(ctx context.Context, e app.Entry, form url.Values) (string, error) {
	changed, err := mine(ctx).Accept(ctx, e.Key, form.Get("proposal"), inView(form))
	return "Accepted the proposal for " + quoted(changed.Value) + "." + consequences(changed), err
}

func (s *server) judge(ctx context.Context, e app.Entry, form url.Values) (string, error) {
	label := mind.Label(form.Get("label"))
	relation, known := map[mind.Label]string{mind.Supported: "supports", mind.Challenged: "challenges", mind.Unrelated: "is unrelated to"}[label]
	if !known {
		return "", fault.Invalid("that is not one of the judgements", "use a button on the page")
	}
	_, err := mine(ctx).Judge(ctx, app.Judgement{Key: e.Key, Item: form.Get("item"), Label: label, Quote: form.Get("quote")})
	return "Noted that the passage " + relation + " " + quoted(e.Value) + ".", err
}

// undo refuses an old notice, or a second press, since either would reverse some other change.
func (s *server) undo(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	change, _ := strconv.ParseInt(r.PostForm.Get("change"), 10, 64) // 0 is no change
	undone, err := mine(r.Context()).UndoChange(r.Context(), change)
	switch {
	case err != nil:
		s.fail(w, r, err)
	case undone.Status == mind.Undone: // its page is gone
		s.redirect(w, r, "/", "Undone: "+quoted(undone.Value)+" is no longer held.")
	default:
		s.redirect(w, r, r.PostForm.Get("back"), "Undone: "+quoted(undone.Value)+" is as it was.")
	}
}
