package sharedentry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A field is one setting in a file: a text, or a list of them.
type field struct {
	name string
	text *string
	list *[]string
}

func (f field) texts() []string {
	if f.list != nil {
		return *f.list
	} else if *f.text == "" {
		return nil
	}
	return []string{*f.text}
}

// written is an entry as a file has it. It has no place for evidence, reasons or history.
type written struct {
	mind.Content
	kind, confidence, reviewBy, writtenIn string
	parties, deadlines                    []string
}

func (w *written) fields() []field {
	fields := []field{
		{name: "kind", text: &w.kind}, {name: "value", text: &w.Value}, {name: "alternatives", list: &w.Alternatives}, {name: "confidence", text: &w.confidence},
		{name: "framing", text: &w.Framing}, {name: "next", text: &w.Next}, {name: "revise_if", list: &w.ReviseIf},
	}
	for kind, list := range w.Listed {
		fields = append(fields, field{name: kind.Field, list: list})
	}
	return append(fields, []field{
		{name: "from", list: &w.From}, {name: "cues", list: &w.Cues}, {name: "expect_from", list: &w.parties}, {name: "by", list: &w.deadlines},
		{name: "review_by", text: &w.reviewBy}, {name: "rests_on", list: &w.RestsOn}, {name: "stakes", list: &w.Stakes}, {name: "cites", list: &w.Cites},
		{name: "connects", list: &w.Connects}, {name: "enables", text: &w.Enables}, {name: "routed_to", text: &w.RoutedTo}, {name: "written_in", text: &w.writtenIn},
	}...)
}

func fieldsOf(e *mind.Entry) []field {
	w := &written{Content: e.Content, kind: string(e.Kind)}
	if e.Kind.Confident() {
		w.confidence = strconv.FormatFloat(e.Confidence, 'f', -1, 64)
	}
	if !e.ReviewBy.IsZero() {
		w.reviewBy = e.ReviewBy.Format(time.DateOnly)
	}
	for _, rule := range e.Expects {
		w.parties, w.deadlines = append(w.parties, rule.Arg), append(w.deadlines, rule.By.Add(-time.Second).Format(time.DateOnly))
	}
	if e.WrittenIn != nil {
		if name, err := filepath.Rel(e.Dir, e.WrittenIn.Path); err == nil && filepath.IsLocal(name) {
			w.writtenIn = (&mind.Place{Path: filepath.ToSlash(name), Line: e.WrittenIn.Line}).String()
		}
	}
	return w.fields()
}

// inField is an error in one setting.
type inField struct {
	name string
	error
}

var byteOrderMark = []byte("\ufeff")

func parse(root, name string, text []byte, now time.Time) (e mind.Entry, err error) {
	var given map[string]any
	if err := cmp.Or(CheckName(name), toml.Unmarshal(bytes.TrimPrefix(text, byteOrderMark), &given)); err != nil {
		return e, err
	}
	w := &written{}
	fields := w.fields()
	for _, key := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == fieldName(key) })
		if i < 0 {
			var names []string
			for _, f := range fields {
				names = append(names, f.name)
			}
			return e, inField{fieldName(key), fault.Invalid(fmt.Sprintf("%.40q is not a field", key), "use "+strings.Join(names, ", "))}
		}
		if err := fields[i].set(given[key]); err != nil {
			return e, inField{fields[i].name, err}
		}
	}
	change, err := w.change(root, now)
	if change.Key = name; err != nil {
		return e, err
	}
	applied, err := mind.Apply(nil, change, mind.Mark{Seq: 1, At: now})
	if err != nil {
		return e, err
	}
	e = applied.Revision().Entry
	e.Shared = &mind.Sharing{Name: name}
	return e, nil
}

func fieldName(typed string) string { return strings.ReplaceAll(strings.ToLower(typed), "-", "_") }

// set takes a lone text for a list of one, and numbers and dates without their quotes.
func (f field) set(value any) error {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	} else if f.list == nil {
		return fault.Invalid(f.name+" is not a list", "give one text")
	}
	for _, value := range values {
		switch value.(type) {
		case map[string]any, []any:
			return fault.Invalid(f.name+" has a table or a list inside it", "give only texts")
		}
		if f.list != nil {
			*f.list = append(*f.list, fmt.Sprint(value))
		} else {
			*f.text = fmt.Sprint(value)
		}
	}
	return nil
}

