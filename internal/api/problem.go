package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/gate"
	"github.com/mindful-harness/mindful-harness/internal/secret"
)

var errStale = errors.New("stale base")

// refuse is the one place where an error becomes a status.
func refuse(w http.ResponseWriter, err error) {
	if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
		gate.RefuseSize(w, long.Limit)
		return
	}
	status := map[fault.Code]int{
		fault.CodeInvalid: http.StatusBadRequest, fault.CodeRefused: http.StatusForbidden,
		fault.CodeNotFound: http.StatusNotFound, fault.CodeTooLarge: http.StatusRequestEntityTooLarge,
	}[fault.CodeOf(err)]
	if errors.Is(err, errStale) {
		status = http.StatusConflict
	}
	cause, remedy := err.Error(), "try again, and run `mindful-harness doctor` if it goes on"
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Remedy != "" {
		cause, _, _ = strings.Cut(cause, "; "+known.Remedy) // what wraps a fault belongs to its cause
		remedy = known.Remedy
	}
	gate.Refuse(w, cmp.Or(status, http.StatusInternalServerError), secret.Mask(cause), remedy, fault.MissingFrom(err)...)
}

// marking tells a change that was refused for its stale base from other refusals.
func (r request) marking(ctx context.Context, err error, key string, base int) error {
	if base != 0 && fault.CodeOf(err) == fault.CodeRefused {
		if now, unread := r.app.Why(ctx, key); unread == nil && now.Revision != base {
			return errors.Join(err, errStale)
		}
	}
	return err
}
