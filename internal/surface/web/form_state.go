package web

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// An entryForm is the form that adds or revises an entry, as it stands.
type entryForm struct {
	Kind   mind.Kind
	Words  kindWording
	Kinds  []kindTab
	Groups []*formGroup
	Base   int      // the revision that was read, or mind.OnlyNew
	Entry  *app.Why // nil for a new one

	Problem     string // one that belongs to no field
	Taken       string // the key that a new entry cannot have
	Conflict    *formConflict
	Preview     app.Preview
	Untried     bool              // there is no preview yet
	Carried     map[string]string // typed for another kind of entry, in fields that this one lacks
	Foundations []app.Entry       // that it could rest on

	held      map[string]string // by field, what the entry has now
	suggested string            // an alternative that the open alert's quote offers
}

type kindTab struct {
	Kind    mind.Kind
	Name    string
	Current bool
}

// A formConflict is what was changed elsewhere while the form was open.
type formConflict struct {
	Revisions []app.Revision
	Changes   []formChange
}

type formChange struct {
	Label, Now string
	Clashes    bool // with something typed here
}

func (f *entryForm) fields(yield func(*formField) bool) {
	for _, group := range f.Groups {
		for _, field := range group.Fields {
			if !yield(field) {
				return
			}
		}
	}
}

// field returns a field by name, or a blank one if this form has none.
func (f *entryForm) field(name string) *formField {
	for field := range f.fields {
		if field.Name == name {
			return field
		}
	}
	return &formField{}
}

// fill shows what is held, and over it what was typed.
func (f *entryForm) fill(typed url.Values) {
	f.Carried = map[string]string{}
	for _, kind := range mind.Kinds {
		for field := range (&entryForm{Groups: formGroups(kind, false)}).fields {
			if text := typed.Get(field.Name); f.Entry == nil && text != "" && f.field(field.Name).Name == "" {
				f.Carried[field.Name] = text
			}
		}
	}
	for field := range f.fields {
		field.Value = f.held[field.Name]
		field.Read = cmp.Or(typed.Get("read_"+field.Name), field.digest(field.Value))
		if typed.Has(field.Name) {
			field.Value = strings.ReplaceAll(typed.Get(field.Name), "\r\n", "\n")
		} else if field.Name == "alternatives" && f.suggested != "" {
			field.Value = strings.Join(validate.Distinct(append(typedLines(field.Value), f.suggested)), "\n") + "\n"
			field.Hint = "The quote suggests the last one. Two make it a belief."
		}
	}
}

// Faulty returns the fields that have a problem.
func (f *entryForm) Faulty() []*formField {
	return slices.DeleteFunc(slices.Collect(f.fields), func(field *formField) bool { return field.Problem == "" })
}

// arrange opens the folds that hold something, and offers a stored choice that is not a usual one.
func (f *entryForm) arrange() {
	for _, group := range f.Groups {
		for _, field := range group.Fields {
			group.Open = group.Open || field.Value != "" || field.Problem != ""
			if field.Choices != nil && field.Value != "" && !slices.ContainsFunc(field.Choices, func(c formChoice) bool { return c.Value == field.Value }) {
				field.Choices = append(field.Choices, formChoice{field.Value, field.Value})
			}
		}
	}
}

// merge takes in what was changed elsewhere, except where something else was typed here.
func (f *entryForm) merge() {
	f.Conflict = &formConflict{Revisions: slices.DeleteFunc(slices.Clone(f.Entry.Revisions), func(r app.Revision) bool { return r.Revision <= f.Base })}
	f.Base = f.Entry.Revision
	for field := range f.fields {
		now := f.held[field.Name]
		if theirs, ours := field.digest(now), field.digest(field.Value); theirs != field.Read {
			f.Conflict.Changes = append(f.Conflict.Changes, formChange{field.Label, now, ours != field.Read && ours != theirs})
			if ours == field.Read {
				field.Value = now
			}
			field.Read = theirs
		}
	}
}

// explain puts a refusal beside the fields that can mend it.
func (f *entryForm) explain(err error) {
	for _, name := range fault.MissingFrom(err) {
		f.explainMissing(name, err)
	}
	if fault.MissingFrom(err) == nil {
		f.blamed(err).Problem = formSentence(err)
	}
	if len(f.Faulty()) == 0 {
		f.Problem = formSentence(err)
	}
}

func (f *entryForm) explainMissing(name string, err error) {
	switch name {
	case "alternatives", "rejected":
		field, what := f.field("alternatives"), "alternatives"
		if name == "rejected" {
			what = "options that you passed over"
		}
		n := len(validate.Distinct(typedLines(field.Value), f.field("value").Value))
		field.Problem = fmt.Sprintf("Give at least two %s, one on each line; this has %d. Repeats and copies of your own answer do not count.", what, n)
	case "revise_if":
		f.field("if_mentions").Problem = "Say what would reverse this: a phrase here, or a number or your own words below."
	case "next":
		f.field(name).Problem = "Say what the step after this one is."
	default:
		f.field(name).Problem = formSentence(err)
	}
}

