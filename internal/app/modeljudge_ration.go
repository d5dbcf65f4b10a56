package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// What one run of the judging job may use. Each run starts afresh with the likeliest
// pairs, so what is left over waits for the next, and never holds up likelier mail.
const (
	itemsPerCall  = 40
	tokensPerItem = 130
	fewestItems   = 500 // a smaller Mind gets as much as one of this size

	callsPerBatch  = 2
	tokensPerBatch = 15_000
	bytesPerToken  = 4
)

// A rationed model counts down the calls and input tokens that are left to a run.
type rationed struct {
	open          func() (llm.Model, error)
	calls, tokens int
	name          string // of the model that last judged
}

func rationFor(items int, open func() (llm.Model, error)) *rationed {
	items = max(items, fewestItems)
	return &rationed{open: open, calls: items / itemsPerCall, tokens: items * tokensPerItem}
}

func (m *rationed) hasRoomForABatch() bool {
	return m.calls >= callsPerBatch && m.tokens >= tokensPerBatch
}

// Complete opens the model for each call, so a job with nothing to send needs no provider.
func (m *rationed) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	model, err := m.open()
	if err != nil {
		return llm.Reply{}, err
	}
	reply, err := model.Complete(ctx, r)
	m.calls--
	m.tokens -= max(reply.InputTokens, (len(r.System)+len(r.Prompt)+len(r.Schema))/bytesPerToken)
	if err == nil && r.Role == llm.Judge {
		m.name = reply.Model
	}
	return reply, err
}
