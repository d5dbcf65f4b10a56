package mcpserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// Handler offers the tools over streamable HTTP, to an agent that works in no
// folder of this machine, on the Mind of its token. It must sit behind the gate.
func Handler(o Options) http.Handler {
	o.Mind, o.Folder = func(ctx context.Context) (*app.App, error) { return gate.Mind(ctx).ForAgent(), nil }, ""
	held := o
	held.NoVibe = true // the rhythm belongs to the server's own user
	reading := held
	reading.ReadOnly = true
	forOwner, forAgents, forReaders := lazily(o), lazily(held), lazily(reading)
	choose := func(r *http.Request) *mcp.Server {
		switch caller := gate.Mind(r.Context()).Caller(); {
		case caller.Can(app.UseRhythm):
			return forOwner()
		case !caller.Can(app.ChangeMind):
			return forReaders()
		default:
			return forAgents()
		}
	}
	return gate.Limit(maxLineBytes, whole(mcp.NewStreamableHTTPHandler(choose, &mcp.StreamableHTTPOptions{
		Stateless:                  true, // protocol 2026-07-28 needs it, clients outlast a restart, and no session outlasts its token
		JSONResponse:               true,
		DisableLocalhostProtection: true, // the gate checks Host, and knows the server's names
		MaxRequestBodyBytes:        maxLineBytes,
	})))
}

func lazily(o Options) func() *mcp.Server {
	return sync.OnceValue(func() *mcp.Server { return New(o) })
}

// whole reads the body first, so that one of unannounced length is refused in the same words as any other.
func whole(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
			gate.RefuseSize(w, long.Limit)
		} else if err != nil {
			gate.Refuse(w, http.StatusBadRequest, "the body was cut short", "send it again")
		} else {
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
		}
	}
}
