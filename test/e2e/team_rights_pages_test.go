//go:build slow && unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
)

func TestEachPageKeepsToItsMindAndRole(t *testing.T) {
	onBothDatabases(t, func(_ *testing.T, s *site) {
		member := func(path, form, says string) right { return right{app.Member, path, form, says, true} }
		noHub := httptest.NewServer(http.NotFoundHandler())
		defer noHub.Close()
		s.user = s.withModel().with("HF_ENDPOINT=" + noHub.URL)
		// Some forms would reach beyond the test. To be told what one lacks shows the right as well.
		const incomplete = "incomplete"
		operator := right{needs: app.Operator, body: incomplete}
		rights := map[string]right{
			"GET /start":              {needs: app.Member, says: ourMarker},
			"GET /forget":             {needs: app.Admin, path: "/forget?source=chat", says: "Forget 2 items"},
			"GET /settings":           {needs: app.Admin, says: "Only the server’s operator"},
			"GET /sources/edit":       {needs: app.Member, path: "/sources/edit?name=news", says: ourMarker},
			"POST /forget":            {needs: app.Admin, body: "item=1", says: "Forgot+1", changes: true},
			"POST /settings":          {needs: app.Admin, body: "meaning=off", says: "Saved"},
			"POST /assume":            member("", "sentence=The+roof+holds", "roof"),
			"POST /challenge":         {needs: app.Member, body: "entry=flour", says: "Hand", changes: true},
			"POST /sources/edit":      member("", "name=news&new_name=olds", "olds"),
			"POST /proposals":         {needs: app.Member, body: "back=/", says: "Took"},
			"POST /files":             {needs: app.Member, body: incomplete},
			"POST /start/mail":        operator,
			"POST /harvest":           operator,
			"POST /sources/account":   operator,
			"POST /settings/channel":  operator,
			"POST /settings/model":    operator,
			"POST /settings/download": {needs: app.Operator},
			"GET /static/{name}":      {path: "/static/live.js"},
			"GET /{$}":                {path: "/", says: ourMarker},
			"GET /alerts":             {says: ourMarker},
			"GET /passages":           {says: ourMarker},
			"GET /entry":              {path: "/entry?key=fee", says: ourMarker},
			"GET /entry: sure":        {path: "/entry?key=sure", says: ourMarker},
			"GET /entry: calm":        {path: "/entry?key=flour", says: ourMarker},
			"GET /item/{id}":          {path: "/item/1", says: ourMarker},
			"GET /events":             {},
			"GET /mind":               {says: ourMarker},
			"GET /search":             {path: "/search?q=fee", says: ourMarker},
			"GET /hands":              {says: ourMarker},
			"GET /hands/{id}":         {says: ourMarker},
			"GET /vitals":             {says: "Nothing is settled"},
			"GET /new":                {needs: app.Member},
			"GET /revise":             {needs: app.Member, path: "/revise?key=fee", says: ourMarker},
			"GET /sources":            {needs: app.Member, says: ourMarker},
			"POST /new: preview":      {needs: app.Member, body: "kind=belief&value=So&if_mentions=fee+rises&preview=alone", says: ourMarker},
			"POST /new":               member("/new?kind=question", "value=Why", "Saved"),
			"POST /revise":            member("/revise?key=flour", "base=1&value=Mondays&alternatives=a%0Ab", "Revised"),
			"POST /respond":           member("", "entry=fee&base=1&do=retire", ourMarker),
			"POST /accept":            member("", "entry=fee&base=1", ourMarker),
			"POST /judge":             member("", "entry=flour&base=1&item=2&label=challenged", ourMarker),
			"POST /undo":              member("", "change={change}", ourMarker),
			"POST /sources":           member("", "kind=feed&name=more&location="+s.inward+"/more", "Added"),
			"POST /sources/note":      member("", "note=The+roof+leaks.", "new+item"),
			"POST /sources/test":      member("", "name=news", "private+address"),
			"POST /sources/read":      member("", "name=news", "private+address"),
			"POST /sources/pause":     {needs: app.Member, body: "name=news", says: "Paused"},
			"POST /sources/resume":    member("", "name=news", "Resumed"),
			"POST /sources/remove":    member("", "name=news", "Removed"),
			"GET /rhythm":             {needs: app.Operator},
			"POST /rhythm":            {needs: app.Operator, body: "mode=build"},
			"POST /rhythm/heart":      {needs: app.Operator, body: "packet=003c"},
		}
		s.walk(rights, web.Patterns, app.Agent, func(t *testing.T, ours *planted, token, name string, r right) func() heard {
			change, err := ours.LastChange(t.Context())
			must(t, err)
			fill := strings.NewReplacer("{id}", ours.hand, "{change}", fmt.Sprint(change)).Replace
			return func() heard {
				h := s.page(t, token, fill(r.route(name)), fill(r.body))
				if strings.HasPrefix(r.body, incomplete) && (h.status == http.StatusUnprocessableEntity || h.status == http.StatusNotFound) {
					h.status = http.StatusOK
				}
				if token != httpToken {
					offersNothingBeyond(t, token == ours.tokens[app.Reader], h.text)
				}
				return h
			}
		})
	})
}

func offersNothingBeyond(t *testing.T, reader bool, page string) {
	beyond := []string{`href="/rhythm`, `value="folder"`, `name="password`}
	if reader {
		beyond = append(beyond, `href="/new`, `href="/revise`, `href="/sources`, `name="do"`, `name="label"`, "Accept proposal", "/undo")
	}
	for _, control := range beyond {
		if strings.Contains(page, control) {
			t.Errorf("the page offers %s", control)
		}
	}
}
