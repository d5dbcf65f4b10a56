//go:build slow && unix

package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// A right is one thing that a surface does, and who may.
type right struct {
	needs   app.Role // a reader, if left out
	path    string   // if it is not the route's own
	body    string
	says    string // to one who may
	changes bool   // their Mind
}

func (r right) least() app.Role { return max(r.needs, app.Reader) }

// An attempt connects with a token, and returns what then does the thing.
type attempt func(t *testing.T, ours *planted, token string, name string, r right) func() heard

// walk holds each right to its role and to its Mind. barred is a role that the surface has no use for.
func (s *site) walk(rights map[string]right, listed func() []string, barred app.Role, try attempt) {
	names, minds, unchanging := slices.Sorted(maps.Keys(rights)), map[string]*planted{}, s.ours()
	for _, name := range names {
		if minds[name] = unchanging; rights[name].changes {
			minds[name] = s.ours()
		}
	}
	defer s.serve()()
	offered := listed()
	for _, name := range offered {
		if _, ok := rights[name]; !ok {
			s.t.Errorf("%s has no case", name)
		}
	}
	theirs := contents(s.t, s.others...)
	if !strings.Contains(theirs, theirMarker) {
		s.t.Fatal("the other Minds hold no marker")
	}
	for _, name := range names {
		s.t.Run(name, func(t *testing.T) {
			if base, _, _ := strings.Cut(name, ": "); !slices.Contains(offered, base) {
				t.Fatal("the server does not list it")
			}
			s.holds(t, minds[name], rights[name], barred, func(token string) func() heard { return try(t, minds[name], token, name, rights[name]) })
			if contents(t, s.others...) != theirs {
				t.Fatal("another Mind has changed")
			}
		})
	}
}

func (s *site) holds(t *testing.T, ours *planted, r right, barred app.Role, with func(token string) func() heard) {
	before := contents(t, ours)
	as := func(role app.Role) heard {
		h := with(ours.tokens[role])()
		if strings.Contains(h.text, theirMarker) || role == app.Agent && strings.Contains(h.text, veiledMarker) {
			t.Errorf("the %s read what is not theirs:\n%s", role, h.text)
		}
		return h
	}
	revoked := ours.token(t, app.Admin)
	late := with(revoked.Secret)
	ours.revoke(t, revoked)
	late().is(t, http.StatusUnauthorized, "")
	for _, role := range app.TokenRoles {
		if role < r.least() || role == barred {
			as(role).is(t, http.StatusForbidden, "")
		}
	}
	if contents(t, ours) != before {
		t.Error("a refused request changed the Mind")
	}
	var allowed heard
	if r.least() == app.Operator {
		allowed = with(httpToken)()
	} else {
		allowed = as(r.least())
	}
	if allowed.status >= 400 || !strings.Contains(allowed.text, r.says) {
		t.Errorf("the %s got %d, want %q\n%.1500s", r.least(), allowed.status, r.says, allowed.text)
	}
	if r.changes && contents(t, ours) == before {
		t.Error("the Mind has not changed")
	}
	for role := r.least() + 1; role < app.Operator; role++ { // a second try may find its work done, but is never refused
		if h := as(role); role != barred && (h.status == http.StatusForbidden || h.status == http.StatusUnauthorized) {
			t.Errorf("the %s got %d\n%.900s", role, h.status, h.text)
		}
	}
}

func (r right) route(name string) string {
	route, _, _ := strings.Cut(name, ": ")
	if method, _, _ := strings.Cut(route, " "); r.path != "" {
		return method + " " + r.path
	}
	return route
}

func commandLine(args ...string) string {
	body, _ := json.Marshal(map[string]any{"args": args})
	return string(body)
}

const nobody app.Role = -1

