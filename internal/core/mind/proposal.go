package mind

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Proposal is a revision that someone who may not make it suggests. It rides
// on a challenge, so whatever answers that answers the proposal too.
type Proposal struct {
	ID    string `json:"id"`
	Draft Draft  `json:"draft"`
	// Summary says in words everything that accepting it would change.
	Summary string `json:"summary"`
}

// Propose checks that d would pass the locks on e, and would change something.
func Propose(e Entry, d Draft, at Mark) (*Proposal, error) {
	applied, err := Apply(&e, Change{Action: Hold, Key: e.Key, Kind: e.Kind, Draft: d, Origin: Origin{Kind: Human}}, at)
	if err != nil {
		return nil, err
	}
	summary := strings.Join(differences(e.Content, applied.revision.Entry.Content), "; ")
	if summary == "" {
		return nil, nil
	}
	encoded, _ := json.Marshal(d) // the locks have refused a NaN
	sum := sha256.Sum256(encoded)
	return &Proposal{ID: hex.EncodeToString(sum[:3]), Draft: d, Summary: summary}, nil
}

// differences compares JSON forms, so that no field can be changed without being named.
func differences(before, after Content) (changes []string) {
	fields := func(c Content) (byName map[string]any) {
		encoded, _ := json.Marshal(c) // checked content always encodes
		_ = json.Unmarshal(encoded, &byName)
		return byName
	}
	was, is := fields(before), fields(after)
	for name := range was {
		if is[name] == nil {
			changes = append(changes, "no "+spaced(name))
		}
	}
	for name, value := range is {
		switch {
		case name == "value" || reflect.DeepEqual(value, was[name]):
		case name == "confidence":
			changes = append(changes, fmt.Sprintf("confidence %.4g%%", 100*after.Confidence))
		default:
			changes = append(changes, spaced(name)+" "+inWords(value))
		}
	}
	slices.Sort(changes)
	if before.Value != after.Value {
		changes = slices.Insert(changes, 0, inWords(after.Value))
	}
	return changes
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

// inWords writes a decoded JSON value for a person. Texts are quoted, so that none can pass for another change.
func inWords(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case []any:
		for _, each := range value {
			parts = append(parts, inWords(each))
		}
		return strings.Join(parts, " and ")
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, spaced(name)+" "+inWords(value[name]))
		}
		return strings.Join(parts, ", ")
	}
	return fmt.Sprint(value)
}
