package rhythm

// A Nudge is a suggestion to the person, and the rule that made it.
type Nudge struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}
