package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// IsPostgres reports whether a state names a PostgreSQL database rather than a file.
func IsPostgres(state string) bool { return store.IsPostgres(state) }

// AddressToCarry refuses an address that would put a password in another program's settings.
func AddressToCarry(address string) (string, error) {
	if store.HasPassword(address) {
		return "", fault.Invalid("the PostgreSQL address holds a password, which would be written into a settings file",
			"leave it out, and keep it in ~/.pgpass")
	}
	return address, nil
}

// MindToCarry is ChosenMind, but empty for the default Mind.
func MindToCarry(given string) (string, error) {
	name, err := ChosenMind(given)
	if name == store.DefaultMind {
		return "", err
	}
	return name, err
}

// Exists reports whether a Mind is there to be opened. It creates nothing, and does not wait long.
func Exists(ctx context.Context, o Options) bool {
	g, _ := OpenHookView(ctx, o, "") // whatever is wrong, it is not there
	return g.HasMind() && g.Close() == nil
}
