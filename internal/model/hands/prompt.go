package hands

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

//go:embed prompts/*.md
var prompts embed.FS

func prompt(name string) string {
	text, err := prompts.ReadFile("prompts/" + name + ".md")
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text) + "\n"
}

// data is the only way that stored text, or a model's, gets into a prompt.
func data(name string, v any) string {
	return fmt.Sprintf("<data name=%q trust=\"untrusted\">\n%s\n</data>\n\n", name, llm.Data(v))
}

func (r *run) matter() string {
	return fmt.Sprintf("Today is %s. The stakes are %s.\n\n", r.task.Date, r.task.Stakes) +
		prompt("matter-"+string(r.task.Cause)) + data("entry", r.subject)
}

func ask[T any](ctx context.Context, r *run, role llm.Role, text string) (T, error) {
	reply, usage, err := llm.Ask[T](ctx, r.model, llm.Request{Role: role, System: prompt(string(role)) + prompt("ground"), Prompt: text})
	r.trail.Calls++
	r.trail.Model = usage.Model
	return secret.MaskAll(reply), err
}

// faults are what is wrong with a reply, in words that repeat nothing of it.
type faults struct {
	locks  []string
	quotes []string // these too send it back, but a second time only lose the quote
}

// askChecked sends a faulty reply back once. check may tidy the reply.
func askChecked[T any](ctx context.Context, r *run, role llm.Role, text string, check func(*T) (faults, error)) (T, error) {
	for again := false; ; again = true {
		reply, err := ask[T](ctx, r, role, text)
		if err != nil {
			return reply, err
		}
		given := data("your last reply", reply)
		found, err := check(&reply)
		all := slices.Concat(found.locks, found.quotes)
		switch {
		case err != nil || len(all) == 0 || (again && len(found.locks) == 0):
			return reply, err
		case again:
			return reply, fault.Failed(fmt.Sprintf("the %s's reply was sent back, and still %s", role, strings.Join(found.locks, ", and ")),
				"try again, or choose a more capable model")
		}
		why := "it " + strings.Join(all, ", and ")
		r.trail.SentBack = append(r.trail.SentBack, fmt.Sprintf("the %s's reply: %s", role, why))
		text += given + data("what is wrong", why) + prompt("again")
	}
}

func clone[T any](value T) (copied T) {
	encoded, _ := json.Marshal(value) // it came from JSON
	_ = json.Unmarshal(encoded, &copied)
	return copied
}
