package vibe

import (
	"context"
	"errors"
	"time"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const bodyLockFile = "body.lock"

// lockBody takes the heart's own lock, so that a packet a second never holds up a hook.
func (v *Vibe) lockBody() (*flock.Flock, error) {
	if err := private.Folder(v.options.Dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), usualWait)
	defer cancel()
	lock := flock.New(v.path(bodyLockFile), flock.SetPermissions(private.FileMode))
	_, err := lock.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errBusy
	}
	return lock, private.Explain(err)
}
