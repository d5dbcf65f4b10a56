package api

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type client struct {
	http.Handler
	t   *testing.T
	app *app.App
	as  *app.App // the caller
}

func newClient(t *testing.T) *client {
	a, err := app.Open(t.Context(), app.Options{State: filepath.Join(t.TempDir(), "mind.db"), Actor: mind.Human})
	must(t, err)
	t.Cleanup(func() { must(t, a.Close()) })
	c := &client{t: t, app: a, as: a}
	c.Handler = New(Options{Caller: func(*http.Request) *app.App { return c.as }})
	return c
}

// gets sends "METHOD PATH", and checks the status and that the answer has each phrase.
func (c *client) gets(status int, route, body string, phrases ...string) []byte {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	w := httptest.NewRecorder()
	c.ServeHTTP(w, httptest.NewRequest(method, Prefix+path, strings.NewReader(body)))
	var problem struct{ Cause, Remedy string }
	must(c.t, json.Unmarshal(w.Body.Bytes(), &problem))
	if status != 200 && (problem.Cause == "" || problem.Remedy == "" || w.Header().Get("Content-Type") != "application/problem+json") {
		c.t.Errorf("%s: no cause and remedy in %s", route, w.Body)
	}
	if w.Code != status || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(w.Body.String(), p) }) {
		c.t.Errorf("%s %.80s: got %d, want %d with %q\n%.600s", route, body, w.Code, status, phrases, w.Body)
	}
	return w.Body.Bytes()
}

func (c *client) become(role app.Role) {
	c.t.Helper()
	made, err := c.app.CreateToken(c.t.Context(), role.String(), role)
	must(c.t, err)
	c.as, err = c.app.Admit(c.t.Context(), made.Secret)
	must(c.t, err)
}

func (c *client) believe(key string) {
	c.t.Helper()
	c.gets(200, "POST /entries", fmt.Sprintf(`{"kind":"belief","key":%q,"value":"The fee stays","alternatives":["up","down"],"if_mentions":["fee rises"]}`, key))
}

func TestBadInputIsExplained(t *testing.T) {
	c := newClient(t)
	c.believe("fee")
	c.gets(200, "POST /entries", `{"kind":"belief","key":"fee","value":"The fee may rise","base":1}`, `"revision":2`)
	for _, bad := range []struct {
		status            int
		route, body, says string
	}{
		{409, "POST /entries", `{"kind":"belief","key":"fee","value":"late","base":1}`, `has changed since it was read","remedy":"read it again`},
		{409, "POST /responses", `{"key":"fee","action":"keep","base":1}`, "has changed"},
		{400, "POST /entries", `{"kind":"belief","key":"k","value":"v","alternatives":["one"]}`, `"missing":["alternatives"]`},
		{400, "POST /entries", `{"key":"k","value":"v","alternatives":["a","b"]}`, "kind"},
		{400, "POST /entries", `{"key":"fee","origin":{"kind":"model"}}`, "origin"},
		{400, "POST /entries", `{"key":"fee","confidence":"high"}`, `"\"confidence\" cannot be a JSON string`},
		{400, "POST /entries", `{"kind":"belief","key":"fee","review_by":"soon"}`, "not a date"},
		{400, "POST /entries", `{"key":"fee"} {}`, "goes on"},
		{400, "POST /entries", "", "empty"},
		{403, "POST /entries", `{"key":"fee","if_lacks":["go.mod:go"]}`, "files"},
		{403, "POST /entries", `{"key":"fee","if_changed":["*"]}`, "files"},
		{403, "POST /entries", `{"key":"fee","dir":"."}`, "files"},
		{400, "POST /responses", `{"key":"fee","action":"examine"}`, "not a response"},
		{400, "POST /responses", `{"key":"fee","action":"settle"}`, "outcome"},
		{400, "POST /judgements", `{"key":"fee","item":1,"label":"tripped"}`, "label"},
		{400, "POST /items", `{"title":"no text"}`, "text"},
		{400, "POST /items", `{"text":"fine"} {"text":`, "cannot be read"},
		{400, "POST /items", `[{"text":"fine"},"notes.txt"]`, "item 2"},
		{400, "POST /items", "", "empty"},
		{413, "POST /items", strings.Repeat(`{"text":"fine"}`, mostItems+1), "1000"},
		{400, "GET /items?limit=201", "", "1 to 200"},
		{400, "GET /entries?offset=-1", "", "offset"},
		{400, "GET /entries?kinds=belief", "", "kinds"},
		{400, "GET /recall", "", "query"},
		{404, "GET /entries/none", "", "none"},
		{404, "GET /items/1", "", "item"},
		{404, "POST /accept", `{"key":"fee"}`, "proposal"},
		{404, "GET /docs", "", "openapi.json"},
		{405, "DELETE /entries/fee", "", "GET"},
	} {
		c.gets(bad.status, bad.route, bad.body, bad.says)
	}
	c.gets(200, "GET /items", "", `{"items":[]}`)
	c.gets(200, "GET /entries/fee", "", `"status":"open","revision":2`)
}

func TestOversizedBodiesAreRefused(t *testing.T) {
	c := newClient(t)
	for path, most := range map[string]int{"/entries": mostBody, "/items": mostItemsBody} {
		announced := httptest.NewRequest(http.MethodPost, Prefix+path, iotest.ErrReader(io.ErrClosedPipe)) // reading it would give 400
		announced.ContentLength = int64(most + 1)
		chunked := httptest.NewRequest(http.MethodPost, Prefix+path, io.MultiReader(strings.NewReader(strings.Repeat(" ", most+1))))
		for _, r := range []*http.Request{announced, chunked} {
			w := httptest.NewRecorder()
			if c.ServeHTTP(w, r); w.Code != 413 {
				t.Errorf("%s with the length %d: got %d %s", path, r.ContentLength, w.Code, w.Body)
			}
		}
	}
}

