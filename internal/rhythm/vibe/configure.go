package vibe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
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

// Configure shows every setting, or the one named. Given a value, it first saves that for good; "reset" takes it out.
func (v *Vibe) Configure(name, value string) (Settings, error) {
	return v.configure(name, value, fromRuntime)
}

// ConfigureSession is Configure for an agent. Its value lasts for the working session, and turns on no nudging or recording.
func (v *Vibe) ConfigureSession(name, value string) (Settings, error) {
	return v.configure(name, value, fromSession)
}

func (v *Vibe) configure(name, value, layer string) (Settings, error) {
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
		if err := v.override(keys[0], value, layer); err != nil {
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

func (v *Vibe) override(key rhythm.Key, text, layer string) error {
	var value *float64 // nil to reset
	if !strings.EqualFold(text, "reset") {
		parsed, err := key.Parse(text)
		if value = &parsed; err != nil {
			return err
		}
	}
	if layer == fromRuntime {
		_, err := lookBack(v, func(*turn) (any, error) {
			return nil, cmp.Or(v.setIn(runtimeFile, key, value), v.setIn(sessionSettingsFile, key, nil))
		})
		return err
	}
	if key.Personal && key.Flag && value != nil && *value != 0 {
		return fault.Refused("only the person can turn on "+key.Name, "they can run `mindful-harness vibe configure "+key.Name+" true`")
	}
	_, err := act(v, func(*turn) (any, error) { return nil, v.setIn(sessionSettingsFile, key, value) })
	return err
}

func (v *Vibe) setIn(file string, key rhythm.Key, value *float64) error {
	current := configuration{values: rhythm.Settings{}, sources: map[string]string{}, files: map[string]string{}}
	current.read(v, fromRuntime, v.path(file))
	if _, set := current.values[key.Name]; value != nil {
		current.values[key.Name] = *value
	} else if delete(current.values, key.Name); !set {
		return nil
	}
	overrides := map[string]any{}
	for name, value := range current.values {
		key, _ := rhythm.FindKey(name)
		overrides[name] = key.Typed(value)
	}
	return writeJSON(v.path(file), overrides)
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

const (
	projectFile  = ".vibe-harness.json"
	mostProblems = 10
)

// The layers that a setting can come from, weakest first.
const (
	fromDefault = "default"
	fromUser    = "user"
	fromProject = "project"
	fromRuntime = "runtime" // saved by the person's command
	fromSession = "session"
)

// A configuration is the layers resolved. What is wrong in them is left out, and listed.
type configuration struct {
	values   rhythm.Settings
	sources  map[string]string // by key
	files    map[string]string // by layer
	rules    []rhythm.Rule
	problems []string
}

func (v *Vibe) configuration() configuration {
	c := configuration{values: rhythm.Defaults(), sources: map[string]string{}, files: map[string]string{}}
	c.rules = rhythm.Rules()
	c.read(v, fromUser, v.path(configFile))
	if path := findProjectFile(v.options.Project); path != "" {
		c.read(v, fromProject, path)
	}
	c.read(v, fromRuntime, v.path(runtimeFile))
	if _, err := os.Stat(v.path(sessionSettingsFile)); err == nil {
		during := c
		during.values, during.sources, during.files = maps.Clone(c.values), maps.Clone(c.sources), maps.Clone(c.files)
		during.read(v, fromSession, v.path(sessionSettingsFile))
		during.values[rhythm.NewSessionMinutes] = min(during.values[rhythm.NewSessionMinutes], c.values[rhythm.NewSessionMinutes]) // or it could outlast the session
		if t, err := v.load(during); err == nil && t.running() {
			c = during
		}
	}
	if more := len(c.problems) - mostProblems; more > 0 {
		c.problems = append(c.problems[:mostProblems], fmt.Sprintf("the settings have more problems (%d)", more))
	}
	c.problems = slices.Clip(c.problems)
	return c
}

func findProjectFile(dir string) string {
	if dir == "" {
		return ""
	}
	dir, _ = filepath.Abs(dir) // fails only if the working folder is gone
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, projectFile)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (c *configuration) read(v *Vibe, layer, path string) {
	c.files[layer] = path
	complain := func(problem any) { c.problems = append(c.problems, fmt.Sprintf("%s: %v", path, problem)) }
	data, err := readFile(path, largestConfig)
	if err != nil {
		c.problems = append(c.problems, err.Error())
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) != nil {
		complain(`it is not a JSON object, and is ignored; write it like {"nudges.cooldown_minutes": 20}`)
		return
	}
	flat := flatten(object)
	for _, name := range slices.Sorted(maps.Keys(flat)) {
		key, known := rhythm.FindKey(name)
		switch {
		case name == "rules" && layer == fromUser:
			c.amend(flat[name], v.facts(), complain)
		case name == "rules", key.Personal && layer == fromProject:
			complain(mention(name) + " is ignored here; only you can set it, in " + v.path(configFile))
		case !known:
			complain(mention(name) + " is not a setting, and is ignored; `vibe configure` lists them")
		default:
			if value, err := key.Parse(strings.Trim(string(flat[name]), `"`)); err != nil {
				complain(err)
			} else {
				c.values[key.Name], c.sources[key.Name] = value, layer
			}
		}
	}
}

func (c *configuration) amend(list json.RawMessage, facts []rhythm.Fact, complain func(any)) {
	var written []json.RawMessage
	if json.Unmarshal(list, &written) != nil {
		complain("rules is not a list, and is ignored; put the rules in [ ]")
		return
	}
	var refused []error
	c.rules, refused = rhythm.Amend(written, facts)
	for _, err := range refused {
		complain(err)
	}
}

// flatten reads {"nudges": {"push": true}} as {"nudges.push": true}.
func flatten(object map[string]json.RawMessage) map[string]json.RawMessage {
	flat := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		var group map[string]json.RawMessage
		if name == "rules" || json.Unmarshal(object[name], &group) != nil || group == nil {
			flat[name] = object[name]
			continue
		}
		for inner, value := range group {
			flat[name+"."+inner] = value
		}
	}
	return flat
}

// mention repeats a name only if it is shaped like a key: warnings reach the
// agent, and a project's file may have been written by anyone.
func mention(name string) string {
	if name == "" || len(name) > 40 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._") != "" {
		return "an oddly named key"
	}
	return name
}
