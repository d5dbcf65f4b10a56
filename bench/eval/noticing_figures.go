package main

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// figures are counts by name. docs/internals/quality.md defines them.
type figures map[string]int

func (f figures) add(more figures) {
	for name, n := range more {
		if name == "peak_mb" {
			f[name] = max(f[name], n)
		} else {
			f[name] += n
		}
	}
}

func (f figures) count(name string, counts bool) {
	if f[name] += 0; counts { // a zero is a figure too
		f[name]++
	}
}

func (f figures) describe(name string) string {
	line := fmt.Sprintf("%s: of %d clear events %d alerted, %d shown, %d found; %d false alerts and %d idle quotes in %d briefs, %d messages",
		name, f["events"], f["alerted"], f["shown"], f["found"], f["false_alerts"], f["idle_quotes"], f["briefs"], f["messages"])
	if f["calls"] > 0 && f["messages"] > 0 {
		line += fmt.Sprintf("\n  %d calls and %d input tokens; for 1,000 messages, %.1f and %d",
			f["calls"], f["input_tokens"], 1000*float64(f["calls"])/float64(f["messages"]), 1000*f["input_tokens"]/f["messages"])
	}
	if f["unanswered"] > 0 {
		line += fmt.Sprintf("\n  %d prompts have no answer yet, so these figures are not final", f["unanswered"])
	}
	return line
}

// score works out the figures of a finished replay, and writes each miss and false alert to details.
func (r *replay) score(ctx context.Context, details io.Writer) figures {
	f := figures{"briefs": r.briefs, "false_alerts": 0, "idle_quotes": 0}
	for _, e := range r.entries {
		for _, v := range e.Events {
			r.scoreEvent(f, e, v, details)
		}
		r.scoreNoise(f, e, details)
	}
	counts, _ := r.ask(ctx, "status")["counts"].(map[string]any)
	messages, _ := counts["items"].(float64)
	f["messages"], f["cpu_seconds"], f["peak_mb"] = int(messages), int(r.cpu.Seconds()+0.5), int(r.peak>>20)
	return f
}

func (r *replay) scoreEvent(f figures, e labelledEntry, v event, details io.Writer) {
	in := func(q quotes) bool { return slices.ContainsFunc(e.citations(v), q.has) }
	alerted := in(r.alerted)
	shown := alerted || in(r.shown)
	found := shown || in(r.found)
	if f.count("right_alerts", alerted); v.Strength != "clear" {
		return
	}
	f["events"]++
	f[v.How]++
	f.count("alerted", alerted)
	f.count(v.How+"_alerted", alerted)
	f.count("shown", shown)
	f.count("found", found)
	state := "missed"
	switch {
	case alerted:
		return
	case shown:
		state = "shown only"
	case found:
		state = "found only"
	}
	fmt.Fprintf(details, "  %s: %s | %s\n", state, e.Value, v.Messages[0].Sentence)
}

// scoreNoise counts the messages quoted for an entry that are neither an event nor arguable.
func (r *replay) scoreNoise(f figures, e labelledEntry, details io.Writer) {
	fair := e.citations(e.Events...)
	for _, id := range e.Arguable {
		fair = append(fair, cite(e.Key, id))
	}
	isNoise := func(c citation) bool { return c.key == e.Key && !slices.Contains(fair, c) }
	for c, quote := range r.alerted {
		if isNoise(c) {
			f["false_alerts"]++
			fmt.Fprintf(details, "  false alert: %s | %s | %s\n", e.Value, quote, c.message)
		}
	}
	for c := range r.shown {
		f.count("idle_quotes", isNoise(c) && !r.alerted.has(c))
	}
}
