package item

import (
	"strings"
	"time"
)

// AgentSource is the source of what an agent adds, alone or before a colon and a name.
const AgentSource = "agent"

// ByAgent reports whether a source is that of items which an agent added.
func ByAgent(source string) bool {
	name, _, _ := strings.Cut(source, ":")
	return name == AgentSource
}

// IsWordFrom reports whether the item shows that party has written since a moment.
// An event's time is not when it was sent, and an agent can put any name on a text.
func (it Item) IsWordFrom(party string, since time.Time) bool {
	return it.Event == nil && !ByAgent(it.Source) && it.From(party) && !it.Time.Before(since)
}
