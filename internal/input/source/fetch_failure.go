package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const longestRetryAfter = 24 * time.Hour

// A wrongDoor is a failure that another way of asking the same server may not meet.
type wrongDoor struct{ error }

func (w wrongDoor) Unwrap() error { return w.error }

func isWrongDoor(err error) bool {
	_, is := errors.AsType[wrongDoor](err)
	return is
}

// refusal explains an HTTP status. A page reached by a passing redirect cannot say that the source is gone.
func (f *fetcher) refusal(got webAnswer, status int, trusted, lasting bool) error {
	cause := strings.TrimSpace(fmt.Sprintf("%s answered HTTP %d %s", Shown(got.from.String()), status, http.StatusText(status)))
	switch {
	case status == http.StatusGone && lasting:
		return Delay{error: fault.Failed(cause+", so it is no longer read", "remove the source, or add its new address"), Gone: true}
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		if wait := retryAfter(got.header, f.around.Now()); wait > 0 {
			return Delay{error: fault.Failed(cause, "it will be tried again in "+wait.String()+", as it asked"), For: wait}
		}
		return fault.Failed(cause, "it will be tried again later")
	case status == http.StatusUnauthorized && !f.logsIn():
		return fault.Failed(cause, "add the source again with --user and a password")
	case status == http.StatusUnauthorized && !trusted:
		return fault.Failed(cause+", and a password does not follow a redirect to another server", "if you trust that address, add it as the source")
	case status == http.StatusUnauthorized:
		return fault.Failed(cause+": the user or password was refused", "check both, and whether the service wants an app password or a fresh token")
	case status == http.StatusForbidden:
		return wrongDoor{fault.Failed(cause, "check the address, and that this user and password may read it")}
	case status >= http.StatusInternalServerError:
		return wrongDoor{fault.Failed(cause, "it will be tried again later")}
	}
	return wrongDoor{fault.Failed(cause, "check the address")}
}

// retryAfter measures a date by the server's own clock if it gives one.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, uint64(longestRetryAfter/time.Second))) * time.Second
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return max(0, min(then.Sub(now).Round(time.Second), longestRetryAfter))
}

// unreached explains a request that got no whole answer.
func unreached(ctx context.Context, at *url.URL, err error) error {
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		return explained
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if network, ok := errors.AsType[net.Error](err); ctx.Err() != nil || ok && network.Timeout() {
		return fault.Failed(at.Host+" timed out", "check the connection, or try again later")
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Failed("the certificate of "+at.Host+" is not trusted ("+display.Short(certificate.Err.Error(), 120)+")", "if the server is your own, give its certificate with --ca-file")
	}
	if whole, ok := errors.AsType[*url.Error](err); ok {
		err = whole.Err // without the address
	}
	return fault.Failed(at.Host+" cannot be read ("+display.Short(err.Error(), 120)+")", "check the address, the connection and that the server is up")
}