func TestEachOperationKeepsToItsMindAndRole(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *site) {
		donor, err := s.operator.Beside(t.Context(), "donor")
		must(t, err)
		_, err = donor.IngestText(t.Context(), "minutes", strings.NewReader("The roof leaks."))
		must(t, err)
		s.user = s.withModel()
		rights := map[string]right{
			"GET /status":        {says: `"items":3`},
			"GET /brief":         {says: ourMarker},
			"GET /alerts":        {says: ourMarker},
			"GET /alarms":        {says: ourMarker},
			"GET /drift":         {says: ourMarker},
			"GET /vitals":        {says: `"settled":0`},
			"GET /entries":       {says: ourMarker},
			"GET /entries/{key}": {path: "/entries/fee", says: ourMarker},
			"GET /recall":        {path: "/recall?query=fee", says: ourMarker},
			"GET /items":         {says: ourMarker},
			"GET /items/{id}":    {path: "/items/1", says: ourMarker},
			"GET /openapi.json":  {says: "429"},
			"GET /sources":       {needs: app.Member, says: ourMarker},
			"POST /entries":      {app.Agent, "", `{"kind":"belief","key":"new","value":"So","alternatives":["a","b"]}`, `"name":"agent"`, true},
			"POST /judgements":   {app.Agent, "", `{"key":"flour","item":2,"label":"challenged"}`, ourMarker, true},
			"POST /items":        {app.Agent, "", `{"text":"The fee rises again."}`, `"added":1`, true},
			"POST /responses":    {app.Member, "", `{"key":"fee","action":"retire"}`, ourMarker, true},
			"POST /accept":       {app.Member, "", `{"key":"fee"}`, "moves, says " + ourMarker, true},
			"POST /undo":         {app.Member, "", "", ourMarker, true},
			"POST /distill":      {app.Member, "", `{"item":1}`, ourMarker, true},
			"POST /challenge":    {app.Member, "", `{"key":"fee"}`, "fee", true},
			"POST /harvest":      {app.Agent, "", `{"documents":[{"name":"a.md","text":"# Assumptions\n\n- The rent stays as it is."}],"accept_all":true}`, "rent", true},
			"POST /forget":       {app.Admin, "", `{"items":[1]}`, `"items":1`, true},
			"POST /batches":      {app.Member, "", `{"items":[{"source":"notes","identity":"1","digest":"1","text":"The roof leaks."}]}`, "", true},
			"POST /import":       {app.Admin, "", contents(t, &planted{App: donor}), "", true},

			"POST /commands":               {body: commandLine("why", "fee"), says: ourMarker},
			"POST /commands: recall":       {body: commandLine("recall", "fee"), says: ourMarker},
			"POST /commands: believe":      {app.Agent, "", commandLine(believe("quarry")...), "quarry", true},
			"POST /commands: retire":       {app.Member, "", commandLine("retire", "fee"), "fee", true},
			"POST /commands: export":       {needs: app.Admin, body: commandLine("export"), says: ourMarker},
			"POST /commands: agents allow": {app.Admin, "", commandLine("agents", "allow", "diary"), "", true},
			"POST /commands: token list":   {needs: app.Admin, body: commandLine("token", "list"), says: "reader"},
		}
		s.walk(rights, func() (routes []string) {
			var document struct {
				Paths map[string]map[string]struct {
					Role string `json:"x-role"`
				}
			}
			must(t, json.Unmarshal([]byte(s.api(t, httpToken, "GET /openapi.json", "").text), &document))
			for path, methods := range document.Paths {
				for method, described := range methods {
					route := strings.ToUpper(method) + " " + strings.TrimPrefix(path, "/api/v1")
					if routes = append(routes, route); described.Role != rights[route].least().String() {
						t.Errorf("%s is said to need the role %s", route, described.Role)
					}
				}
			}
			return routes
		}, nobody, func(t *testing.T, _ *planted, token, name string, r right) func() heard {
			s.api(t, token, "GET /status", "").is(t, 200, "")
			return func() heard { return s.api(t, token, r.route(name), r.body) }
		})
	})
}
