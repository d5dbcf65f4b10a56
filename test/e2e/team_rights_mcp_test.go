//go:build slow && unix

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// A tokenClient is the SDK's client, with a token. It agrees to whatever it is asked.
type tokenClient struct {
	*mcp.ClientSession
	token  string
	status atomic.Int64 // of the latest answer
}

func (c *tokenClient) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && r.Method == http.MethodPost {
		c.status.Store(int64(response.StatusCode))
	}
	return response, err
}

func (s *site) connect(t *testing.T, token string) *tokenClient {
	c := &tokenClient{token: token}
	agree := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
	}
	var err error
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "someone else"}, &mcp.ClientOptions{ElicitationHandler: agree}).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: s.server.URL + "/mcp", HTTPClient: &http.Client{Transport: c}}, nil)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func (c *tokenClient) listed(t *testing.T) (names []string) {
	for tool, err := range c.Tools(t.Context(), nil) {
		must(t, err)
		names = append(names, "tool "+tool.Name)
	}
	for prompt, err := range c.Prompts(t.Context(), nil) {
		must(t, err)
		names = append(names, "prompt "+prompt.Name)
	}
	for resource, err := range c.Resources(t.Context(), nil) {
		must(t, err)
		names = append(names, "resource "+resource.URI)
	}
	for template, err := range c.ResourceTemplates(t.Context(), nil) {
		must(t, err)
		names = append(names, "resource "+template.URITemplate)
	}
	return names
}

// use takes a name that listed gave.
func (c *tokenClient) use(t *testing.T, listed, arguments string) heard {
	var result any
	var err error
	switch kind, name, _ := strings.Cut(listed, " "); kind {
	case "tool":
		result, err = c.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage("{" + arguments + "}")})
	case "prompt":
		result, err = c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: map[string]string{"key": "fee"}})
	default:
		result, err = c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: name})
	}
	if err != nil && c.status.Load() == http.StatusUnauthorized {
		return heard{status: http.StatusUnauthorized}
	}
	if err != nil && (strings.Contains(err.Error(), "unknown") || strings.Contains(err.Error(), "not found")) {
		return heard{status: http.StatusForbidden, text: err.Error()}
	}
	must(t, err)
	text, err := json.Marshal(result)
	must(t, err)
	if called, ok := result.(*mcp.CallToolResult); ok && called.IsError {
		return heard{status: refusalIn(string(text)), text: string(text)}
	}
	return heard{status: http.StatusOK, text: string(text)}
}

func TestEachToolKeepsToItsMindAndRole(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *site) {
		writes := func(arguments, says string) right { return right{app.Agent, "", arguments, says, true} }
		rights := map[string]right{
			"tool mind_brief":            {says: ourMarker},
			"tool mind_recall":           {body: `"query":"fee"`, says: ourMarker},
			"tool mind_recall: an item":  {body: `"item":1`, says: ourMarker},
			"tool mind_why":              {body: `"key":"fee"`, says: ourMarker},
			"tool mind_list":             {says: ourMarker},
			"tool mind_pending":          {says: ourMarker},
			"tool mind_vitals":           {says: `"settled":0`},
			"resource mind://brief":      {says: ourMarker},
			"tool mind_believe":          writes(`"key":"new","value":"So","alternatives":["a","b"]`, "new"),
			"tool mind_believe: revised": writes(`"key":"flour","value":"Mondays"`, "proposed"),
			"tool mind_decide":           writes(`"key":"new","value":"Go","rejected":["stay","wait"],"revise_if":["it rains"],"next":"Pack"`, "new"),
			"tool mind_note":             writes(`"kind":"question","value":"Why?"`, "Why?"),
			"tool mind_ingest":           writes(`"text":"The fee rises again."`, "fee"),
			"tool mind_assess":           writes(`"key":"flour","item":2,"label":"challenged"`, "challenged"),
			"tool mind_answer":           writes(`"key":"hunch","action":"keep"`, "keep"),
			"tool mind_act":              writes(`"signature":"deploy"`, ""),
			"prompt review":              {needs: app.Agent, says: "mind_assess"},
			"prompt second_opinion":      {needs: app.Agent, says: "fee"},
			"tool vibe_set_mode":         {needs: app.Operator, body: `"mode":"build"`},
			"tool vibe_check":            {needs: app.Operator},
			"tool vibe_nudge":            {needs: app.Operator},
			"tool vibe_history":          {needs: app.Operator},
			"tool vibe_session_export":   {needs: app.Operator},
			"tool vibe_configure":        {needs: app.Operator},
			"resource vibe://context":    {needs: app.Operator},
			"resource vibe://status":     {needs: app.Operator},
		}
		s.walk(rights, func() []string {
			all := s.connect(t, httpToken).listed(t)
			for role, token := range s.others[1].tokens {
				want := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return role < rights[name].needs })
				if got := s.connect(t, token).listed(t); !slices.Equal(got, want) {
					t.Errorf("the %s is offered %q, want %q", role, got, want)
				}
			}
			return all
		}, nobody, func(t *testing.T, _ *planted, token, name string, r right) func() heard {
			c := s.connect(t, token)
			name, _, _ = strings.Cut(name, ": ")
			return func() heard {
				h := c.use(t, name, r.body)
				if strings.Contains(h.text, veiledMarker) {
					t.Errorf("a closed source was read:\n%s", h.text)
				}
				return h
			}
		})
	})
}

func TestOverMCPAnAdminIsAnAgentWithTheirOwnName(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *site) {
		ours := s.ours()
		defer s.serve()()
		c := s.connect(t, ours.tokens[app.Admin])
		c.use(t, "tool mind_believe", `"key":"flour","value":"Mondays"`).is(t, 200, "proposed")
		c.use(t, "tool mind_believe", `"key":"new","value":"So","alternatives":["a","b"]`).is(t, 200, "")
		c.use(t, "tool mind_why", `"key":"flour"`).is(t, 200, `"by":"member"`)
		s.api(t, ours.tokens[app.Reader], "GET /entries/flour", "").is(t, 200, `"status":"open","revision":1`)
		s.api(t, ours.tokens[app.Reader], "GET /entries/new", "").is(t, 200, `"origin":{"kind":"agent","name":"admin"}`)
		s.connect(t, httpToken).use(t, "tool vibe_set_mode", `"mode":"build"`).is(t, 200, "")
		c.use(t, "tool mind_brief", "").is(t, 200, `"mode":"off"`)
	})
}
