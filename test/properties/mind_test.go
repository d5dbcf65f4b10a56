// Package properties tries seeded runs of random use, through every surface, against what must always hold.
package properties

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/api"
	"github.com/mindful-harness/mindful-harness/internal/surface/cli"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/mcpserver"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

func TestMain(m *testing.M) { os.Exit(meaningtest.WithoutModels{M: m}.Run()) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A trial is one Mind with all its surfaces. The clock is the environment's, which the command line reads too.
type trial struct {
	*testing.T
	state, project string
	app            *app.App
	agent          *mcp.ClientSession
}

func now() time.Time {
	at, _ := time.Parse(time.RFC3339, os.Getenv("MINDFUL_HARNESS_NOW"))
	return at
}

func startClock(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("MINDFUL_HARNESS_NOW", "2026-03-02T09:00:00Z")
}

func wait(t *testing.T, d time.Duration) {
	t.Setenv("MINDFUL_HARNESS_NOW", now().Add(d).Format(time.RFC3339))
}

func newTrial(t *testing.T, project string) *trial {
	tr := &trial{T: t, state: filepath.Join(t.TempDir(), "mind.db"), project: project}
	tr.app = must(app.Open(t.Context(), app.Options{State: tr.state, Actor: mind.Human, Now: now}))(t)
	t.Cleanup(func() { _ = tr.app.Close() })

	server := mcpserver.New(mcpserver.Options{
		Mind:   func(context.Context) (*app.App, error) { return tr.app.ForAgent(), nil },
		Folder: project, Vibe: vibe.Options{Dir: t.TempDir(), Now: now},
	})
	near, far := mcp.NewInMemoryTransports()
	must(server.Connect(t.Context(), far, nil))(t)
	tr.agent = must(mcp.NewClient(&mcp.Implementation{Name: "tester"}, nil).Connect(t.Context(), near, nil))(t)
	t.Cleanup(func() { _ = tr.agent.Close() })
	return tr
}

// command returns all that a command prints, whether or not it fails.
func (tr *trial) command(stdin string, args ...string) string {
	var out bytes.Buffer
	cli.Main(tr.Context(), append([]string{"--state", tr.state}, args...), strings.NewReader(stdin), &out, &out)
	return out.String()
}

func (tr *trial) tool(name string, arguments map[string]any) string {
	result := must(tr.agent.CallTool(tr.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments}))(tr.T)
	return result.Content[0].(*mcp.TextContent).Text
}

func serve(h http.Handler, method, path, contentType string, body io.Reader) string {
	request := httptest.NewRequest(method, path, body)
	request.Header.Set("Content-Type", contentType)
	response := httptest.NewRecorder()
	h.ServeHTTP(response, request)
	return response.Body.String()
}

// api calls the JSON API as some view of the Mind. It posts if there is a body.
func (tr *trial) api(as *app.App, path string, body any) string {
	h := gate.As(as, api.New(api.Options{Caller: func(*http.Request) *app.App { return as }}))
	if body == nil {
		return serve(h, http.MethodGet, "/api/v1"+path, "", nil)
	}
	return serve(h, http.MethodPost, "/api/v1"+path, "application/json", bytes.NewReader(must(json.Marshal(body))(tr.T)))
}

func (tr *trial) site() http.Handler { return gate.As(tr.app, web.New(web.Options{Now: now})) }

// receive stores one message from a source.
func (tr *trial) receive(source, author, text string) {
	line := must(json.Marshal(map[string]string{"source": source, "author": author, "text": text}))(tr.T)
	must(tr.app.IngestLines(tr.Context(), line))(tr.T)
}
