// Package credential fetches a password at the moment it is needed, so that none is ever stored.
package credential

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// patience leaves a person time to unlock a keyring or a key.
const patience = time.Minute

const otherWays = "--password-env VARIABLE or --password-command 'pass show mail'"

// A Ref says where a password is kept. At most one field is set.
type Ref struct {
	Keyring string `json:"keyring,omitempty"` // an account in the OS keyring
	Env     string `json:"env,omitempty"`
	Command string `json:"command,omitempty"`
}

// Fetch returns the password. The zero Ref has an empty one.
func (r Ref) Fetch(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch {
	case r.Keyring != "":
		return fromKeyring(ctx, r.Keyring)
	case r.Env != "":
		return fromEnvironment(r.Env)
	case r.Command != "":
		return fromCommand(ctx, r.Command)
	}
	return "", nil
}

func fromEnvironment(name string) (string, error) {
	if password := os.Getenv(name); password != "" {
		return password, nil
	}
	return "", fault.Failed(fmt.Sprintf("the password's variable %s is not set", name),
		"set it where mindful-harness runs, or add the source again with --password-command")
}