// blamed finds the field that a refusal speaks of.
func (f *entryForm) blamed(err error) *formField {
	cause := err.Error()
	names := []string{"stakes"}
	for kind := range new(tripwire.Rules).Listed {
		names = append(names, kind.Field)
	}
	for _, name := range names {
		for _, line := range typedLines(f.field(name).Value) {
			if strings.HasPrefix(cause, strconv.Quote(line)+" ") && !strings.Contains(cause, " cannot rest on ") {
				return f.field(name)
			}
		}
	}
	switch {
	case strings.HasPrefix(cause, "the key "):
		return f.field("key")
	case strings.HasPrefix(cause, "a sender "):
		return f.field("from")
	case strings.HasPrefix(cause, "resting ") || strings.Contains(cause, " cannot rest on "):
		return f.field("rests_on")
	}
	return &formField{}
}

// formSentence writes a fault as one or two sentences.
func formSentence(err error) string {
	parts := []string{forPage(err.Error())}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		if remedy, has := strings.CutPrefix(parts[0], known.Cause+"; "); has {
			parts = []string{known.Cause, remedy}
		}
	}
	for i, part := range parts {
		parts[i] = display.Capitalised(strings.TrimSuffix(part, ".")) + "."
	}
	return strings.Join(parts, " ")
}

// Alert is the entry's open alert, which the form shows so that a change of mind can answer it.
func (f *entryForm) Alert() *card {
	if f.Entry == nil || f.Entry.OpenAlert == nil {
		return nil
	}
	return &card{Case: app.Case{Why: *f.Entry}}
}

// Watchable reports whether the form has tripwires to preview.
func (f *entryForm) Watchable() bool { return f.field("if_number").Name != "" }

// formTexts writes an entry's content as the form's fields hold it.
func formTexts(c mind.Content, zone *time.Location) map[string]string {
	texts := map[string]string{
		"value": c.Value, "next": c.Next, "enables": c.Enables, "framing": c.Framing, "routed_to": c.RoutedTo,
		"confidence": fmt.Sprintf("%.4g%%", c.Confidence*100), "stakes": strings.Join(c.Stakes, ", "),
	}
	if !c.ReviewBy.IsZero() {
		texts["review_by"] = c.ReviewBy.In(zone).Format(time.DateOnly)
	}
	var parties, dates []string
	for _, rule := range c.Expects {
		parties, dates = append(parties, rule.Arg), append(dates, rule.By.In(zone).Format(time.DateOnly))
	}
	for name, list := range map[string][]string{
		"alternatives": c.Alternatives, "connects": c.Connects, "revise_if": c.ReviseIf, "cites": c.Cites, "rests_on": c.RestsOn, "cues": c.Cues,
		"from": c.From, "expect_from": parties, "expect_by": dates,
	} {
		texts[name] = strings.Join(list, "\n")
	}
	for kind, list := range c.Listed {
		texts[kind.Field] = strings.Join(*list, "\n")
	}
	return texts
}

// typedLines returns the lines that are not blank, and never nil, since nil keeps a field.
func typedLines(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// digest is equal for texts that a browser could have turned into one another.
func (f *formField) digest(text string) string {
	separator := "\n"
	if f.Rows == 0 { // a one-line control drops line breaks
		text, separator = strings.NewReplacer("\r", "", "\n", "").Replace(text), ""
	}
	sum := sha256.Sum256([]byte(strings.Join(typedLines(text), separator)))
	return hex.EncodeToString(sum[:6])
}

// draft has only the fields that differ from what is held, so that the rest
// survive exactly. A field that cannot be read is given its Problem.
func (f *entryForm) draft(now time.Time) (d mind.Draft) {
	texts := map[string]**string{"value": &d.Value, "next": &d.Next, "enables": &d.Enables, "framing": &d.Framing, "routed_to": &d.RoutedTo}
	lists := map[string]*[]string{
		"alternatives": &d.Alternatives, "connects": &d.Connects, "revise_if": &d.ReviseIf, "cites": &d.Cites, "rests_on": &d.RestsOn, "cues": &d.Cues,
		"from": &d.From, "stakes": &d.Stakes,
	}
	for kind, list := range d.Listed {
		lists[kind.Field] = list
	}
	for field := range f.fields {
		if field.digest(field.Value) == field.digest(f.held[field.Name]) {
			continue
		}
		var err error
		switch name, typed := field.Name, strings.TrimSpace(field.Value); {
		case texts[name] != nil:
			*texts[name] = &typed
		case lists[name] != nil:
			*lists[name] = typedLines(typed)
		case name == "confidence" && typed != "":
			d.Confidence, err = validate.ParseConfidence(typed)
		case name == "review_by":
			d.ReviewBy, err = mind.ParseReviewBy(typed, now)
		case name == "expect_from" || name == "expect_by":
			field = f.field("expect_by")
			d.Expects, err = mind.ParseExpectations(typedLines(f.field("expect_from").Value), typedLines(field.Value), now)
		}
		if err != nil {
			field.Problem = formSentence(err)
		}
	}
	return d
}
