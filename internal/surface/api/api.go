// Package api is the JSON API. Its answers are what the command line prints under --json.
package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// Prefix starts every route.
const Prefix = "/api/v1"

const (
	mostBody      = 1 << 20
	mostItemsBody = 8 << 20
)

// Options say whom the API serves.
type Options struct {
	// Caller gives the Mind as the sender of a request uses it, which fixes the origin of what they write.
	Caller   func(*http.Request) *app.App
	Commands Commands
	Version  string
}

// An operation is one route.
type operation struct {
	method, path string
	needs        app.Role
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
	table = operations(document, o.Commands)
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
		result, err := op.answer(o, r)
		if write, ok := result.(stream); ok {
			write(w)
			return
		}
		var body []byte
		if err == nil {
			body, err = json.Marshal(result)
		}
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n')) // the caller may have gone
	}
}

func (op operation) answer(o Options, r *http.Request) (any, error) {
	a := o.Caller(r)
	if err := a.Role().Reaches(op.needs, "this"); err != nil {
		return nil, err
	}
	if err := checkQuery(r.URL.RawQuery, op.query); err != nil {
		return nil, err
	}
	return op.do(r.Context(), request{r, a})
}
