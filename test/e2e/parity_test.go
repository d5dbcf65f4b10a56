//go:build slow && unix

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type withBearer struct{}

func (withBearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+httpToken)
	return http.DefaultTransport.RoundTrip(r)
}

// agent connects to a daemon's MCP, and returns a way to call a tool.
func (s served) agent(protocol string) func(tool, arguments string) string {
	transport := &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: withBearer{}}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, nil).Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	must(s.t, err)
	s.t.Cleanup(func() { _ = session.Close() })
	return func(tool, arguments string) string {
		result, err := session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		must(s.t, err)
		return result.Content[0].(*mcp.TextContent).Text
	}
}

func decoded(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}

// differences lists where an agent's reply, which may leave fields out, departs from the command line's.
func differences(at string, reply, whole any) (found []string) {
	switch reply := reply.(type) {
	case map[string]any:
		whole, _ := whole.(map[string]any)
		if outside, ok := reply["untrusted"].(map[string]any); ok {
			maps.Copy(reply, outside)
		}
		for name, value := range reply {
			if slices.Contains([]string{"origin", "judge"}, name) {
				if reflect.TypeOf(value) != reflect.TypeOf(whole[name]) {
					found = append(found, at+"."+name+" has another form")
				}
			} else if !slices.Contains([]string{"untrusted", "caution", "caveat", "total"}, name) {
				found = append(found, differences(at+"."+name, value, whole[name])...)
			}
		}
		return found
	case []any:
		if whole, _ := whole.([]any); len(whole) == len(reply) {
			for i := range reply {
				found = append(found, differences(fmt.Sprint(at, ".", i), reply[i], whole[i])...)
			}
			return found
		}
	}
	if !reflect.DeepEqual(reply, whole) {
		found = append(found, fmt.Sprintf("%s is %v, not %v", at, reply, whole))
	}
	return found
}

func TestOneScenarioGivesTheSameJSONEverywhere(t *testing.T) {
	byHand := withToken(newUser(t)).with("MINDFUL_HARNESS_NOW=2026-12-21T09:00:00+01:00")
	other := func() user {
		u := byHand
		u.state = t.TempDir() + "/mind.db"
		return u
	}
	forAgent := other()
	forAgent.run("agents", "allow", "--all")
	byHand.run("agents", "allow", "--all")
	web, tools := other().served(), forAgent.served()
	defer web.stopsAt(syscall.SIGTERM)
	defer tools.stopsAt(syscall.SIGTERM)
	call, program := tools.agent(""), &visitor{t, http.Client{Transport: withBearer{}}}

	const belief = `{"kind":"belief","key":"q1/fee","value":"The fee stays at 1.9%","alternatives":["rises","falls"],"confidence":0.95,"if_number":["fee > 2.5%"]}`
	const news = `{"id":"m1","source":"chat","title":"Prices","author":"Ada","time":"2026-12-21T08:00:00+01:00","text":"The fee rises to 2.9% in May."}`
	for _, step := range []struct{ command, route, body, tool, arguments string }{
		{"believe|q1/fee|The fee stays at 1.9%|--alt|rises|--alt|falls|--confidence|0.95|--if-number|fee > 2.5%", "/entries", belief, "mind_believe", belief},
		{"ingest|" + byHand.write("news.jsonl", []byte(news)), "/items", news, "", ""},
		{"believe|q1/fee|--cue|charge", "/entries", `{"kind":"belief","key":"q1/fee","cues":["charge"]}`, "mind_believe", `{"kind":"belief","key":"q1/fee","cues":["charge"]}`},
		{"why|q1/fee", "/entries/q1%2Ffee", "", "mind_why", `{"key":"q1/fee"}`},
		{"list", "/entries", "", "mind_list", `{}`},
		{"recall|fee", "/recall?query=fee", "", "mind_recall", `{"query":"fee"}`},
		{"vitals", "/vitals", "", "mind_vitals", `{}`},
		{"judge|q1/fee|1|--challenges", "/judgements", `{"key":"q1/fee","item":1,"label":"challenged"}`, "", ""},
		{"alerts", "/alerts", "", "", ""},
		{"alarms", "/alarms", "", "", ""},
		{"drift", "/drift", "", "", ""},
		{"brief", "/brief", "", "", ""},
		{"status", "/status", "", "", ""},
		{"items", "/items", "", "", ""},
		{"items|m1", "/items/m1", "", "", ""},
		{"source|list", "/sources", "", "", ""},
		{"snooze|q1/fee", "/responses", `{"key":"q1/fee","action":"snooze"}`, "", ""},
		{"settle|q1/fee|--false", "/responses", `{"key":"q1/fee","action":"settle","outcome":false}`, "", ""},
		{"undo", "/undo", "{}", "", ""},
	} {
		printed := byHand.run(strings.Split(step.command, "|")...).stdout.String()
		want := decoded(t, printed)
		got := decoded(t, program.gets(200, web.URL+"/api/v1"+step.route, step.body))
		if items, ok := want.(map[string]any)["items"].([]any); ok {
			delete(items[0].(map[string]any), "location") // only one was read from a file
		}
		if step.command == "status" {
			got.(map[string]any)["state"] = byHand.state
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n%v over HTTP, but the command gives\n%v", step.route, got, want)
		}
		if step.body == news {
			program.gets(200, tools.URL+"/api/v1/items", news)
		}
		if step.tool != "" {
			reply := call(step.tool, step.arguments)
			if found := differences(step.tool, decoded(t, reply), want); found != nil || len(reply) < 100 {
				t.Errorf("%q in %s", found, reply)
			}
		}
	}
}

func TestAnAgentOverHTTPIsStillAnAgent(t *testing.T) {
	u := withToken(newUser(t))
	u.run(append(believe("quarry"), "--if-mentions", "for sale")...)
	u.run("ingest", u.write("news.txt", []byte("The quarry is for sale, says Bramblewick.")))
	s := u.served()
	defer s.stopsAt(syscall.SIGTERM)
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		call := s.agent(protocol)
		for _, c := range []struct{ tool, arguments, want string }{
			{"mind_why", `{"key":"quarry"}`, `"withheld":true`},
			{"mind_believe", `{"key":"quarry","value":"it is leased"}`, `"action":"proposed"`},
			{"mind_note", `{"kind":"question","value":"Who buys it?"}`, `"origin":{"kind":"agent"}`},
			{"mind_believe", `{"key":"k","value":"v","alternatives":["a","b"],"if_lacks":["news.txt:sale"]}`, "reads no files"},
		} {
			if reply := call(c.tool, c.arguments); !strings.Contains(reply, c.want) || strings.Contains(reply, "Bramblewick") {
				t.Errorf("%s, %s: got %s, want %s", protocol, c.tool, reply, c.want)
			}
		}
	}
}