func (w *written) change(root string, now time.Time) (c mind.Change, err error) {
	c = mind.Change{Action: mind.Hold, Origin: mind.Origin{Kind: mind.Repository}}
	if c.Kind, err = mind.ParseKind(cmp.Or(w.kind, string(mind.Assumption))); err != nil {
		return c, inField{"kind", err}
	}
	if c.Kind == mind.Question {
		w.RoutedTo = cmp.Or(w.RoutedTo, mind.ToFirehose)
	}
	if err := CheckPaths(w.Rules); err != nil {
		return c, err
	}
	if w.writtenIn != "" {
		file, line, _ := strings.Cut(w.writtenIn, ":")
		w.WrittenIn = &mind.Place{Path: filepath.Join(root, file)}
		if w.WrittenIn.Line, _ = strconv.Atoi(line); !filepath.IsLocal(file) {
			return c, inField{"written_in", outside(file)}
		}
	}
	w.Dir, w.Project = root, root
	c.Draft = w.Draft(mind.Assumption)
	if w.confidence != "" {
		if c.Draft.Confidence, err = validate.ParseConfidence(w.confidence); err != nil {
			return c, inField{"confidence", err}
		}
	}
	for name, dates := range map[string][]string{"by": w.deadlines, "review_by": strings.Fields(w.reviewBy)} {
		for _, date := range dates {
			if _, err := time.Parse(time.DateOnly, date); err != nil { // "friday" would mean another day each week
				return c, inField{name, fault.Invalid(name+" is not a whole date", "write it like 2027-01-15")}
			}
		}
	}
	if c.Draft.Expects, err = mind.ParseExpectations(w.parties, w.deadlines, now); err != nil {
		return c, inField{"expect_from", err}
	}
	c.Draft.ReviewBy, err = mind.ParseReviewBy(w.reviewBy, now)
	return c, err
}

// CheckPaths refuses a rule that leads out of the repository.
func CheckPaths(rules tripwire.Rules) error {
	for _, rule := range rules.FileTripwires() {
		if path := rule.Path(); path != "" && (!filepath.IsLocal(strings.NewReplacer("*", "x", "?", "x").Replace(path)) || strings.HasPrefix(path, "~/")) {
			return inField{rule.Of().Field, outside(path)}
		}
	}
	return nil
}

func (e inField) Unwrap() error { return e.error }

func outside(path string) error {
	return fault.Invalid(fmt.Sprintf("%q is outside the repository", path), "give a path from its top, without ..")
}

// A setting is where a field stands in a file.
type setting struct {
	name       string
	start, end int
}

func settingsIn(text []byte) (found []setting) {
	var parser unstable.Parser
	skipped := len(text) - len(bytes.TrimPrefix(text, byteOrderMark))
	for parser.Reset(text[skipped:]); parser.NextExpression(); {
		expression := parser.Expression()
		if key := expression.Key(); key.Next() {
			at := cmp.Or(expression.Raw, key.Node().Raw) // a table's header has no range of its own
			found = append(found, setting{fieldName(string(key.Node().Data)), skipped + int(at.Offset), skipped + int(at.Offset+at.Length)})
		}
	}
	return found
}

// mistake finds the line of an error: where TOML broke, or else the field that the error names or quotes.
func mistake(name string, text []byte, err error) Mistake {
	m := Mistake{Path(name), 1, strings.TrimPrefix(err.Error(), "toml: ")}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		m.Line, _ = broken.Position()
		return m
	}
	in, _ := errors.AsType[inField](err)
	blamed := append(fault.MissingFrom(err), in.name)
	if slices.Contains(blamed, "rejected") {
		blamed = append(blamed, "alternatives")
	}
	quoted, _ := strconv.QuotedPrefix(m.Message)
	quoted, _ = strconv.Unquote(quoted)
	for _, s := range settingsIn(text) {
		at := bytes.Index(text[s.start:s.end], []byte(quoted))
		if slices.Contains(blamed, s.name) || in.name == "" && quoted != "" && at >= 0 {
			m.Line = 1 + bytes.Count(text[:s.start+max(at, 0)], []byte("\n"))
			break
		}
	}
	return m
}

// rewrite changes only the fields that differ.
func rewrite(text []byte, before, after mind.Entry) ([]byte, error) {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	old := fieldsOf(&before)
	for i, f := range fieldsOf(&after) {
		if slices.Equal(f.texts(), old[i].texts()) {
			continue
		}
		line, err := f.encoded()
		if err != nil {
			return nil, err
		}
		line = strings.ReplaceAll(line, "\n", newline)
		settings := settingsIn(text)
		if i := slices.IndexFunc(settings, func(s setting) bool { return s.name == f.name }); i >= 0 {
			rest := text[settings[i].end:]
			if line == "" {
				rest = bytes.TrimPrefix(rest, []byte(newline))
			}
			text = slices.Concat(text[:settings[i].start], []byte(line), rest)
		} else if line != "" {
			if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
				text = append(text, newline...)
			}
			text = append(text, line+newline...)
		}
	}
	return text, nil
}

func (f field) encoded() (string, error) {
	texts := f.texts()
	var value any = texts
	switch {
	case len(texts) == 0:
		return "", nil
	case f.name == "confidence":
		return f.name + " = " + texts[0], nil
	case f.list == nil:
		value = texts[0]
	}
	var line strings.Builder
	err := toml.NewEncoder(&line).SetArraysMultiline(len(texts) > 1).Encode(map[string]any{f.name: value})
	return strings.TrimSpace(line.String()), err
}
