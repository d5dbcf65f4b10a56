package mcpserver

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/gate"
)

// Handler offers every tool over streamable HTTP, to an agent that works in no
// folder of this machine. It must sit behind the gate.
func Handler(a *app.App, o Options) http.Handler {
	agents := a.ForAgent()
	o.Mind, o.Folder = func(context.Context) (*app.App, error) { return agents, nil }, ""
	server := New(o)
	return gate.Limit(maxLineBytes, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:                  true, // protocol 2026-07-28 needs it, and clients outlast a restart
		JSONResponse:               true,
		DisableLocalhostProtection: true, // the gate checks Host, and knows the name given to --listen
		MaxRequestBodyBytes:        maxLineBytes,
	}))
}
