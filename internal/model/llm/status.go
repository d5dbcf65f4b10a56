package llm

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// statusFailure names the fault behind an HTTP status and its message.
func statusFailure(status int, message string) *Error {
	detail := fmt.Sprint("HTTP ", status)
	switch {
	case status < 400:
		return Fail(Unreachable, detail+", a redirect, which is never followed").remedy("set model.base_url to the final address")
	case status == 402 || mentions(message, "insufficient_quota", "credit balance"):
		return Fail(NotLoggedIn, detail+", the account has no credit").remedy("add credit, or choose another model.provider")
	case mentions(message, "usage limits", "spend limit", "spending limit"):
		failure := Fail(RateLimited, detail+", the account's spending limit").remedy("raise the limit with the provider, or wait until it resets")
		failure.RetryAfter = time.Hour
		return failure
	case (status == 400 || status == 403) && mentions(message, "moderation", "flagged", "content_policy", "content policy", "content_filter", `"refusal"`):
		return Fail(Refusal, detail+", by the provider's moderation")
	case status == 401 || status == 403:
		return Fail(NotLoggedIn, detail)
	case status == 404 || status == 405:
		return Fail(Unavailable, detail+", no such model or address").
			remedy("check the model names (model.ingestion, model.verifier, model.hands) and model.base_url")
	case status == 429:
		return Fail(RateLimited, detail)
	case status != 408 && status < 500 && mentions(message, "max_tokens", "max_completion_tokens", "max_new_tokens", "in the completion", "output tokens"):
		failure := Fail(TooLong, detail+", with the room asked for the reply")
		failure.replyTooLong = true
		return failure
	case status == 408 || status == 409 || status >= 500:
		return Fail(Overloaded, detail)
	case status == 413 || mentions(message, "too long", "context length", "context_length", "context size"):
		return Fail(TooLong, detail)
	}
	return Fail(Rejected, detail)
}

// failureWithin finds the error that a gateway such as OpenRouter puts in a 200, once it has begun to answer.
func failureWithin(answer []byte) *Error {
	for _, path := range []string{"error", "choices.0.error"} {
		if found := gjson.GetBytes(answer, path); found.IsObject() || found.Type == gjson.String && found.Str != "" {
			status := int(found.Get("code").Int())
			if status < 400 {
				status = 400
			}
			return statusFailure(status, found.Raw)
		}
	}
	if gjson.GetBytes(answer, "choices.0.finish_reason").Str == "error" {
		return Fail(Overloaded, "it failed in the middle of its answer")
	}
	return nil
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
