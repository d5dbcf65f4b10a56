// Package playground is the browser demo without the browser: submitted forms
// go in, and parts of the page come out. Every rule is the core's own.
package playground

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A RecordSet keeps one text between visits. Load gives "" if there is none.
type RecordSet interface {
	Load() (text string, ok bool)
	Save(text string) (ok bool)
}

// A Page is one open tab.
type Page struct {
	section RecordSet
	export  string     // the whole Mind
	unsaved bool       // the section is missing, or behind export
	form    mind.Entry // what the form is revising, or only the kind that it makes
	reason  string     // typed at an alert, and carried to the revision
	covers  []string   // what that alert showed
	message string     // what the message box starts with
}

// A Reply is what the browser must do after an event.
type Reply struct {
	Parts    map[string]string // HTML for each element id
	Focus    string            // an element id
	Refused  bool              // so the form keeps what was typed
	Download string
}

// An outcome is what an event has to say, and in which part of the page.
type outcome struct {
	place, words, focus string
	refused             bool
}

// New returns a page that keeps its Mind on section.
func New(section RecordSet) *Page {
	return &Page{section: section, form: mind.Entry{Kind: mind.Belief}}
}

// Handle does what a form asks. An empty form only draws the page.
func (p *Page) Handle(form url.Values, now time.Time) (Reply, error) {
	// Another tab may have written since the last event.
	if saved, ok := p.section.Load(); ok && !p.unsaved {
		p.export = saved
	} else {
		p.unsaved = true
	}
	var reply Reply
	var out outcome
	var err error
	n, damage := openNotebook(p.export)
	switch do := form.Get("do"); {
	case do == "export":
		reply.Download = p.export
		out = outcome{place: "top", words: "To carry on in the real tool, run: mindful-harness import mind.jsonl"}
	case do == "afresh":
		*p = *New(p.section)
		p.unsaved = !p.section.Save("")
		n, damage, out = &notebook{}, nil, outcome{focus: "example"}
	case do != "" && damage != nil:
		out = outcome{focus: "damage", refused: true}
	case do != "":
		if out, err = p.act(n, form, now); err != nil {
			out.words, out.focus, out.refused = err.Error(), out.place+"-said", true
			n, damage = openNotebook(p.export)
		} else if p.export, err = n.export(); err != nil {
			return Reply{}, err
		} else {
			p.unsaved = !p.section.Save(p.export)
		}
	}
	reply.Focus, reply.Refused = out.focus, out.refused
	reply.Parts, err = p.draw(n, out, damage, now)
	return reply, err
}

func (p *Page) act(n *notebook, form url.Values, now time.Time) (out outcome, err error) {
	switch do := form.Get("do"); do {
	case "example":
		if !n.empty() {
			return outcome{place: "top"}, fault.Refused("this Mind is no longer empty", "start afresh to load the example")
		}
		p.message = exampleNext
		return outcome{place: "top", focus: "alert-0"}, n.example(now)
	case "kind":
		kind, err := mind.ParseKind(form.Get("kind"))
		p.form = mind.Entry{Kind: cmp.Or(kind, p.form.Kind)}
		return outcome{place: "hold", focus: "value"}, err
	case "edit":
		e := n.entry(form.Get("key"))
		if e == nil {
			return outcome{place: "top"}, mind.NoSuchEntry(form.Get("key"))
		}
		p.form, p.reason, p.covers = *e, form.Get("reason"), form["covers"]
		return outcome{focus: "value"}, nil
	case "hold":
		return p.hold(n, form, now)
	case "read":
		return p.read(n, form.Get("message"), now)
	default:
		base, _ := strconv.Atoi(form.Get("base")) // 0 stands for the current revision
		r, err := n.change(mind.Change{
			Action: mind.Action(do), Key: form.Get("key"), Base: base, Reason: form.Get("reason"), Answer: form.Get("answer"), Shown: form["covers"],
		}, now)
		if form.Has("reason") {
			return outcome{place: "top", focus: "top-said", words: fmt.Sprintf("Your answer about %s is on record.", r.Entry.Key)}, err
		}
		return outcome{place: "top", focus: anchor(r.Entry)}, err
	}
}

func (p *Page) hold(n *notebook, form url.Values, now time.Time) (outcome, error) {
	out := outcome{place: "hold", focus: "hold-said"}
	draft, err := draftFrom(form, p.form.Revision > 0)
	if err != nil {
		return out, err
	}
	r, err := n.change(mind.Change{
		Action: mind.Hold, Kind: p.form.Kind, Key: cmp.Or(p.form.Key, strings.TrimSpace(form.Get("key"))),
		Base: cmp.Or(p.form.Revision, mind.OnlyNew), Draft: draft, Reason: form.Get("reason"), Shown: p.covers,
	}, now)
	if broken, ok := errors.AsType[*fault.Error](err); ok && broken.Code == fault.CodeStale {
		err = fault.Refused(broken.Cause, "press Revise on it to see it as it is now")
	}
	if err != nil {
		return out, err
	}
	p.form = mind.Entry{Kind: p.form.Kind}
	out.words = fmt.Sprintf("Added to your %s below.", r.Entry.Kind.Plural())
	if r.Action != mind.Create {
		out.words = "Updated. The earlier version stays on record."
	}
	out.focus = cmp.Or(alertFor(n.state(now), r.Entry.Key), out.focus)
	return out, nil
}

func (p *Page) read(n *notebook, message string, now time.Time) (outcome, error) {
	out := outcome{place: "read", focus: "read-said", words: "Read. It brings nothing new about what you hold."}
	found, err := n.read(message, now)
	if err != nil {
		return out, err
	}
	p.message = ""
	if i := slices.IndexFunc(found, func(ev mind.Evidence) bool { return ev.Label == mind.Tripped }); i >= 0 {
		out.words, out.focus = "Read. A tripwire fired.", alertFor(n.state(now), found[i].Key)
	} else if len(found) > 0 {
		out.words = fmt.Sprintf("Read. Nothing tripped, but it bears on %s: see the quote below.", found[0].Key)
	}
	return out, nil
}
