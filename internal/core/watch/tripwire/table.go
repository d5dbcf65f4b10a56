package tripwire

// Kinds lists every kind, in the order in which an entry's rules are shown.
var Kinds = []Kind{mentions, number, retraction, event, expect, changed, lacks, contains}

// Rules has a list for each kind that is given as texts. Its JSON form is stored.
// In a draft a nil list keeps what is there, and an empty one clears it.
type Rules struct {
	IfMentions []string `json:"if_mentions,omitzero"`
	IfNumber   []string `json:"if_number,omitzero"`
	IfEvent    []string `json:"if_event,omitzero"`
	IfChanged  []string `json:"if_changed,omitzero"`
	IfLacks    []string `json:"if_lacks,omitzero"`
	IfContains []string `json:"if_contains,omitzero"`
}
