package main

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"
)

// A replay plays a person who holds each entry on its day, reads each Monday's brief,
// dismisses the alerts, and retires an entry once its events have been alerted.
type replay struct {
	*product
	stream

	held                  map[string]bool
	alerted, shown, found quotes
	briefs                int
}

func newReplay(p *product, s stream) *replay {
	return &replay{product: p, stream: s, held: map[string]bool{}, alerted: quotes{}, shown: quotes{}, found: quotes{}}
}

func (r *replay) byWeeks(ctx context.Context) {
	for _, period := range r.periods {
		r.day = period.day
		monday := r.day.Weekday() == time.Monday
		if len(period.mail) > 0 {
			r.read(ctx, period.mail)
		}
		r.holdTodays(ctx)
		if monday {
			r.readBrief(ctx)
		}
		r.lookUpEventsIn(ctx, period.mail)
		if monday {
			r.answerAlerts(ctx)
			r.retireAlerted(ctx)
		}
	}
	if r.day.Weekday() != time.Monday { // the last entry was held after the last Monday
		r.answerAlerts(ctx)
	}
}

// inOneBatch holds each entry on its day, and reads all the mail on the last.
func (r *replay) inOneBatch(ctx context.Context) {
	for _, period := range r.periods {
		r.day = period.day
		r.holdTodays(ctx)
	}
	r.read(ctx, r.mbox)
	r.readBrief(ctx)
	r.lookUpEventsIn(ctx, r.mbox)
	r.answerAlerts(ctx)
}

func (r *replay) holdTodays(ctx context.Context) {
	for _, e := range r.entries {
		if e.AsOf == r.day.Format(time.DateOnly) {
			r.hold(ctx, e)
			r.held[e.Key] = true
		}
	}
}

func (r *replay) readBrief(ctx context.Context) {
	r.briefs++
	brief := r.ask(ctx, "brief")
	delete(brief, "held_up")
	maps.Copy(r.shown, quotesIn(brief))
}

// lookUpEventsIn asks `why` of each entry that some mail names an event of.
func (r *replay) lookUpEventsIn(ctx context.Context, mail []byte) {
	named := func(c citation) bool { return bytes.Contains(mail, []byte(c.message)) }
	for _, e := range r.entries {
		if r.held[e.Key] && slices.ContainsFunc(e.citations(e.Events...), named) {
			maps.Copy(r.found, quotesIn(r.ask(ctx, "why", e.Key)))
		}
	}
}

// answerAlerts dismisses every alert that quotes a message, until no new quote comes up.
func (r *replay) answerAlerts(ctx context.Context) {
	const mostRounds = 20
	seen := quotes{}
	for range mostRounds {
		keys := map[string]bool{}
		for c, quote := range quotesIn(r.ask(ctx, "alerts")) {
			if !seen.has(c) {
				seen[c], keys[c.key] = quote, true
			}
		}
		if len(keys) == 0 {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			r.ask(ctx, "dismiss", key)
		}
	}
	maps.Copy(r.alerted, seen)
}

func (r *replay) retireAlerted(ctx context.Context) {
	for _, e := range r.entries {
		missed := func(v event) bool { return !slices.ContainsFunc(e.citations(v), r.alerted.has) }
		if r.held[e.Key] && len(e.Events) > 0 && !slices.ContainsFunc(e.Events, missed) {
			r.ask(ctx, "retire", e.Key)
			delete(r.held, e.Key)
		}
	}
}
