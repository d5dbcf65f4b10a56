// Package legacy translates between the Mind and the Python tool's mind.json.
package legacy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// MaxBytes limits one file, which is read whole.
const MaxBytes = 256 << 20

// ErrTooLarge finishes a sentence that starts with the file's name.
var ErrTooLarge = fmt.Errorf("is over the limit of %d MiB", MaxBytes>>20)

const formatVersion = 1

// A File is a whole mind.json.
type File struct {
	Version int             `json:"version"`
	SavedAt json.RawMessage `json:"saved_at"`
	Sections
	Items        []Record                  `json:"ingestion_log"`
	Distinctions []Record                  `json:"distinction_log"`
	Actions      Object[[]json.RawMessage] `json:"action_history"`
}

// Sections has the entries, by kind.
type Sections struct {
	Beliefs       Object[Record] `json:"beliefs"`
	Knowledge     Object[Record] `json:"knowledge"`
	Questions     []Record       `json:"questions"`
	Interests     []Record       `json:"interests"`
	Curiosities   []Record       `json:"curiosities"`
	Opportunities []Record       `json:"opportunities"`
	Ideas         []Record       `json:"ideas"`
	Decisions     []Record       `json:"decisions"`
}

func (s *Sections) keyed() map[mind.Kind]*Object[Record] {
	return map[mind.Kind]*Object[Record]{mind.Belief: &s.Beliefs, mind.Knowledge: &s.Knowledge}
}

func (s *Sections) listed() map[mind.Kind]*[]Record {
	return map[mind.Kind]*[]Record{
		mind.Question: &s.Questions, mind.Interest: &s.Interests, mind.Curiosity: &s.Curiosities,
		mind.Opportunity: &s.Opportunities, mind.Idea: &s.Ideas, mind.Decision: &s.Decisions,
	}
}

// Parse reads a file. Its error finishes a sentence that starts with the file's name.
func Parse(data []byte) (File, error) {
	if len(data) > MaxBytes {
		return File{}, ErrTooLarge
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); !utf8.Valid(data) { // mending copies it
		data = bytes.ToValidUTF8(data, []byte("\ufffd"))
	}
	data = quoteNonFinite(data)
	var f File
	err := json.Unmarshal(data, &f)
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return File{}, fmt.Errorf("is damaged or cut short at line %d (%w)", 1+bytes.Count(data[:broken.Offset], []byte("\n")), err)
	}
	wrong, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case f.Version > formatVersion:
		return File{}, fmt.Errorf("has format version %d, and only version %d is known", f.Version, formatVersion)
	case f.Version != formatVersion:
		return File{}, errors.New(`is not a state file of the Python tool: it lacks "version": 1`)
	case wrong != nil:
		return File{}, fmt.Errorf("is damaged: %q has a misplaced %s", bytes.TrimPrefix([]byte(wrong.Field), []byte("Sections.")), wrong.Value)
	}
	return f, err
}

// Encode writes the file as the Python tool reads it.
func (f File) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(f, "", "  ")
	return append(spellNonFinite(data, ""), '\n'), err
}

// An Object is a JSON object that keeps its order.
type Object[T any] []Member[T]

// A Member is one name in an Object, with its value.
type Member[T any] struct {
	Name  string
	Value T
}

// UnmarshalJSON reads an object or null.
func (o *Object[T]) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, new(map[string]T)); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token() // the opening brace
	for err == nil && decoder.More() {
		var name json.Token
		var m Member[T]
		if name, err = decoder.Token(); err == nil {
			m.Name, _ = name.(string)
			err = decoder.Decode(&m.Value)
			*o = append(*o, m)
		}
	}
	return err
}

// MarshalJSON writes the members in order.
func (o Object[T]) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = fmt.Appendf(nil, "%s:%s", encode(m.Name), encode(m.Value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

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
	case e.Kind == mind.Assumption: // the format has none, and a belief there needs alternatives
		e.Kind, e.Value, e.RoutedTo = mind.Question, "Assumed, and not yet examined: "+e.Value, mind.ToFirehose
		s.add(e, key, describe(e))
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
