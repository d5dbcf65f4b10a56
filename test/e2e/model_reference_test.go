//go:build slow && unix

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A reference is the Mind as the manual describes it. It shares no code with the product.
type reference struct {
	now       time.Time
	histories map[string][]version
	undoable  []change
	notes     map[string]note
	trips     map[string]ids // by key
	forgotten ids            // of notes and senders
}

type ids = map[string]bool

// A subject is a key, with what never changes about its entry.
type subject struct {
	key, kind, place string // it trips when its place floods
	reviewDays       int
}

var subjects = []subject{
	{"b1", "belief", "quarry", 14}, {"b2", "belief", "harbour", 14}, {"k1", "knowledge", "quarry", 90},
	{"d1", "decision", "orchard", 30}, {"q1", "question", "tunnel", 14}, {"c1", "curiosity", "", 0},
}

// A version is an entry as one action left it. Its sets are never changed.
type version struct {
	action, status, value string
	certain, asked        bool
	reviewed, snoozeEnds  time.Time
	answered, snoozed     ids
}

type change struct {
	key    string
	before version
}

type note struct {
	ID     string `json:"id"`
	Author string `json:"author"`
	Text   string `json:"text"`

	floods, cargo string
}

func (r reference) clone() reference {
	r.histories, r.notes, r.forgotten = maps.Clone(r.histories), maps.Clone(r.notes), maps.Clone(r.forgotten)
	r.undoable, r.trips = slices.Clone(r.undoable), maps.Clone(r.trips)
	for key, found := range r.trips {
		r.trips[key] = maps.Clone(found)
	}
	return r
}

func (r *reference) current(key string) version {
	if history := r.histories[key]; len(history) > 0 {
		return history[len(history)-1]
	}
	return version{status: "undone"}
}

func (r *reference) record(key, action string, v version) {
	if v.action = action; action != "undo" {
		r.undoable = append(r.undoable, change{key, r.current(key)})
	}
	r.histories[key] = append(slices.Clip(r.histories[key]), v)
	r.watch()
}

// watch gives each open entry its trips. A closed one keeps those that it had.
func (r *reference) watch() {
	for _, s := range subjects {
		status := r.current(s.key).status
		if status == "undone" {
			r.trips[s.key] = ids{}
		}
		maps.DeleteFunc(r.trips[s.key], func(id string, _ bool) bool { return r.forgotten[id] })
		for id, n := range r.notes {
			if status == "open" && s.place != "" && n.floods == s.place {
				r.trips[s.key][id] = true
			}
		}
	}
}

func (r *reference) hold(key, value string, certain bool) {
	action := "revise"
	if r.current(key).status == "undone" {
		action = "create"
	}
	r.record(key, action, version{status: "open", value: value, certain: certain, reviewed: r.now, answered: maps.Clone(r.trips[key])})
}

// respond, like undo, reports whether the product should accept it.
func (r *reference) respond(key, action string, until time.Time) bool {
	v := r.current(key)
	if v.status != "open" {
		return false
	}
	if action == "snooze" {
		v.snoozed, v.snoozeEnds = maps.Clone(r.trips[key]), until
	} else {
		v.answered, v.snoozeEnds, v.asked, v.reviewed = maps.Clone(r.trips[key]), time.Time{}, true, r.now
	}
	if action == "retire" {
		v.status = "retired"
	}
	r.record(key, action, v)
	return true
}

func (r *reference) undo() bool {
	if len(r.undoable) == 0 {
		return false
	}
	last := r.undoable[len(r.undoable)-1]
	r.undoable = r.undoable[:len(r.undoable)-1]
	r.record(last.key, "undo", last.before)
	return true
}

func (r *reference) ingest(notes []note) {
	for _, n := range notes {
		if !r.forgotten[n.ID] && !r.forgotten[n.Author] {
			r.notes[n.ID] = n
		}
	}
	r.watch()
}

func (r *reference) forget(idOrSender string) {
	r.forgotten[idOrSender] = true
	for id, n := range r.notes {
		if id == idOrSender || n.Author == idOrSender {
			r.forgotten[id] = true
			delete(r.notes, id)
		}
	}
	r.watch()
}

func (r *reference) alert(s subject) string {
	v := r.current(s.key)
	snoozing, quiet := r.now.Before(v.snoozeEnds), v.answered
	if snoozing {
		quiet = v.snoozed
	}
	switch {
	case v.status != "open":
	case slices.ContainsFunc(slices.Collect(maps.Keys(r.trips[s.key])), func(id string) bool { return !quiet[id] }):
		return "tripped"
	case snoozing:
	case v.certain && !v.asked:
		return "certainty"
	case s.reviewDays > 0 && r.now.After(v.reviewed.AddDate(0, 0, s.reviewDays)):
		return "drift"
	}
	return ""
}

// facts lists, in order, what the product should show: see trial.facts.
func (r *reference) facts(keys []string, cargo string) (facts []string) {
	add := func(words ...any) { facts = append(facts, strings.TrimSpace(fmt.Sprintln(words...))) }
	for _, s := range subjects {
		v := r.current(s.key)
		if v.status == "undone" {
			continue
		}
		add("entry", s.key, s.kind, v.status, len(r.histories[s.key]), v.value)
		if kind := r.alert(s); kind != "" {
			add("alert", s.key, kind)
		}
		if slices.Contains(keys, s.key) {
			for i, past := range r.histories[s.key] {
				add("revision", s.key, i+1, past.action, past.status)
			}
			for id := range r.trips[s.key] {
				add("trip", s.key, id)
			}
		}
	}
	for id, n := range r.notes {
		if add("item", id, n.Text); n.cargo == cargo {
			add("recalled", id)
		}
	}
	slices.Sort(facts)
	return facts
}
