package vibe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

const (
	projectFile  = ".vibe-harness.json"
	mostProblems = 10
)

// The layers that a setting can come from, weakest first.
const (
	fromDefault = "default"
	fromUser    = "user"
	fromProject = "project"
	fromRuntime = "runtime"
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
