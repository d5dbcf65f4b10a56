package api

import (
	"context"
	"net/http"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// operations lists every route. A route, once released, is kept for ever.
func operations(document func() any, commands Commands) []operation {
	const get, post = http.MethodGet, http.MethodPost
	paged := func(more ...parameter) []parameter { return append(more, offset, limit) }
	return append([]operation{
		{get, "/status", app.Reader, "getStatus", "Counts, and the health of the sources", nil, calls((*app.App).Status)},
		{get, "/brief", app.Reader, "getBrief", "What has changed, and what needs you", []parameter{since}, gives(request.brief)},
		{get, "/alerts", app.Reader, "listAlerts", "Open alerts, the most pressing first", paged(), gives(request.alerts)},
		{get, "/alarms", app.Reader, "listAlarms", "What is held with unexamined certainty", paged(), gives(request.alarms)},
		{get, "/drift", app.Reader, "listDrift", "What is due for review", paged(), gives(request.drift)},
		{get, "/vitals", app.Reader, "getVitals", "The vital signs and calibration", nil, calls((*app.App).Vitals)},
		{get, "/entries", app.Reader, "listEntries", "Entries, oldest first", paged(kind, openOnly), gives(request.entries)},
		{get, "/entries/{key}", app.Reader, "getEntry", "One entry, with its evidence and history", nil, gives(request.why)},
		{post, "/entries", app.Agent, "holdEntry", "Make an entry, or revise the one with this key", nil, takes(request.hold)},
		{post, "/responses", app.Member, "respond", "Keep, snooze, dismiss, retire, settle, answer or pursue an entry", nil, takes(request.respond)},
		{post, "/accept", app.Member, "acceptProposal", "Make the revision that was proposed for an entry", nil, takes(request.accept)},
		{post, "/judgements", app.Agent, "judge", "Say how an item bears on an entry", nil, takes(request.judge)},
		{post, "/undo", app.Member, "undo", "Take back the last change", nil, calls((*app.App).Undo)},
		{get, "/recall", app.Reader, "recall", "Search entries and items, best first", []parameter{query, best}, gives(request.recall)},
		{get, "/items", app.Reader, "listItems", "Items, the latest first", paged(source), gives(request.items)},
		{get, "/items/{id}", app.Reader, "getItem", "One item, by its id or its external id", nil, gives(request.item)},
		{post, "/items", app.Agent, "addItems", "Add one item, an array of them, or JSON Lines", nil, feeds()},
		{get, "/sources", app.Member, "listSources", "The sources, and their health", paged(), gives(request.sources)},
		{get, "/openapi.json", app.Reader, "getOpenAPI", "This document", nil, gives(func(request, context.Context) (any, error) { return document(), nil })},
	}, remoteOperations(commands)...)
}

func calls[Out any](method func(*app.App, context.Context) (Out, error)) handler {
	return gives(func(r request, ctx context.Context) (Out, error) { return method(r.app, ctx) })
}
