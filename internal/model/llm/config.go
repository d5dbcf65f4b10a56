package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
)

// The providers.
const (
	Claude    = "claude"
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

const (
	timeoutVariable = "MINDFUL_HARNESS_TIMEOUT"
	outputVariable  = "MINDFUL_HARNESS_MAX_OUTPUT_BYTES"
	debugVariable   = "MINDFUL_HARNESS_DEBUG"

	defaultTimeout = 120 * time.Second
	defaultOutput  = 10 << 20
)

// A Config says which model to call, and within what limits. Zero means the default.
type Config struct {
	Provider string // Claude by default
	BaseURL  string // for Anthropic and OpenAI
	Model    string
	Binary   string // for Claude
	Key      string `json:"-"`

	Timeout        time.Duration // for a whole call, with its retries
	MaxOutputBytes int64         // on each stream
	MaxCostUSD     float64       // for one call; only Claude Code can stop at it
	Debug          bool          // errors may quote the provider and the model

	// Dollars for a million tokens, for Anthropic and OpenAI. Unless they are
	// set, a loopback server is free and Anthropic's models have their list prices.
	InputPrice, OutputPrice float64
	Priced                  bool // they are set, even if to zero
}

// FromEnvironment returns c with what the environment sets. The Provider must be chosen already.
func FromEnvironment(c Config) (Config, error) {
	c.Binary = cmp.Or(variable("CLAUDE_BINARY"), c.Binary)
	switch c.Provider {
	case Anthropic:
		c.Key = cmp.Or(variable("ANTHROPIC_API_KEY"), c.Key)
	case OpenAI:
		c.Key = cmp.Or(variable("OPENAI_API_KEY"), c.Key)
	}
	switch strings.ToLower(variable(debugVariable)) {
	case "", "0", "false", "no", "off":
	default:
		c.Debug = true
	}
	seconds, err := number(timeoutVariable, 0.001, 1e9, "plain seconds, such as 120")
	if err != nil {
		return Config{}, err
	}
	size, err := number(outputVariable, 1, 1e15, "plain bytes, such as 10485760")
	if err != nil {
		return Config{}, err
	}
	c.Timeout = cmp.Or(time.Duration(seconds*float64(time.Second)), c.Timeout, defaultTimeout)
	c.MaxOutputBytes = cmp.Or(int64(size), c.MaxOutputBytes, defaultOutput)
	return c, nil
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// number reads a variable, which is zero when unset.
func number(name string, least, most float64, example string) (float64, error) {
	text := variable(name)
	if text == "" {
		return 0, nil
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= least && n <= most {
		return n, nil
	}
	return 0, fault.Invalid(fmt.Sprintf("%s is %q, which is not a usable number above zero", name, text), "give "+example)
}

// New returns the model that c describes, without calling it. With no program
// or key, the error matches ErrUnavailable.
func New(c Config) (Model, error) {
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.MaxOutputBytes = cmp.Or(c.MaxOutputBytes, defaultOutput)
	if !(c.InputPrice >= 0 && c.OutputPrice >= 0) {
		return nil, fault.Invalid("a model's price is below zero", "give dollars for a million tokens")
	}
	if c.Model == "" || strings.HasPrefix(c.Model, "-") {
		return nil, fault.Invalid(fmt.Sprintf("%q is not the name of a model", c.Model), "name one, such as haiku")
	}
	switch c.Provider {
	case Claude, "":
		return newClaude(c)
	case Anthropic:
		return newAnthropic(c)
	case OpenAI:
		return newOpenAI(c)
	}
	return nil, fault.Invalid(fmt.Sprintf("there is no provider called %q", c.Provider), "set model.provider to claude, anthropic or openai")
}

// limit bounds one call. When time runs out, the context's cause says so.
func (c Config) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Timeout, Fail(Timeout, "after "+c.Timeout.String()))
}

func (c Config) flood() *Error {
	return Fail(Flood, fmt.Sprintf("over %d bytes", c.MaxOutputBytes))
}

// quoting adds what the provider or the model said to e, when debugging.
func (c Config) quoting(e *Error, said string) *Error {
	if !c.Debug || strings.TrimSpace(said) == "" {
		return e
	}
	for _, key := range []string{c.Key, variable("ANTHROPIC_API_KEY"), variable("ANTHROPIC_AUTH_TOKEN"), variable("CLAUDE_CODE_OAUTH_TOKEN")} {
		if key != "" {
			said = strings.ReplaceAll(said, key, secret.Masked)
		}
	}
	words := strings.Fields(secret.Mask(display.Line(said)))
	for i, word := range words {
		if strings.Contains(word, "@") || strings.Contains(word, `\u0040`) {
			words[i] = maskAddresses(word)
		}
	}
	e.Cause += ", saying: " + display.Short(strings.Join(words, " "), 500)
	return e
}

// maskAddresses spares the JSON around each mail address in a word.
func maskAddresses(word string) string {
	parts := strings.Split(strings.ReplaceAll(word, `\u0040`, "@"), `"`)
	for i, part := range parts {
		if strings.Contains(part, "@") {
			parts[i] = secret.Masked
		}
	}
	return strings.Join(parts, `"`)
}

// replyIn returns the JSON object that is all of text, bare or in a code fence.
func (c Config) replyIn(text string) (json.RawMessage, error) {
	body := strings.TrimSpace(text)
	if fenced, ok := strings.CutPrefix(body, "```"); ok {
		body = strings.TrimSpace(strings.TrimSuffix(strings.TrimLeftFunc(fenced, unicode.IsLetter), "```"))
	}
	if !strings.HasPrefix(body, "{") || !json.Valid([]byte(body)) {
		return nil, c.quoting(Fail(NotJSON, ""), text)
	}
	return json.RawMessage(body), nil
}
