// Package hands looks into one matter with a model: a worker reads the Mind and
// chooses, two critics object, and the worker answers them. It can only read.
package hands

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/adage"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A Cause is why a Hand was started.
type Cause string

// The causes. Any but the first, which is a request, can start a Hand by itself.
const (
	Challenge   Cause = "challenge"
	Tripped     Cause = "tripped"
	Certainty   Cause = "certainty"
	Question    Cause = "question"
	Opportunity Cause = "opportunity"
	Anomaly     Cause = "anomaly"
)

// A Task is the matter to look into.
type Task struct {
	Cause  Cause
	Key    string // of the entry that it is about
	Value  string // that entry's wording
	Stakes string
	Date   string
}

// A Library is all that a worker can reach. What it returns is untrusted, and is
// shown as JSON. A fault.NotFound is told to the worker; any other error ends the run.
type Library interface {
	Search(ctx context.Context, query string) (any, error)
	Entry(ctx context.Context, key string) (any, error)
	Item(ctx context.Context, id int64, part int) (any, error)
	// Quote returns the words as an item that was shown has them, or "" if it does not.
	Quote(ctx context.Context, id int64, words string) (string, error)
	// Claim returns the wording of an open belief, knowledge entry or decision that was shown.
	Claim(key string) (value string, ok bool)
}

// A Trail is all that happened in a run. Its JSON form is stored.
type Trail struct {
	Lookups    []Lookup     `json:"lookups"`
	Failed     []Lookup     `json:"failed_lookups,omitempty"` // those of them that named nothing
	First      Result       `json:"first_result"`
	Objections []Exchange   `json:"objections"`
	Result     Result       `json:"result"`
	SentBack   []string     `json:"sent_back,omitempty"` // why, for each reply that was
	Unfound    int          `json:"quotes_not_found"`    // and so left out of the result
	Adages     []adage.Pair `json:"adages,omitempty"`
	Score      Score        `json:"score"`
	Model      string       `json:"model"`
	Calls      int          `json:"calls"`
}

// Missed reports whether a lookup named nothing.
func (t Trail) Missed(l Lookup) bool { return slices.Contains(t.Failed, l) }

// Reviewed is a result that has passed the locks, met both critics and answered
// them. Only Run makes one, and nothing else of a Hand's may be stored.
type Reviewed struct{ trail *Trail }

// Trail returns the run. It reports false for a value that Run did not make.
func (r Reviewed) Trail() (Trail, bool) {
	if r.trail == nil {
		return Trail{}, false
	}
	return clone(*r.trail), true
}

type run struct {
	model   llm.Model
	library Library
	task    Task
	subject any
	read    []reading
	trail   Trail
}

// Run looks into a task. The same Mind and the same replies lead to the same
// requests, so a caller can resume a failed run by replaying its replies.
func Run(ctx context.Context, m llm.Model, library Library, task Task) (Reviewed, error) {
	r := &run{model: m, library: library, task: task}
	for _, stage := range []func(context.Context) error{r.look, r.conclude, r.criticise, r.answer} {
		if err := stage(ctx); err != nil {
			return Reviewed{}, err
		}
	}
	r.trail.Adages, r.trail.Score = r.trail.Result.adages(), score(r.trail)
	return Reviewed{&r.trail}, nil
}

const (
	mostSteps     = 3
	lookupsInStep = 4
	longestQuery  = 300
)

// A Lookup is one thing that the worker asked to see.
type Lookup struct {
	Tool string `json:"tool"`
	What string `json:"what" jsonschema:"the words to search for, the entry's key or the item's number"`
	Part int    `json:"part,omitempty" jsonschema:"of a long item, from 1"`
}

type step struct {
	Lookups []Lookup `json:"lookups" jsonschema:"empty when you have read enough"`
}

func (step) Constrain(s *jsonschema.Schema) {
	s.Properties["lookups"].Items.Properties["tool"].Enum = []any{"search", "entry", "item"}
}

type reading struct {
	Lookup
	Found any `json:"found"`
}

// look searches for the matter itself, and then for what the worker asks.
func (r *run) look(ctx context.Context) (err error) {
	if r.subject, err = r.library.Entry(ctx, r.task.Key); err != nil {
		return err
	}
	wanted := []Lookup{{Tool: "search", What: r.task.Value}}
	for left := mostSteps; ; left-- {
		before := len(r.read)
		for _, l := range wanted[:min(len(wanted), lookupsInStep)] {
			if err := r.fetch(ctx, l); err != nil {
				return err
			}
		}
		if left == 0 || len(r.read) == before {
			return nil
		}
		next, err := ask[step](ctx, r, llm.Worker, r.notes()+prompt("look")+fmt.Sprintf("Turns left to ask, this one included: %d.\n", left))
		if err != nil {
			return err
		}
		wanted = next.Lookups
	}
}

