package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// refuse is the one place where an error becomes a status.
func refuse(w http.ResponseWriter, err error) {
	if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
		gate.RefuseSize(w, long.Limit)
		return
	}
	status := map[fault.Code]int{
		fault.CodeInvalid: http.StatusBadRequest, fault.CodeRefused: http.StatusForbidden, fault.CodeStale: http.StatusConflict,
		fault.CodeNotFound: http.StatusNotFound, fault.CodeTooLarge: http.StatusRequestEntityTooLarge,
	}[fault.CodeOf(err)]
	cause, remedy := err.Error(), "try again, and run `mindful-harness doctor` if it goes on"
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Remedy != "" {
		cause, _, _ = strings.Cut(cause, "; "+known.Remedy) // what wraps a fault belongs to its cause
		remedy = known.Remedy
	}
	gate.Refuse(w, cmp.Or(status, http.StatusInternalServerError), secret.Mask(cause), remedy, fault.MissingFrom(err)...)
}
