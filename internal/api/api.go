// Package api is the JSON API. Its answers are what the command line prints under --json.
package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/gate"
)

// Prefix starts every route.
const Prefix = "/api/v1"

const (
	mostBody      = 1 << 20
	mostItemsBody = 8 << 20
)

// A Role is what a caller may do. Each has the rights of those before it.
type Role int

// The roles.
const (
	Reader Role = iota
	Agent
	Member
	Admin
)

func (r Role) String() string { return [...]string{"reader", "agent", "member", "admin"}[r] }

// Options say whom the API serves.
type Options struct {
	// Caller gives the Mind as the sender of a request uses it, which fixes the origin of what they write.
	Caller  func(*http.Request) (*app.App, Role)
	Version string
}

// An operation is one route.
type operation struct {
	method, path string
	needs        Role
	id, summary  string
	query        []parameter
	handler
}

// A handler does an operation, and knows the types that it takes and gives.
type handler struct {
	in, out reflect.Type // in is nil if there is no body
	most    int64
	do      func(context.Context, request) (any, error)
}

// A request is one call, with the Mind open in the caller's name.
type request struct {
	*http.Request
	app *app.App
}

func gives[Out any](do func(request, context.Context) (Out, error)) handler {
	return handler{out: reflect.TypeFor[Out](), most: mostBody, do: func(ctx context.Context, r request) (any, error) { return do(r, ctx) }}
}

func takes[In, Out any](do func(request, context.Context, In) (Out, error)) handler {
	h := gives(func(r request, ctx context.Context) (out Out, err error) {
		var in In
		if err := r.decode(&in); err != nil {
			return out, err
		}
		return do(r, ctx, in)
	})
	h.in = reflect.TypeFor[In]()
	return h
}

// New returns the handler for everything under /api/. It must sit behind the gate.
func New(o Options) http.Handler {
	mux, methods := http.NewServeMux(), map[string][]string{}
	var table []operation
	document := sync.OnceValue(func() any { return describe(table, o.Version) })
	table = operations(document)
	for _, op := range table {
		path := Prefix + strings.Replace(op.path, "}", "...}", 1) // only this kind of wildcard matches the key "/"
		mux.Handle(op.method+" "+path, gate.Limit(op.most, op.serve(o)))
		methods[path] = append(methods[path], op.method)
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			gate.Refuse(w, http.StatusMethodNotAllowed, "this route does not take that method", "use "+strings.Join(allowed, " or "))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, fault.NotFound("there is no such route", Prefix+"/openapi.json lists them"))
	})
	return mux
}

func (op operation) serve(o Options) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := op.answer(o, r)
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n')) // the caller may have gone
	}
}

func (op operation) answer(o Options, r *http.Request) ([]byte, error) {
	a, role := o.Caller(r)
	if role < op.needs {
		return nil, fault.Refused(fmt.Sprintf("this needs the role %s, and the token has the role %s", op.needs, role), "use another token")
	}
	if err := checkQuery(r.URL.RawQuery, op.query); err != nil {
		return nil, err
	}
	result, err := op.do(r.Context(), request{r, a})
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
