package credential

import (
	"context"
	"errors"
	"fmt"

	"github.com/zalando/go-keyring"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const service = "mindful-harness"

// Store puts a password in the OS keyring, under an account.
func Store(account, password string) error {
	return keyringFault(account, keyring.Set(service, account, password))
}

// Delete removes an account's password from the OS keyring.
func Delete(account string) error {
	return keyringFault(account, keyring.Delete(service, account))
}

func fromKeyring(ctx context.Context, account string) (string, error) {
	var password string
	done := make(chan error, 1)
	go func() { // a locked keyring waits for its owner, and cannot be cancelled
		var err error
		password, err = keyring.Get(service, account)
		done <- err
	}()
	select {
	case err := <-done:
		return password, keyringFault(account, err)
	case <-ctx.Done():
		return "", fault.Failed("the OS keyring did not answer", "unlock it, or use "+otherWays)
	}
}

func keyringFault(account string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return fault.NotFound(fmt.Sprintf("the OS keyring has no password for %q", account), "add the source again, and type its password")
	}
	return fault.Failed(fmt.Sprintf("the OS keyring is missing or locked (%v)", err), "use "+otherWays)
}
