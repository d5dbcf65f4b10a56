package llm

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// statusFailure names the fault behind an HTTP status and its message.
func statusFailure(status int, message string) *Error {
	detail := fmt.Sprint("HTTP ", status)
	switch {
	case status < 400:
		return Fail(Unreachable, detail+", a redirect, which is never followed").remedy("set model.base_url to the final address")
	case status == 402 || mentions(message, "insufficient_quota", "credit balance"):
		return Fail(NotLoggedIn, detail+", the account has no credit").remedy("add credit, or choose another model.provider")
	case status == 401 || status == 403:
		return Fail(NotLoggedIn, detail)
	case status == 404 || status == 405:
		return Fail(Unavailable, detail+", no such model or address").
			remedy("check the model names (model.ingestion, model.verifier, model.hands) and model.base_url")
	case status == 429:
		return Fail(RateLimited, detail)
	case status == 408 || status == 409 || status >= 500:
		return Fail(Overloaded, detail)
	case status == 413 || mentions(message, "too long", "context length", "context_length", "context size"):
		return Fail(TooLong, detail)
	}
	return Fail(Rejected, detail)
}

// stopped returns the fault that a stop reason of either API stands for, if any.
func stopped(reason string) Kind {
	switch reason {
	case "refusal", "content_filter":
		return Refusal
	case "max_tokens", "length", "model_context_window_exceeded", "pause_turn":
		return CutOff
	}
	return ""
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// waitAsked reads a Retry-After header, in seconds or as a date, up to a day.
func waitAsked(header string, now time.Time) time.Duration {
	const day = 24 * time.Hour
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, day.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), day)
	}
	return 0
}
