package vibe

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// Erased says what is gone.
type Erased struct {
	Erased []string `json:"erased"`
}

// Erase deletes all heart and conversation data, with what their rules left
// in other files. With all, it deletes the history of sessions too.
func (v *Vibe) Erase(all bool) (Erased, error) {
	layers := errors.Join(v.eraseBody(), v.eraseDialogue())
	done, err := update(v, func(t *turn) (Erased, error) {
		err := v.discard(pastFile, pastFile+".new", stateFile+".damaged")
		if all {
			t.Session, t.LastNudge, t.BreakNote = rhythm.Session{}, rhythm.Given{}, ""
			err = errors.Join(err, v.discard(recordsFile, historyFile, traceFile, exportsFolder, missedFolder))
			return Erased{[]string{"heart", "conversation", "history"}}, err
		}
		return Erased{[]string{"heart", "conversation"}}, errors.Join(err, t.scrub())
	})
	return done, errors.Join(layers, err)
}

func (v *Vibe) discard(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, private.Explain(os.RemoveAll(v.path(name))))
	}
	return err
}

// A scrubber knows which rules are sensed. One that it does not know was a
// person's own and has been removed since, so it may have been.
type scrubber map[string]bool

func (s scrubber) drops(rule any) bool {
	name, _ := rule.(string)
	sensed, known := s[name]
	return name != "" && (sensed || !known)
}

func (t *turn) scrub() error {
	v := t.vibe
	s := scrubber(rhythm.Sensed(t.config.rules, slices.Concat(v.bodyFacts(), v.dialogueFacts())))
	if s.drops(t.LastNudge.Rule) {
		t.LastNudge = rhythm.Given{At: t.LastNudge.At} // the cooldown goes on
	}
	t.Session.Nudges = slices.DeleteFunc(t.Session.Nudges, func(n rhythm.Given) bool { return s.drops(n.Rule) })
	err := errors.Join(s.file(v.path(traceFile)), s.file(v.path(recordsFile)))
	exports, listing := os.ReadDir(v.path(exportsFolder))
	if !errors.Is(listing, fs.ErrNotExist) {
		err = errors.Join(err, private.Explain(listing))
	}
	for _, export := range exports {
		if export.Type().IsRegular() && strings.HasSuffix(export.Name(), ".json") {
			err = errors.Join(err, s.file(filepath.Join(v.path(exportsFolder), export.Name())))
		}
	}
	return err
}

// file rewrites a file of JSON, or of JSON lines, if it has anything to drop.
func (s scrubber) file(path string) error {
	data, err := readFile(path, largestLog)
	if err != nil {
		return err
	}
	parts, indent := slices.Collect(bytes.Lines(data)), ""
	if filepath.Ext(path) == ".json" {
		if !bytes.Contains(data, []byte(rhythm.BackOff+`"`)) && !s.mentioned(data) {
			return nil // Vibe Harness wrote it, or no rule was tried
		}
		parts, indent = [][]byte{data}, "  "
	}
	var kept bytes.Buffer
	encoder := json.NewEncoder(&kept)
	encoder.SetIndent("", indent)
	for _, part := range parts {
		var value any
		if json.Unmarshal(part, &value) == nil {
			err = errors.Join(err, encoder.Encode(s.clean(value)))
		} else if !s.mentioned(part) {
			kept.Write(part)
		}
	}
	if err != nil || bytes.Equal(kept.Bytes(), data) {
		return err
	}
	return private.Write(path, func(w io.Writer) error {
		_, err := kept.WriteTo(w)
		return err
	})
}

func (s scrubber) mentioned(data []byte) bool {
	for name, sensed := range s {
		if sensed && bytes.Contains(data, []byte(`"`+name+`"`)) {
			return true
		}
	}
	return false
}

// clean takes the sensed rules' entries out of every list, and their names out of what they defeated.
func (s scrubber) clean(value any) any {
	switch value := value.(type) {
	case []any:
		value = slices.DeleteFunc(value, func(item any) bool {
			entry, _ := item.(map[string]any)
			return s.drops(entry["rule"])
		})
		for i := range value {
			value[i] = s.clean(value[i])
		}
		return value
	case map[string]any:
		if s.drops(value["defeated_by"]) {
			value["defeated_by"] = "erased"
		}
		for key := range value {
			value[key] = s.clean(value[key])
		}
	}
	return value
}
