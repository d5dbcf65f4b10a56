package mind

import "github.com/mindful-harness/mindful-harness/internal/core/fault"

// ErrNeedsPerson is the fault of changing a person's entry as anyone else.
var ErrNeedsPerson = fault.Refused("is a person's entry, and only a person changes it", "propose the change instead")

// An Actor is the kind of party behind a change. The surface sets it, never an input.
type Actor string

// The actors.
const (
	Human  Actor = "human"
	Agent  Actor = "agent"
	Model  Actor = "model"
	Import Actor = "import"
	// Repository is a shared entry's file, which anyone may have written, an agent too.
	Repository Actor = "repository"
)

// An Origin says who made a change, and on the strength of what.
type Origin struct {
	Kind   Actor  `json:"kind"`
	Name   string `json:"name,omitempty"` // which model, agent or member
	Item   int64  `json:"item,omitempty"`
	Quote  string `json:"quote,omitempty"`
	Source string `json:"source,omitempty"` // the item's
}

// MayChange reports whether a may change an entry that owner wrote. What was
// imported was a person's before, so it is guarded as theirs.
func (a Actor) MayChange(owner Actor) bool {
	return a == Human || a == owner || (a == Agent && owner == Model)
}

// Someone names the actor in a sentence.
func (a Actor) Someone() string {
	switch a {
	case Human:
		return "a person"
	case Model:
		return "a model"
	case Repository:
		return "the repository"
	default:
		return "an " + string(a)
	}
}

// WordMatching is the origin of a category's interest. It has a model's rights, though no model made it.
var WordMatching = Origin{Kind: Model, Name: "word matching"}

// Someone names the party in a sentence, without its own name.
func (o Origin) Someone() string {
	if o == WordMatching {
		return o.Name
	}
	return o.Kind.Someone()
}

// Who names the party in a sentence, with a person's or an agent's own name if that is known.
func (o Origin) Who() string {
	if o.Local() {
		return "the local judge"
	}
	if o.Name == "" || o.Kind == Model {
		return o.Someone()
	}
	return o.Kind.Someone() + " (" + o.Name + ")"
}

// Signed is Who with a model's name too.
func (o Origin) Signed() string {
	if o.Kind == Model && o.Name != "" && o != WordMatching {
		return o.Someone() + " (" + o.Name + ")"
	}
	return o.Who()
}
