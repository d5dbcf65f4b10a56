package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const (
	seeDocument = Prefix + "/openapi.json says what this route takes"
	nameLength  = 80
)

// A parameter is one name in a query.
type parameter struct {
	name, form, help   string // form is a JSON type
	choices            []any  // for the document
	least, usual, most int    // of an integer
}

var (
	offset   = parameter{name: "offset", form: "integer", help: "How many to skip", most: math.MaxInt32}
	limit    = parameter{name: "limit", form: "integer", help: "How many to give", least: 1, usual: 50, most: 200}
	best     = parameter{name: "limit", form: "integer", help: "How many to give", least: 1, usual: 10, most: 200}
	query    = parameter{name: "query", form: "string", help: "Any text; it can be left out if there is a filter"}
	sender   = parameter{name: "sender", form: "string", help: "Only items from this address, domain or name"}
	firstDay = parameter{name: "since", form: "string", help: "Only items written on or after this date"}
	lastDay  = parameter{name: "until", form: "string", help: "Only items written on or before this date"}
	since    = parameter{name: "since", form: "string", help: "A date, such as 2026-12-01 or monday; by default, the last brief"}
	kind     = parameter{name: "kind", form: "string", choices: kindNames(), help: "Only the entries of this kind"}
	as       = parameter{name: "as", form: "string", choices: []any{"agent"}, help: "Act with no more than an agent's rights"}
	openOnly = parameter{name: "open", form: "boolean", help: "Only the entries that are open"}
	source   = parameter{name: "source", form: "string", help: "Only the items of this source"}
)

func checkQuery(raw string, known []parameter) error {
	given, err := url.ParseQuery(raw)
	if err != nil {
		return fault.Invalid("the query cannot be read", "percent-encode its values")
	}
	for name := range given {
		if !slices.ContainsFunc(known, func(p parameter) bool { return p.name == name }) {
			return fault.Invalid(fmt.Sprintf("there is no parameter %q", display.Short(name, nameLength)), seeDocument)
		}
	}
	for _, p := range known {
		if err := p.check(given.Get(p.name)); err != nil {
			return err
		}
	}
	return nil
}

func (p parameter) check(text string) error {
	n, err := strconv.Atoi(text)
	switch {
	case text == "":
	case p.form == "integer" && (err != nil || n < p.least || n > p.most):
		return fault.Invalid(p.name+" is out of range", fmt.Sprintf("give a whole number from %d to %d", p.least, p.most))
	case p.name == as.name && text != "agent":
		return fault.Invalid("as takes only agent", "give that, or leave it out")
	case p.form == "boolean" && text != "true" && text != "false":
		return fault.Invalid(p.name+" is neither true nor false", "give one of those")
	}
	return nil
}

func (r request) text(p parameter) string { return r.URL.Query().Get(p.name) }

func (r request) number(p parameter) int {
	if n, err := strconv.Atoi(r.text(p)); err == nil {
		return n
	}
	return p.usual
}

func (r request) body() (*json.Decoder, error) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, errors.Join(fault.Invalid("the body was cut short", "send it again"), err)
	}
	if !utf8.Valid(data) {
		return nil, fault.Invalid("the body is not UTF-8", "send it in that encoding, uncompressed")
	}
	return json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))), nil
}

// decode refuses a field that it does not know, so that a misspelt one is not lost.
func (r request) decode(in any) error {
	body, err := r.body()
	if err != nil {
		return err
	}
	body.DisallowUnknownFields()
	if err := body.Decode(in); err != nil {
		return unreadable(err)
	}
	if _, err := body.Token(); !errors.Is(err, io.EOF) {
		return fault.Invalid("the body goes on after its JSON object", "send one object")
	}
	return nil
}

func unreadable(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fault.Invalid("the body is not a JSON object", seeDocument)
		}
		return fault.Invalid(fmt.Sprintf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Draft."), wrong.Value), seeDocument)
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fault.Invalid(fmt.Sprintf("%q is not a time", display.Short(wrong.Value, nameLength)), "write it like 2026-12-21T09:00:00+01:00")
	}
	if errors.Is(err, io.EOF) {
		return fault.Invalid("the body is empty", seeDocument)
	}
	return fault.Invalid("the JSON cannot be read: "+display.Short(strings.TrimPrefix(err.Error(), "json: "), nameLength), seeDocument)
}

func kindNames() (names []any) {
	for _, kind := range mind.Kinds {
		names = append(names, string(kind))
	}
	return names
}
