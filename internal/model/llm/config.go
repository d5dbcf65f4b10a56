package llm

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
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

	// Dollars for a million tokens, for Anthropic and OpenAI. Unless one is
	// set, a loopback server is free and any other is assumed to be dear.
	InputPrice, OutputPrice float64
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
