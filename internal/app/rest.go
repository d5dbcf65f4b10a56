package app

import (
	"runtime/debug"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
)

// Rest gives back the memory that a burst of work has left. Caches would
// otherwise stay for ever, and Go's spare heap for minutes.
func (a *App) Rest() {
	a.store.Rest()
	english.EmptyCache()
	debug.FreeOSMemory()
}
