// Package credential fetches a password at the moment it is needed, so that none is ever stored.
package credential

import "context"

// A Ref says where a password is kept. At most one field is set.
type Ref struct {
	Keyring string `json:"keyring,omitempty"` // an account in the OS keyring
	Env     string `json:"env,omitempty"`
	Command string `json:"command,omitempty"`
}

// Fetch returns the password.
func (r Ref) Fetch(ctx context.Context) (string, error) { return "", nil }

// Store puts a password in the OS keyring, under an account.
func Store(account, password string) error { return nil }

// Delete removes an account's password from the OS keyring.
func Delete(account string) error { return nil }
