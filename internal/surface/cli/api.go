package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/api"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

// A pipedRequest is a line of input: a request of the JSON API, or a command for what needs this machine's files.
type pipedRequest struct {
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Path    string          `json:"path"`
	Body    json.RawMessage `json:"body"`
	Command []string        `json:"command"`
}

type pipedReply struct {
	ID     json.RawMessage `json:"id"`
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
}

func (c *cli) api() *cobra.Command {
	var temporary bool
	cmd := &cobra.Command{
		Use: "api", Short: "Answer the JSON API on standard input and output", Args: takes(0, 0),
		Long: "Reads a request from each line, and writes each answer on a line, until the input closes.\n" +
			"It needs no daemon, and loads the local models once. The Python package uses it.",
		Example: examples("api < requests.jsonl"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.apart = true; temporary {
				folder, err := os.MkdirTemp("", "mindful-harness-")
				if err != nil {
					return err
				}
				defer os.RemoveAll(folder)
				c.state = filepath.Join(folder, "mind.db")
			}
			if app.ServerIn(c.state) != "" {
				client, err := c.connect()
				if err != nil {
					return err
				}
				return c.answerPipe(cmd.Context(), relayTo(client))
			}
			return c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
				return c.answerPipe(ctx, api.New(api.Options{Caller: func(*http.Request) *app.App { return a }, Version: version()}))
			})(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&temporary, "temporary", false, "use an empty Mind, which is deleted at the end")
	return cmd
}

func relayTo(client *remote.Client) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // it is in memory
		status, answer, err := client.Relay(r.Context(), r.Method, r.URL.RequestURI(), body)
		if err != nil {
			api.Refuse(w, err)
			return
		}
		w.WriteHeader(status)
		_, _ = w.Write(answer)
	}
}

// answerPipe answers requests side by side, so that a slow one holds up no other.
func (c *cli) answerPipe(ctx context.Context, handler http.Handler) error {
	var running sync.WaitGroup
	defer running.Wait()
	var writing sync.Mutex
	failed := make(chan error, 1)
	lines := make(chan pipedRequest)
	go func() { // a read cannot be interrupted
		for input := json.NewDecoder(c.stdin); ; {
			var request pipedRequest
			if err := input.Decode(&request); err != nil {
				failed <- err
				return
			}
			lines <- request
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return fault.Invalid("a request is not JSON: "+err.Error(), `write each like {"id":1,"method":"GET","path":"/alerts"}`)
		case request := <-lines:
			running.Go(func() {
				answer := httptest.NewRecorder()
				if err := c.answerPiped(ctx, handler, request, answer); err != nil {
					api.Refuse(answer, err)
				}
				writing.Lock()
				defer writing.Unlock()
				_ = json.NewEncoder(c.stdout).Encode(pipedReply{request.ID, answer.Code, answer.Body.Bytes()}) // the reader may have gone
			})
		}
	}
}

func (c *cli) answerPiped(ctx context.Context, handler http.Handler, request pipedRequest, answer *httptest.ResponseRecorder) error {
	if request.Command == nil {
		r, err := http.NewRequestWithContext(ctx, request.Method, api.Prefix+request.Path, bytes.NewReader(request.Body))
		if err != nil || path.Clean(r.URL.EscapedPath()) != r.URL.EscapedPath() {
			return fault.Invalid("the method or the path cannot be read", "give a route such as GET /alerts, and percent-encode a key")
		}
		handler.ServeHTTP(answer, r)
		return nil
	}
	var printed, warned strings.Builder
	run := &cli{stdin: strings.NewReader(""), stdout: &printed, stderr: &warned, now: c.now, apart: true}
	err := run.run(ctx, slices.Concat([]string{"--state=" + c.state, "--mind=" + c.mind}, request.Command))
	if err != nil && !errors.Is(err, errReported) && !errors.Is(err, errMisused) {
		return err
	}
	return json.NewEncoder(answer).Encode(map[string]any{"ok": err == nil, "output": printed.String(), "warnings": warned.String()})
}
