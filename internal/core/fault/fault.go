// Package fault gives every error a person can meet a code, a cause and a remedy.
package fault

import "errors"

// A Code says what kind of fault occurred. Each surface maps it once, to an
// exit status or a protocol error.
type Code string

// The kinds of fault.
const (
	CodeInvalid  Code = "invalid"   // wrong usage or a broken lock
	CodeNotFound Code = "not_found" // no such entry, item or file
	CodeRefused  Code = "refused"   // the caller may not do this
	CodeStale    Code = "stale"     // made to a state that has since changed
	CodeTooLarge Code = "too_large" // past a stated limit
	CodeFailed   Code = "failed"    // anything else
)

// TellOperator is the remedy for a fault that only whoever runs the server can look into.
const TellOperator = "try again later, and tell the server's operator if it goes on"

// An Error names what went wrong and what to do about it.
type Error struct {
	Code   Code
	Cause  string
	Remedy string
	// Missing names the fields that would mend a broken lock, so that each
	// surface can ask for them in its own words.
	Missing []string
}

func (e *Error) Error() string {
	if e.Remedy == "" {
		return e.Cause
	}
	return e.Cause + "; " + e.Remedy
}

// Invalid reports wrong usage or a broken lock.
func Invalid(cause, remedy string) error {
	return &Error{Code: CodeInvalid, Cause: cause, Remedy: remedy}
}

// Missing reports a lock that is broken for want of the named fields.
func Missing(cause, remedy string, fields ...string) error {
	return &Error{Code: CodeInvalid, Cause: cause, Remedy: remedy, Missing: fields}
}

// MissingFrom returns the fields whose absence caused err.
func MissingFrom(err error) []string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Missing
	}
	return nil
}

// NotFound reports that something named does not exist.
func NotFound(cause, remedy string) error {
	return &Error{Code: CodeNotFound, Cause: cause, Remedy: remedy}
}

// Refused reports something that the caller may not do.
func Refused(cause, remedy string) error {
	return &Error{Code: CodeRefused, Cause: cause, Remedy: remedy}
}

// Stale reports a change to something that has changed since it was read.
func Stale(what, remedy string) error {
	return &Error{Code: CodeStale, Cause: what + " has changed since it was read", Remedy: remedy}
}

// TooLarge reports input past a stated limit.
func TooLarge(cause, remedy string) error {
	return &Error{Code: CodeTooLarge, Cause: cause, Remedy: remedy}
}

// Failed reports any other failure.
func Failed(cause, remedy string) error {
	return &Error{Code: CodeFailed, Cause: cause, Remedy: remedy}
}

// CodeOf returns the code of err, which is CodeFailed for a foreign error.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return CodeFailed
}
