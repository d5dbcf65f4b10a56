package app

import "github.com/mindful-harness/mindful-harness/internal/core/mind"

// ForAgent returns an agent's view of the same Mind: it writes with the origin
// agent, and reads through the veil. Only the App that it came from is closed.
func (a *App) ForAgent() *App {
	agents := *a
	agents.origin = mind.Origin{Kind: mind.Agent}
	if a.holder != nil {
		agents.origin.Name = a.holder.Name
	}
	return &agents
}