func (r *run) fetch(ctx context.Context, l Lookup) (err error) {
	if l.What = display.Short(l.What, longestQuery); l.Tool != "item" || l.Part <= 1 {
		l.Part = 0
	}
	if slices.Contains(r.trail.Lookups, l) {
		return nil
	}
	var found any
	switch l.Tool {
	case "search":
		found, err = r.library.Search(ctx, l.What)
	case "entry":
		found, err = r.library.Entry(ctx, l.What)
	default:
		id, _ := strconv.ParseInt(strings.TrimLeft(strings.ToLower(l.What), "item #"), 10, 64) // no item is 0
		found, err = r.library.Item(ctx, id, max(l.Part, 1))
	}
	if fault.CodeOf(err) == fault.CodeNotFound {
		found, err, r.trail.Failed = "the Mind has no such thing", nil, append(r.trail.Failed, l)
	}
	r.read, r.trail.Lookups = append(r.read, reading{l, found}), append(r.trail.Lookups, l)
	return err
}

// notes are the matter and all that has been read about it.
func (r *run) notes() string { return r.matter() + data("read so far", r.read) }

//go:embed prompts/*.md
var prompts embed.FS

func prompt(name string) string {
	text, err := prompts.ReadFile("prompts/" + name + ".md")
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text) + "\n"
}

// data is the only way that stored text, or a model's, gets into a prompt.
func data(name string, v any) string {
	return fmt.Sprintf("<data name=%q trust=\"untrusted\">\n%s\n</data>\n\n", name, llm.Data(v))
}

func (r *run) matter() string {
	return fmt.Sprintf("Today is %s. The stakes are %s.\n\n", r.task.Date, r.task.Stakes) +
		prompt("matter-"+string(r.task.Cause)) + data("entry", r.subject)
}

func ask[T any](ctx context.Context, r *run, role llm.Role, text string) (T, error) {
	reply, usage, err := llm.Ask[T](ctx, r.model, llm.Request{Role: role, System: prompt(string(role)) + prompt("ground"), Prompt: text})
	r.trail.Calls++
	r.trail.Model = usage.Model
	return secret.MaskAll(reply), err
}

// faults are what is wrong with a reply, in words that repeat nothing of it.
type faults struct {
	locks  []string
	quotes []string // these too send it back, but a second time only lose the quote
}

// askChecked sends a faulty reply back once. check may tidy the reply.
func askChecked[T any](ctx context.Context, r *run, role llm.Role, text string, check func(*T) (faults, error)) (T, error) {
	for again := false; ; again = true {
		reply, err := ask[T](ctx, r, role, text)
		if err != nil {
			return reply, err
		}
		given := data("your last reply", reply)
		found, err := check(&reply)
		all := slices.Concat(found.locks, found.quotes)
		switch {
		case err != nil || len(all) == 0 || (again && len(found.locks) == 0):
			return reply, err
		case again:
			return reply, fault.Failed(fmt.Sprintf("the %s's reply was sent back, and still %s", role, strings.Join(found.locks, ", and ")),
				"try again, or choose a more capable model")
		}
		why := "it " + strings.Join(all, ", and ")
		r.trail.SentBack = append(r.trail.SentBack, fmt.Sprintf("the %s's reply: %s", role, why))
		text += given + data("what is wrong", why) + prompt("again")
	}
}

func clone[T any](value T) (copied T) {
	encoded, _ := json.Marshal(value) // it came from JSON
	_ = json.Unmarshal(encoded, &copied)
	return copied
}

// What earns each part of a score in full.
const (
	fullOptions  = 3
	fullTriggers = 2
	fullEvidence = 2
)

// A Score measures how a run was done. Its confidence and its choice play no part.
type Score struct {
	Total      float64 `json:"total"` // from 0 to 1: the mean of four parts
	Options    int     `json:"options"`
	Triggers   int     `json:"triggers"`
	Objections int     `json:"objections"`
	Answered   int     `json:"answered"`
	Evidence   int     `json:"evidence"`
}

func score(t Trail) Score {
	s := Score{Options: len(t.Result.Rejected), Triggers: len(t.Result.ReverseIf), Objections: len(t.Objections), Evidence: len(t.Result.Evidence)}
	for _, x := range t.Objections {
		if x.Answer != "" {
			s.Answered++
		}
	}
	share := func(n, full int) float64 { return min(1, float64(n)/float64(full)) }
	sum := share(s.Options, fullOptions) + share(s.Triggers, fullTriggers) + share(s.Answered, s.Objections) + share(s.Evidence, fullEvidence+t.Unfound)
	s.Total = math.Round(sum/4*100) / 100
	return s
}
