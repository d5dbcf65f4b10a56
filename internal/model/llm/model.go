// Package llm calls language models, within limits of time and size.
package llm

import (
	"context"
	"encoding/json"
)

// A Role is the part that a call plays. Usage is recorded by role.
type Role string

// The roles.
const (
	Distiller  Role = "distiller"
	Judge      Role = "judge"
	Verifier   Role = "verifier"
	Harvester  Role = "harvester"
	Suggester  Role = "suggester"
	Worker     Role = "worker"
	Advocate   Role = "advocate"
	Questioner Role = "questioner"
)

// A Request is one call with a fresh context.
type Request struct {
	Role   Role
	System string
	Prompt string
	Schema json.RawMessage // a JSON Schema for the reply
}

// A Reply is what a model answered. Nothing in it has been checked.
type Reply struct {
	JSON json.RawMessage
	Usage
}

// Usage is what one call took. A failed call may have some too.
type Usage struct {
	Model        string  `json:"model"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
}

// A Model answers requests.
type Model interface {
	Complete(ctx context.Context, r Request) (Reply, error)
}
