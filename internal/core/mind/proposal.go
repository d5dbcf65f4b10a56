package mind

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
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
	fields := func(c Content) (byName map[string]json.RawMessage) {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(c) // checked content always encodes
		_ = json.Unmarshal([]byte(encoded.String()), &byName)
		return byName
	}
	was, is := fields(before), fields(after)
	for name := range was {
		if is[name] == nil {
			changes = append(changes, "no "+name)
		}
	}
	for name, value := range is {
		if string(value) != string(was[name]) && name != "value" {
			changes = append(changes, fmt.Sprintf("%s %s", name, value))
		}
	}
	slices.Sort(changes)
	if before.Value != after.Value {
		changes = slices.Insert(changes, 0, string(is["value"]))
	}
	return changes
}
