package vibe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// A Setting is one option, its value and the layer that it came from.
type Setting struct {
	Key     string `json:"key"`
	Value   any    `json:"value"`
	Source  string `json:"source"`
	Meaning string `json:"meaning"`
}

// Settings are some or all of the options.
type Settings struct {
	Settings []Setting         `json:"settings"`
	Files    map[string]string `json:"files"` // by source
	Warnings []string          `json:"warnings,omitempty"`
}

// Configure shows every setting, or the one named. Given a value, it first sets
// that one in the runtime layer, which all processes share; "reset" takes it out.
func (v *Vibe) Configure(name, value string) (Settings, error) {
	keys := rhythm.Keys
	if name != "" || value != "" {
		key, ok := rhythm.FindKey(name)
		if !ok {
			var names []string
			for _, key := range keys {
				names = append(names, key.Name)
			}
			return Settings{}, fault.Invalid(fmt.Sprintf("there is no setting %q", display.Short(name, 60)), "use one of "+strings.Join(names, ", "))
		}
		keys = []rhythm.Key{key}
	}
	if value != "" {
		if err := v.override(keys[0], value); err != nil {
			return Settings{}, err
		}
	}
	c := v.configuration()
	shown := Settings{Files: c.files, Warnings: c.problems}
	for _, key := range keys {
		shown.Settings = append(shown.Settings, Setting{key.Name, key.Typed(c.values[key.Name]), cmp.Or(c.sources[key.Name], fromDefault), key.Meaning})
	}
	return shown, nil
}

func (v *Vibe) override(key rhythm.Key, text string) error {
	reset := strings.EqualFold(text, "reset")
	value, err := key.Parse(text)
	if err != nil && !reset {
		return err
	}
	_, err = lookBack(v, func(*turn) (any, error) {
		current := configuration{values: rhythm.Settings{}, sources: map[string]string{}, files: map[string]string{}}
		current.read(v, fromRuntime, v.path(runtimeFile))
		current.values[key.Name] = value
		if reset {
			delete(current.values, key.Name)
		}
		overrides := map[string]any{}
		for name, value := range current.values {
			key, _ := rhythm.FindKey(name)
			overrides[name] = key.Typed(value)
		}
		return nil, writeJSON(v.path(runtimeFile), overrides)
	})
	return err
}

func writeJSON(path string, value any) error {
	return private.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// A Rulebook is the rules in force, and the facts that a rule can name.
type Rulebook struct {
	Rules    []rhythm.Rule `json:"rules"`
	Facts    []string      `json:"facts"`
	Warnings []string      `json:"warnings,omitempty"`
}

// Rules returns the rules in force.
func (v *Vibe) Rules() Rulebook {
	c := v.configuration()
	book := Rulebook{Rules: c.rules, Warnings: c.problems}
	for _, fact := range v.facts() {
		book.Facts = append(book.Facts, fact.Name)
	}
	return book
}
