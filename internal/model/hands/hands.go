// Package hands looks into one matter with a model: a worker reads the Mind and
// chooses, two critics object, and the worker answers them. It can only read.
package hands

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/adage"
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
