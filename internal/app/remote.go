package app

import (
	"cmp"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// ServerIn returns the server's address that a --state value, which may be
// empty, stands for. It is empty if the value names a file or a database.
func ServerIn(given string) string {
	state := strings.TrimSpace(GivenState(given))
	if scheme, _, ok := strings.Cut(strings.ToLower(state), ":"); ok && (scheme == "http" || scheme == "https") {
		return state
	}
	return ""
}

func errOnServer() error {
	return fault.Invalid("the state is a server's address, and this needs the Mind's own file or database", "name that, or use the command line or the JSON API")
}

// ForRemoteCommand returns the view for a command that was typed on another machine, in
// that machine's zone. Even the operator is then no more than an admin.
func (a *App) ForRemoteCommand(zone *time.Location) *App {
	remote := *a
	remote.now = func() time.Time { return a.now().In(zone) }
	remote.home = cmp.Or(a.home, a.now().Location())
	remote.caller.Role = min(a.caller.Role, Admin)
	return &remote
}

// atHome returns the time where the Mind is kept. Daily caps go by it, so that a caller's zone starts no new day.
func (a *App) atHome() time.Time {
	now := a.now()
	return now.In(cmp.Or(a.home, now.Location()))
}
