package legacy

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// NewFile returns a file of the entries, with empty logs.
func NewFile(entries []mind.Entry, now time.Time) File {
	f := File{Version: formatVersion, SavedAt: Seconds(now), Sections: emptySections(), Items: []Record{}, Distinctions: []Record{}}
	taken := map[[2]string]bool{}
	for _, e := range entries {
		taken[[2]string{string(e.Kind), e.Key}] = true
	}
	for _, e := range entries {
		key, r := recordOf(e)
		if taken[[2]string{string(e.Kind), key}] { // by itself, or by the entry that it gave way to
			key = e.Key
		}
		taken[[2]string{string(e.Kind), key}] = true
		f.add(e, key, r)
	}
	return f
}

func emptySections() (s Sections) {
	for _, list := range s.listed() {
		*list = []Record{}
	}
	return s
}

// add leaves out what is no longer held, since the format could not say so.
func (s *Sections) add(e mind.Entry, key string, r Record) {
	switch {
	case e.Status == mind.Retired || (e.Outcome != nil && !*e.Outcome):
	case e.Kind.Conditional():
		section := s.keyed()[e.Kind]
		*section = append(*section, Member[Record]{key, r})
	default:
		section := s.listed()[e.Kind]
		*section = append(*section, r)
	}
}

// recordOf returns an entry as a file holds it. One that came from a file and
// has not been revised is its own record again, with what has been done to it since.
func recordOf(e mind.Entry) (key string, r Record) {
	if e.Kind.Conditional() {
		key = e.Key
	}
	current := describe(e)
	if json.Unmarshal(e.Legacy, &r) != nil || r == nil {
		return key, current
	}
	if name, ok := decode(r[keyField]).(string); ok {
		key = name
		delete(r, keyField)
	}
	if e.Kind.Conditional() && !e.ReviewedAt.Equal(e.Born.At) {
		r["last_reviewed"] = current["last_reviewed"]
	}
	if field, status := closing(e.Kind); field != "" && e.Status == status && !r.flag(field) {
		r[field] = current[field]
		if e.Kind == mind.Question {
			r["resolution"] = current["resolution"]
		}
	}
	return key, r
}

func describe(e mind.Entry) Record {
	fields := map[string]any{"text": e.Value, "born_at": Seconds(e.Born.At)}
	switch e.Kind {
	case mind.Belief, mind.Knowledge:
		fields = map[string]any{
			"value": e.Value, "confidence": e.Confidence, "alternatives": list(e.Alternatives), "framing": e.Framing,
			"reversion_trigger": orNull(strings.Join(triggers(e), "; ")), "last_reviewed": Seconds(e.ReviewedAt),
		}
	case mind.Decision:
		fields = map[string]any{
			"chosen": e.Value, "confidence": e.Confidence, "rejected": list(e.Alternatives), "framing": e.Framing,
			"reversion_triggers": triggers(e), "timestamp": Seconds(e.Born.At),
		}
	case mind.Question:
		fields["routed_to"], fields["resolution"] = e.RoutedTo, orNull(e.Answer)
	case mind.Interest:
		fields["intensity"], fields["last_reinforced"] = e.Intensity, Seconds(e.NoticedAt)
	case mind.Opportunity:
		fields["enables"] = e.Enables
	case mind.Idea:
		fields["connects"] = list(e.Connects)
	}
	if field, status := closing(e.Kind); field != "" {
		fields[field] = e.Status == status
	}
	r := Record{}
	for name, value := range fields {
		r[name] = encode(value)
	}
	return r
}

// triggers returns the holder's own words, then the tripwires that were given as such.
func triggers(e mind.Entry) []string {
	all := list(e.ReviseIf)
	e.ReviseIf = nil
	for _, rule := range e.Tripwires() {
		all = append(all, rule.String())
	}
	return all
}

func list(texts []string) []string { return append([]string{}, texts...) }

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}
