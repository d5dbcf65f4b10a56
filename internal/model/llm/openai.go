package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

const openAIHost = "api.openai.com"

// openAI calls the chat API of OpenAI, Ollama, llama.cpp and the like.
type openAI struct{ endpoint }

func newOpenAI(c Config) (Model, error) {
	e, err := newEndpoint(c, "https://"+openAIHost)
	if err != nil {
		return nil, err
	}
	if c.Key == "" && strings.EqualFold(e.url.Hostname(), openAIHost) {
		return nil, Fail(Unavailable, "OPENAI_API_KEY is not set").remedy("set it, run `config model.key keyring`, or set model.base_url to a server of your own")
	}
	e.url.Path = cmp.Or(strings.TrimSuffix(e.url.Path, "/chat/completions"), "/v1") + "/chat/completions"
	if c.Key != "" && e.private() {
		e.header.Set("Authorization", "Bearer "+c.Key)
	}
	return openAI{e}, nil
}

func (o openAI) Complete(ctx context.Context, r Request) (Reply, error) {
	schema, err := adapt(r, fitOpenAI)
	if err != nil {
		return o.unanswered(r, err), err
	}
	var answer struct {
		Model   string
		Choices []struct {
			Message struct {
				Content, Refusal, Reasoning string
				ReasoningContent            string `json:"reasoning_content"`
			}
			Finish string `json:"finish_reason"`
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	limit := "max_completion_tokens"
	if o.loopback() || o.url.Scheme == "http" {
		limit = "max_tokens" // the only name that Ollama reads
	}
	err = o.postWithRoom(ctx, limit, object{
		"model":           o.Model,
		"messages":        []object{{"role": "system", "content": r.describing()}, {"role": "user", "content": r.Prompt}},
		"response_format": object{"type": "json_schema", "json_schema": object{"name": r.name(), "strict": true, "schema": schema}},
	}, &answer)
	if err == nil && len(answer.Choices) == 0 {
		err = o.notTheAPI()
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == NotLoggedIn && !o.private() {
		failure.Remedy = "use an https address, since no key is sent over plain http to another machine"
	}
	if err != nil {
		return o.unanswered(r, err), err
	}
	choice := answer.Choices[0]
	text := choice.Message.Content
	if strings.TrimSpace(text) == "" { // LM Studio holds a reasoning model to the schema from its first word, and files that as thought
		text = cmp.Or(choice.Message.ReasoningContent, choice.Message.Reasoning)
	}
	reply := Reply{Usage: o.usage(r, answer.Model, answer.Usage.Input, answer.Usage.Output, text)}
	switch {
	case o.url.Hostname() != openAIHost && truncated(r.describing()+" "+r.Prompt, answer.Usage.Input):
		err = Fail(TooLong, fmt.Sprintf("the server read only %d tokens of it", answer.Usage.Input))
	case choice.Message.Refusal != "":
		err = o.quoting(Fail(Refusal, ""), choice.Message.Refusal)
	case stopped(choice.Finish) != "":
		err = o.quoting(Fail(stopped(choice.Finish), ""), text)
	default:
		reply.JSON, err = o.replyIn(text)
	}
	return reply, err
}

// truncated reports whether a server's count of tokens shows that it cut the
// prompt, as Ollama does without a word. Either there are fewer tokens than
// words, or the count sits at a usual context size with text to spare.
func truncated(prompt string, tokens int) bool {
	const smallestContext, slack = 1024, 8
	if tokens < smallestContext-slack || tokens >= len(prompt)/4 {
		return false
	}
	for size := smallestContext; size <= tokens+slack; size *= 2 {
		if tokens <= size+slack {
			return true
		}
	}
	return tokens < len(strings.FieldsFunc(prompt, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
}
