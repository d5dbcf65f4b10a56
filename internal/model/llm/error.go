package llm

import (
	"errors"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// ErrUnavailable matches the error from New when there is no program or key to call a model with.
var ErrUnavailable = errors.New("no model is available")

// A Kind is a way for a call to fail.
type Kind string

// The faults of one request.
const (
	Timeout    Kind = "timeout"
	Flood      Kind = "flood"
	NotJSON    Kind = "not_json"
	WrongShape Kind = "wrong_shape"
	Refusal    Kind = "refusal"
	CutOff     Kind = "cut_off"
	TooLong    Kind = "too_long" // the prompt
	OverBudget Kind = "over_budget"
	Rejected   Kind = "rejected"
)

// The faults of the provider, which any other request would meet too.
const (
	RateLimited Kind = "rate_limited"
	Overloaded  Kind = "overloaded"
	NotLoggedIn Kind = "not_logged_in"
	Unreachable Kind = "unreachable"
	Unavailable Kind = "unavailable" // no such program, key or model
)

// An Error is a failed call. It unwraps to a fault.Error.
type Error struct {
	Kind       Kind
	Cause      string
	Remedy     string
	RetryAfter time.Duration // zero unless the provider said

	replyTooLong bool // the server cannot give as many tokens as were asked for
}

func (e *Error) Error() string { return e.Unwrap().Error() }

func (e *Error) Unwrap() error { return fault.Failed(e.Cause, e.Remedy) }

// Is makes an Unavailable error match ErrUnavailable.
func (e *Error) Is(target error) bool { return target == ErrUnavailable && e.Kind == Unavailable }

// KindOf returns how a call failed, or "" for any other error, such as a cancelled context.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return ""
}

// RetryAfter returns how long the provider asked to be left alone, or zero.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.RetryAfter
	}
	return 0
}

// ProviderFault reports whether err is no fault of the request, so that all work should pause.
func ProviderFault(err error) bool {
	switch KindOf(err) {
	case RateLimited, Overloaded, NotLoggedIn, Unreachable, Unavailable:
		return true
	}
	return false
}

// Fail returns an error with the usual words for its kind. The detail, if any, must hold no model output.
func Fail(kind Kind, detail string) *Error {
	cause, remedy := kind.words()
	if detail != "" {
		cause += " (" + detail + ")"
	}
	return &Error{Kind: kind, Cause: cause, Remedy: remedy}
}

// Gist cuts the text of a failed call before its details, which may name a host
// or a file. It reports whether the text is of one.
func Gist(text string) (gist string, found bool) {
	gist = text
	for _, kind := range []Kind{
		Timeout, Flood, NotJSON, WrongShape, Refusal, CutOff, TooLong, OverBudget, Rejected,
		RateLimited, Overloaded, NotLoggedIn, Unreachable, Unavailable,
	} {
		words, _ := kind.words()
		if before, _, ok := strings.Cut(gist, words); ok {
			gist, found = before+words, true
		}
	}
	return gist, found
}

func (e *Error) remedy(remedy string) *Error {
	e.Remedy = remedy
	return e
}

func (k Kind) words() (cause, remedy string) {
	const another = "try again, or choose a more capable model"
	switch k {
	case Timeout:
		return "the model call timed out", "try again, or raise " + timeoutVariable
	case Flood:
		return "the model sent too much output", "try again, or raise " + outputVariable
	case NotJSON:
		return "the model's reply was not JSON", another
	case WrongShape:
		return "the model's reply did not fit the schema", another
	case Refusal:
		return "the model refused to answer", "read the text yourself, or choose another model"
	case CutOff:
		return "the model's reply was cut off", "try again, or choose a model that can write more"
	case TooLong:
		return "the prompt is too long for the model's context", "choose a model with a larger context, or for Ollama raise OLLAMA_CONTEXT_LENGTH"
	case OverBudget:
		return "the model call went over its cost limit", "raise the cap, or choose a cheaper model"
	case RateLimited:
		return "the provider's rate limit was reached", "try again later"
	case Overloaded:
		return "the provider is overloaded or failing", "try again later"
	case NotLoggedIn:
		return "not logged in to the provider", "check the key and the account's credit"
	case Unreachable:
		return "the provider is unreachable", "check the network and model.base_url, and that the server is running"
	case Unavailable:
		return "no model is available", "see docs/guide/models.md"
	}
	return "the provider rejected the request", "set " + debugVariable + "=1 to see its reason"
}
