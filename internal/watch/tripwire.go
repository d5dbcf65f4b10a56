package watch

import "time"

// A Trip is a kind of tripwire.
type Trip string

// The kinds of tripwire.
const (
	Mentions   Trip = "mentions"    // Arg is a phrase
	Number     Trip = "number"      // Arg is a comparison, such as "fee > 2.5%"
	Retraction Trip = "retraction"  // Arg is a DOI
	Expect     Trip = "expect_from" // Arg is a party, awaited from Since until By
	Changed    Trip = "changed"     // Arg is a glob
	Lacks      Trip = "lacks"       // Arg is "FILE:TEXT"
)

// A Tripwire is a rule, in its holder's words, for when an entry needs another look.
type Tripwire struct {
	Kind  Trip      `json:"kind"`
	Arg   string    `json:"arg"`
	From  string    `json:"from,omitempty"` // narrows Mentions and Number to one party
	Since time.Time `json:"since,omitzero"`
	By    time.Time `json:"by,omitzero"`
}