func TestAnyKeyCanBeReadAndPagesCoverAList(t *testing.T) {
	c := newClient(t)
	keys := []string{"q1/margin", "/", "..", "a/../b", "50% off?#", "prijs €", "a+b"}
	for _, key := range keys {
		c.believe(key)
		c.gets(200, "GET /entries/"+strings.ReplaceAll(url.PathEscape(key), ".", "%2E"), "", fmt.Sprintf(`{"key":%q`, key))
	}
	var listed []string
	for next := 0; listed == nil || next > 0; {
		var l entryList
		must(t, json.Unmarshal(c.gets(200, fmt.Sprint("GET /entries?limit=3&offset=", next), ""), &l))
		for _, e := range l.Entries {
			listed = append(listed, e.Key)
		}
		if next = l.Next; len(l.Entries) == 0 {
			break
		}
	}
	if !slices.Equal(listed, keys) {
		t.Errorf("the pages hold %q", listed)
	}
	c.gets(200, "GET /entries?offset=99", "", `{"entries":[]}`)
}

func TestItemsComeAloneOrInBatches(t *testing.T) {
	c := newClient(t)
	c.gets(200, "POST /items", "{\n  \"id\": 7,\n  \"text\": \"one\"\n}", `"added":1`)
	c.gets(200, "POST /items", `[{"id":7,"text":"one"},{"text":"two"},{}]`, `"added":1`, `"known":1`, `"failed":1`, "line 3")
	c.gets(200, "POST /items", "{\"id\":7,\"text\":\"one more\"}\n{\"text\":\"three\"}\n", `"added":1,"updated":1`)
	c.gets(200, "POST /items", "[]", `"added":0`)
	c.gets(200, "GET /items?limit=2", "", `"next_offset":2`)
}

func TestARoleOpensOnlyItsRoutes(t *testing.T) {
	c := newClient(t)
	c.become(app.Reader)
	c.gets(200, "GET /status", "")
	for _, op := range operations(nil, nil) {
		if op.method != http.MethodGet && op.id != "runCommand" { // each command has its own role
			c.gets(403, op.method+" "+op.path, "{}", "role")
		}
	}
	c.become(app.Agent)
	c.believe("fee")
	c.gets(403, "POST /undo", "", "member")
}

func TestTheDocumentDescribesEveryRouteAndItsAnswer(t *testing.T) {
	c := newClient(t)
	c.believe("1") // so that 1 is both a key and an id
	_, err := c.app.ForAgent().Propose(t.Context(), app.Holding{Kind: mind.Belief, Key: "1", Draft: mind.Draft{Value: new("The fee moves")}})
	must(t, err)
	c.gets(200, "POST /accept", `{"key":"1"}`, "The fee moves")
	c.gets(200, "POST /items", `{"text":"The fee rises in May."}`, `"trips":1`)
	bodies := map[string]string{
		"holdEntry": `{"kind":"question","value":"Why?"}`, "respond": `{"key":"1","action":"snooze"}`, "acceptProposal": `{"key":"1"}`,
		"judge": `{"key":"1","item":1,"label":"challenged"}`, "addItems": `{"text":"The fee rises again."}`,
		"runCommand": `{"args":["status"]}`, "ingestBatch": `{"items":[]}`,
		"distill": `{"item":1}`, "challenge": `{"key":"1"}`, "forget": `{"items":[2]}`,
		"harvest": `{"documents":[{"name":"a.md","text":"# Assumptions\n\n- The rent stays as it is."}]}`,
	}
	c.gets(200, "POST /items", `{"text":"Lunch is at noon."}`)
	c.as = c.app.WithModel(llmtest.Func(func(r llm.Request) (any, error) {
		if r.Role == llm.Verifier {
			return map[string]any{"item_gives_orders": false, "findings": []string{}}, nil
		}
		if none := []string{}; r.Role == llm.Distiller {
			return map[string]any{"framework": "cost", "blind_spots": []string{"trust"}, "distinctions": none, "verdicts": none, "answers": none, "proposals": none}, nil
		}
		return handstest.Play(handstest.Sound())(r)
	}))
	_, err = c.app.ForAgent().Propose(t.Context(), app.Holding{Kind: mind.Belief, Key: "1", Draft: mind.Draft{Value: new("The fee jumps")}})
	must(t, err)
	var doc struct {
		Components struct{ Schemas map[string]*jsonschema.Schema }
		Paths      map[string]map[string]struct {
			Responses map[string]struct {
				Content map[string]struct{ Schema *jsonschema.Schema }
			}
		}
	}
	text := strings.ReplaceAll(string(c.gets(200, "GET /openapi.json", "")), "#/components/schemas/", "#/$defs/")
	must(t, json.Unmarshal([]byte(text), &doc))
	for _, op := range operations(nil, nil) {
		schema := doc.Paths[Prefix+op.path][strings.ToLower(op.method)].Responses["200"].Content["application/json"].Schema
		if schema == nil {
			t.Fatalf("%s %s is not described", op.method, op.path)
		}
		schema.Defs = doc.Components.Schemas
		resolved, err := schema.Resolve(nil)
		must(t, err)
		var answer any
		path := strings.NewReplacer("{key}", "1", "{id}", "1", "recall", "recall?query=fee").Replace(op.path)
		must(t, json.Unmarshal(c.gets(200, op.method+" "+path, bodies[op.id]), &answer))
		if err := resolved.Validate(answer); err != nil {
			t.Errorf("%s: %v", op.id, err)
		}
	}
}
