// Package distill turns an item into claims that have been checked by code and
// tested by a second model call. It stores nothing.
package distill

import (
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// An Input is an item with what it should be read against.
type Input struct {
	Item    item.Item
	Related []mind.Entry // open questions among them can be answered, and the rest judged
	Nearest []item.Item

	// Read has the first parts of a long item, as Save was given them on an earlier try.
	Read []Result
	// Save, if set, is called with the parts so far whenever more are to come.
	Save func(parts []Result) error
}

// A Result has the claims that passed every check, and the ones that did not.
// Each quote is the item's own bytes.
type Result struct {
	Model        string        `json:"model"`
	Parts        int           `json:"parts"`
	Framework    string        `json:"framework"`
	BlindSpots   []string      `json:"blind_spots"`
	GivesOrders  bool          `json:"gives_orders"` // the verifier found words meant to steer a model
	Distinctions []Distinction `json:"distinctions"`
	Verdicts     []Verdict     `json:"verdicts"` // at most one for each entry
	Answers      []Answer      `json:"answers"`
	Proposals    []Proposal    `json:"proposals"`
	Rejections   []Rejection   `json:"rejections"`
}

// A Distinction is something that sets the item apart.
type Distinction struct {
	Text  string `json:"text"`
	Quote string `json:"quote"`
}

// A Stance is how an item bears on an entry.
type Stance string

// The stances.
const (
	Unrelated  Stance = "unrelated"
	Supports   Stance = "supports"
	Challenges Stance = "challenges"
	TriggerMet Stance = "trigger_met"
)

// A Verdict judges one related entry.
type Verdict struct {
	Key      string      `json:"key"`
	Base     int         `json:"base"` // the revision that was read
	Stance   Stance      `json:"stance"`
	Quote    string      `json:"quote"` // empty if unrelated
	Reason   string      `json:"reason"`
	Revision *mind.Draft `json:"revision,omitempty"`
}

// An Answer is what the item says to an open question.
type Answer struct {
	Key   string `json:"key"`
	Base  int    `json:"base"`
	Text  string `json:"text"`
	Quote string `json:"quote"`
}

// A Proposal is a new entry that passes the locks.
type Proposal struct {
	Kind  mind.Kind  `json:"kind"`
	Key   string     `json:"key,omitempty"` // of a belief or knowledge; it may be taken
	Draft mind.Draft `json:"draft"`
	Quote string     `json:"quote"`
}

// A Stage is the point at which a claim was rejected.
type Stage string

// The stages, in order.
const (
	AtCheck    Stage = "check"
	AtVerifier Stage = "verifier"
	AtApply    Stage = "apply"
)

// A Rejection is a claim that was turned down. Its quote may be invented.
type Rejection struct {
	Stage  Stage  `json:"stage"`
	Claim  string `json:"claim"`
	Quote  string `json:"quote"`
	Reason string `json:"reason"`
}
