package api

import (
	"context"
	"net/http"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// operations lists every route. A route, once released, is kept for ever.
func operations(document func() any) []operation {
	const get, post = http.MethodGet, http.MethodPost
	paged := func(more ...parameter) []parameter { return append(more, offset, limit) }
	return []operation{
		{get, "/status", Reader, "getStatus", "Counts, and the health of the sources", nil, calls((*app.App).Status)},
		{get, "/brief", Reader, "getBrief", "What has changed, and what needs you", []parameter{since}, gives(request.brief)},
		{get, "/alerts", Reader, "listAlerts", "Open alerts, the most pressing first", paged(), gives(request.alerts)},
		{get, "/alarms", Reader, "listAlarms", "What is held with unexamined certainty", paged(), gives(request.alarms)},
		{get, "/drift", Reader, "listDrift", "What is due for review", paged(), gives(request.drift)},
		{get, "/vitals", Reader, "getVitals", "The vital signs and calibration", nil, calls((*app.App).Vitals)},
		{get, "/entries", Reader, "listEntries", "Entries, oldest first", paged(kind, openOnly), gives(request.entries)},
		{get, "/entries/{key}", Reader, "getEntry", "One entry, with its evidence and history", nil, gives(request.why)},
		{post, "/entries", Agent, "holdEntry", "Make an entry, or revise the one with this key", nil, takes(request.hold)},
		{post, "/responses", Member, "respond", "Keep, snooze, dismiss, retire, settle, answer or pursue an entry", nil, takes(request.respond)},
		{post, "/accept", Member, "acceptProposal", "Make the revision that was proposed for an entry", nil, takes(request.accept)},
		{post, "/judgements", Agent, "judge", "Say how an item bears on an entry", nil, takes(request.judge)},
		{post, "/undo", Member, "undo", "Take back the last change", nil, calls((*app.App).Undo)},
		{get, "/recall", Reader, "recall", "Search entries and items, best first", []parameter{query, best}, gives(request.recall)},
		{get, "/items", Reader, "listItems", "Items, the latest first", paged(source), gives(request.items)},
		{get, "/items/{id}", Reader, "getItem", "One item, by its id or its external id", nil, gives(request.item)},
		{post, "/items", Agent, "addItems", "Add one item, an array of them, or JSON Lines", nil, feeds()},
		{get, "/sources", Member, "listSources", "The sources, and their health", paged(), gives(request.sources)},
		{get, "/openapi.json", Reader, "getOpenAPI", "This document", nil, gives(func(request, context.Context) (any, error) { return document(), nil })},
	}
}

func calls[Out any](method func(*app.App, context.Context) (Out, error)) handler {
	return gives(func(r request, ctx context.Context) (Out, error) { return method(r.app, ctx) })
}
