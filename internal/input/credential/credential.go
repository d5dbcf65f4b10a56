// Package credential fetches a password at the moment it is needed, so that none is ever stored.
package credential

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// patience leaves a person time to unlock a keyring or a key.
const patience = time.Minute

const otherWays = "--password-env VARIABLE or --password-command 'pass show mail'"

// A Ref says where a password is kept. At most one field is set.
type Ref struct {
	Keyring string `json:"keyring,omitempty"` // an account in the OS keyring
	Env     string `json:"env,omitempty"`
	Command string `json:"command,omitempty"`
	File    string `json:"file,omitempty"` // for a sign-in, where there is no keyring
}

// NewRef returns a place in the keyring that nothing else has.
func NewRef() Ref { return Ref{Keyring: "source-" + strings.ToLower(rand.Text()[:10])} }

// Store keeps a secret in the keyring, or in a file that only its owner can read.
func (r Ref) Store(secret string) error {
	if r.File == "" {
		return Store(r.Keyring, secret)
	}
	isOurs := func(file io.Reader) bool {
		strict := json.NewDecoder(file)
		strict.DisallowUnknownFields()
		return strict.Decode(new(grant)) == nil
	}
	return private.Replace(r.File, "a sign-in", isOurs, func(w io.Writer) error {
		_, err := io.WriteString(w, secret)
		return err
	})
}

// Discard deletes what Store kept, if anything.
func (r Ref) Discard() (err error) {
	if r.File != "" {
		err = os.Remove(r.File)
	} else if r.Keyring != "" {
		err = Delete(r.Keyring)
	}
	if errors.Is(err, fs.ErrNotExist) || fault.CodeOf(err) == fault.CodeNotFound {
		return nil
	}
	return err
}

// Fetch returns the password. The zero Ref has an empty one.
func (r Ref) Fetch(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch {
	case r.Keyring != "":
		return fromKeyring(ctx, r.Keyring)
	case r.File != "":
		kept, err := os.ReadFile(r.File)
		if err != nil {
			return "", fault.Failed("the sign-in cannot be read: "+err.Error(), "add the source again to sign in")
		}
		return string(kept), nil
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
