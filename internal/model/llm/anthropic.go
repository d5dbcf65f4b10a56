package llm

import (
	"context"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// anthropic calls the Messages API.
type anthropic struct{ endpoint }

func newAnthropic(c Config) (Model, error) {
	if alias := strings.ToLower(c.Model); latest(alias) != alias {
		c.Model = "claude-" + latest(alias)
	}
	e, err := newEndpoint(c, "https://api.anthropic.com")
	switch {
	case err != nil:
		return nil, err
	case c.Key == "":
		return nil, Fail(Unavailable, "ANTHROPIC_API_KEY is not set").remedy("set it, run `config model.key keyring`, or choose another model.provider")
	case !e.private():
		return nil, fault.Invalid("model.base_url would send the key unencrypted", "use an https address")
	}
	e.url.Path = strings.TrimSuffix(strings.TrimSuffix(e.url.Path, "/messages"), "/v1") + "/v1/messages"
	e.header.Set("X-Api-Key", c.Key)
	e.header.Set("Anthropic-Version", "2023-06-01")
	return anthropic{e}, nil
}

// messageUsage counts tokens as the Messages API and Claude Code do.
type messageUsage struct {
	Fresh   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (u messageUsage) input() int { return u.Fresh + u.Written + u.Read }

func (a anthropic) Complete(ctx context.Context, r Request) (Reply, error) {
	schema, err := adapt(r, fitAnthropic)
	if err != nil {
		return a.unanswered(r, err), err
	}
	var message struct {
		Model      string
		Content    []struct{ Type, Text string }
		StopReason string `json:"stop_reason"`
		Usage      messageUsage
	}
	err = a.postWithRoom(ctx, "max_tokens", object{
		"model": a.Model, "system": r.describing(),
		"messages":      []object{{"role": "user", "content": r.Prompt}},
		"output_config": object{"format": object{"type": "json_schema", "schema": schema}},
	}, &message)
	if err == nil && message.Content == nil && message.StopReason == "" {
		err = a.notTheAPI()
	}
	if err != nil {
		return a.unanswered(r, err), err
	}
	var text strings.Builder
	for _, block := range message.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	reply := Reply{Usage: a.usage(r, message.Model, message.Usage.input(), message.Usage.Output, text.String())}
	if kind := stopped(message.StopReason); kind != "" {
		return reply, a.quoting(Fail(kind, ""), text.String())
	}
	reply.JSON, err = a.replyIn(text.String())
	return reply, err
}
