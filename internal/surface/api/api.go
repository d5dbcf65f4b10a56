// Package api is the JSON API. Its answers are what the command line prints under --json.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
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
	needs        app.Right
	id, summary  string
	query        []parameter
	handler
}

// A handler does an operation, and knows the types that it takes and gives.
type handler struct {
	in, out reflect.Type // in is nil if there is no body
	most    int64
	slow    bool // it may outlast the server's usual timeouts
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

func slow(most int64, h handler) handler {
	h.most, h.slow = most, true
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
		Refuse(w, fault.NotFound("there is no such route", Prefix+"/openapi.json lists them"))
	})
	return mux
}

func (op operation) serve(o Options) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if control := http.NewResponseController(w); op.slow {
			_ = control.SetReadDeadline(time.Now().Add(longestUpload)) // without these, the usual timeouts hold
			_ = control.SetWriteDeadline(time.Now().Add(longestUpload))
		}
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
			Refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n')) // the caller may have gone
	}
}

func (op operation) answer(o Options, r *http.Request) (any, error) {
	a := o.Caller(r)
	if r.URL.Query().Has(as.name) {
		a = a.ForAgent()
	}
	if err := a.Caller().Needs(op.needs); err != nil {
		return nil, err
	}
	if err := checkQuery(r.URL.RawQuery, append(slices.Clip(op.query), as)); err != nil {
		return nil, err
	}
	return op.do(r.Context(), request{r, a})
}

// Refuse is the one place where an error becomes a status.
func Refuse(w http.ResponseWriter, err error) {
	if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
		gate.RefuseSize(w, long.Limit)
		return
	}
	status := map[fault.Code]int{
		fault.CodeInvalid: http.StatusBadRequest, fault.CodeRefused: http.StatusForbidden, fault.CodeStale: http.StatusConflict,
		fault.CodeNotFound: http.StatusNotFound, fault.CodeTooLarge: http.StatusRequestEntityTooLarge,
	}[fault.CodeOf(err)]
	if _, ofModel := errors.AsType[modelFailure](err); ofModel {
		status = cmp.Or(status, http.StatusFailedDependency)
	}
	cause, remedy := err.Error(), "try again, and run `mindful-harness doctor` if it goes on"
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Remedy != "" {
		cause, _, _ = strings.Cut(cause, "; "+known.Remedy) // what wraps a fault belongs to its cause
		remedy = known.Remedy
	}
	gate.Refuse(w, cmp.Or(status, http.StatusInternalServerError), secret.Mask(cause), remedy, fault.MissingFrom(err)...)
}

// operations lists every route. A route, once released, is kept for ever.
func operations(document func() any, commands Commands) []operation {
	const get, post = http.MethodGet, http.MethodPost
	paged := func(more ...parameter) []parameter { return append(more, offset, limit) }
	return append([]operation{
		{get, "/status", app.ReadMind, "getStatus", "Counts, and the health of the sources", nil, calls((*app.App).Status)},
		{get, "/brief", app.ReadMind, "getBrief", "What has changed, and what needs you", []parameter{since}, gives(request.brief)},
		{get, "/alerts", app.ReadMind, "listAlerts", "Open alerts, the most pressing first", paged(), gives(request.alerts)},
		{get, "/alarms", app.ReadMind, "listAlarms", "What is held with unexamined certainty", paged(), gives(request.alarms)},
		{get, "/drift", app.ReadMind, "listDrift", "What is due for review", paged(), gives(request.drift)},
		{get, "/vitals", app.ReadMind, "getVitals", "The vital signs and calibration", nil, calls((*app.App).Vitals)},
		{get, "/entries", app.ReadMind, "listEntries", "Entries, oldest first", paged(kind, openOnly), gives(request.entries)},
		{get, "/entries/{key}", app.ReadMind, "getEntry", "One entry, with its evidence and history", nil, gives(request.why)},
		{post, "/entries", app.ChangeMind, "holdEntry", "Make an entry, or revise the one with this key", nil, takes(request.hold)},
		{post, "/responses", app.AnswerAlerts, "respond", "Keep, snooze, dismiss, retire, settle, answer or pursue an entry", nil, takes(request.respond)},
		{post, "/accept", app.AcceptProposals, "acceptProposal", "Make the revision that was proposed for an entry", nil, takes(request.accept)},
		{post, "/judgements", app.ChangeMind, "judge", "Say how an item bears on an entry", nil, takes(request.judge)},
		{post, "/undo", app.UndoOwn, "undo", "Take back the last change", nil, calls((*app.App).Undo)},
		{get, "/recall", app.ReadMind, "recall", "Search entries and items, best first", []parameter{query, sender, source, firstDay, lastDay, offset, best}, gives(request.recall)},
		{get, "/items", app.ReadMind, "listItems", "Items, the latest first", paged(source), gives(request.items)},
		{get, "/items/{id}", app.ReadMind, "getItem", "One item, by its id or its external id", nil, gives(request.item)},
		{post, "/items", app.ChangeMind, "addItems", "Add one item, an array of them, or JSON Lines", nil, feeds()},
		{post, "/distill", app.AskModel, "distill", "Have the model read an item, or a new text, and wait for it", nil, slow(mostItemsBody, takes(request.distill))},
		{post, "/challenge", app.AskModel, "challenge", "Set a Hand and its critics on an entry, and wait for them", nil, slow(mostBody, takes(request.challenge))},
		{post, "/harvest", app.ChangeMind, "harvest", "Propose entries from documents", nil, slow(mostItemsBody, takes(request.harvest))},
		{post, "/forget", app.ForgetItems, "forget", "Erase items, or all from a sender, for good", nil, slow(mostBody, takes(request.forget))},
		{get, "/sources", app.ListSources, "listSources", "The sources, and their health", paged(), gives(request.sources)},
		{get, "/openapi.json", app.ReadMind, "getOpenAPI", "This document", nil, gives(func(request, context.Context) (any, error) { return document(), nil })},
	}, remoteOperations(commands)...)
}

func calls[Out any](method func(*app.App, context.Context) (Out, error)) handler {
	return gives(func(r request, ctx context.Context) (Out, error) { return method(r.app, ctx) })
}
