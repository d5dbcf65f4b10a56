package mcpserver

import (
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/plain"
)

type whyArgs struct {
	Key    string `json:"key"`
	Offset int    `json:"offset,omitempty" jsonschema:"Evidence to skip"`
	Full   bool   `json:"full,omitempty" jsonschema:"Do not shorten the entry"`
}

type explanation struct {
	line
	Because   string    `json:"doubt_because,omitempty"`
	Framing   string    `json:"framing,omitempty"`
	Next      string    `json:"next,omitempty"`
	Enables   string    `json:"enables,omitempty"`
	Answer    string    `json:"answer,omitempty"`
	RoutedTo  string    `json:"routed_to,omitempty"`
	Project   string    `json:"project,omitempty"`
	Confirmed string    `json:"confirmed"`
	ReviseIf  []string  `json:"revise_if,omitempty"`
	Tripwires []string  `json:"tripwires,omitempty"`
	Cites     []string  `json:"cites,omitempty"`
	Connects  []string  `json:"connects,omitempty"`
	RestsOn   []string  `json:"rests_on,omitempty"`
	Resting   []string  `json:"resting_on_it,omitempty"`
	Evidence  []finding `json:"evidence"`
	NextPage  int       `json:"next_offset,omitempty"`
	Revisions []step    `json:"revisions"` // newest first
	Earlier   int       `json:"earlier_revisions,omitempty"`
	notice
}

type step struct {
	Date       string      `json:"date"`
	Action     mind.Action `json:"action"`
	Origin     mind.Actor  `json:"origin"`
	Value      string      `json:"value"`
	Confidence *float64    `json:"confidence,omitempty"`
	Reason     string      `json:"reason,omitempty"`
}

func (c call) why(ctx context.Context, in whyArgs) (any, error) {
	w, err := c.app.Why(ctx, in.Key)
	if err != nil {
		return nil, err
	}
	text, texts := func(s string) string { return plain.Short(s, passageLength) }, shortened
	if in.Full {
		text, texts = func(s string) string { return s }, slices.Clone
	}
	reply := explanation{
		line: lineOf(w.Entry), Framing: text(w.Framing), Next: text(w.Next), Enables: text(w.Enables), Answer: text(w.Answer),
		RoutedTo: w.RoutedTo, Project: w.Project, Confirmed: day(w.Confirmed), ReviseIf: texts(w.ReviseIf), Tripwires: texts(w.Tripwires),
		Cites: texts(w.Cites), Connects: texts(w.Connects), RestsOn: texts(w.RestsOn), Resting: texts(w.Resting),
	}
	reply.Value, reply.Alternatives = text(w.Value), texts(w.Alternatives)
	if w.OpenAlert != nil {
		reply.Because = text(w.OpenAlert.Why)
	}
	evidence, more := fit(after(in.Offset, each(w.Evidence, func(ev app.Evidence) finding {
		f := reply.tell(ev.Evidence)
		f.Answer = ev.Answer
		return f
	})), listBudget*2/3)
	if reply.Evidence = evidence; more > 0 {
		reply.NextPage = len(w.Evidence) - more
	}
	slices.Reverse(w.Revisions)
	reply.Revisions, reply.Earlier = fit(each(w.Revisions, func(r app.Revision) step {
		return step{day(r.Time), r.Action, r.Origin.Kind, plain.Short(r.Value, lineLength), r.Confidence, plain.Short(r.Reason, lineLength)}
	}), listBudget/3)
	return reply, nil
}
