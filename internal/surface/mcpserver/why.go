package mcpserver

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

type whyArgs struct {
	Key    string `json:"key"`
	Offset int    `json:"offset,omitempty" jsonschema:"Evidence to skip"`
	Full   bool   `json:"full,omitempty" jsonschema:"Do not shorten the entry"`
}

type explanation struct {
	line
	OpenAlert cause     `json:"open_alert,omitzero"`
	Framing   string    `json:"framing,omitempty"`
	Next      string    `json:"next,omitempty"`
	Enables   string    `json:"enables,omitempty"`
	Answer    string    `json:"answer,omitempty"`
	RoutedTo  string    `json:"routed_to,omitempty"`
	Project   string    `json:"project,omitempty"`
	Confirmed time.Time `json:"confirmed"`
	ReviseIf  []string  `json:"revise_if,omitempty"`
	Tripwires []string  `json:"tripwires,omitempty"`
	Cites     []string  `json:"cites,omitempty"`
	Connects  []string  `json:"connects,omitempty"`
	RestsOn   []string  `json:"rests_on,omitempty"`
	Resting   []string  `json:"resting_on_it,omitempty"`
	Evidence  []finding `json:"evidence"`
	NextPage  int       `json:"next_offset,omitempty"`
	Revisions []step    `json:"revisions"` // the latest that fit
	Earlier   int       `json:"earlier_revisions,omitempty"`
	notice
}

type cause struct {
	Why string `json:"why"`
}

type step struct {
	Time       time.Time   `json:"time"`
	Action     mind.Action `json:"action"`
	Origin     who         `json:"origin"`
	By         string      `json:"by,omitempty"` // a member's name; an agent's may be whatever its client says
	Value      string      `json:"value"`
	Confidence *float64    `json:"confidence,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Answer     string      `json:"answer,omitempty"`
	Outcome    *bool       `json:"outcome,omitempty"`
}

func (c call) why(ctx context.Context, in whyArgs) (any, error) {
	w, err := c.app.Why(ctx, in.Key)
	if err != nil {
		return nil, err
	}
	text, texts := func(s string) string { return display.Short(s, passageLength) }, shortened
	if in.Full {
		text, texts = func(s string) string { return s }, slices.Clone
	}
	reply := explanation{
		line: lineOf(w.Entry), Framing: text(w.Framing), Next: text(w.Next), Enables: text(w.Enables), Answer: text(w.Answer),
		RoutedTo: w.RoutedTo, Project: w.Project, Confirmed: w.Confirmed, ReviseIf: texts(w.ReviseIf), Tripwires: texts(w.Tripwires),
		Cites: texts(w.Cites), Connects: texts(w.Connects), RestsOn: texts(w.RestsOn), Resting: texts(w.Resting),
	}
	reply.Value, reply.Alternatives = text(w.Value), texts(w.Alternatives)
	if w.OpenAlert != nil {
		reply.OpenAlert.Why = text(w.OpenAlert.Why)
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
		var by string
		if r.Origin.Kind == mind.Human {
			by = display.Short(r.Origin.Name, lineLength)
		}
		return step{
			r.Time, r.Action, who{r.Origin.Kind}, by, display.Short(r.Value, lineLength), r.Confidence,
			display.Short(r.Reason, lineLength), display.Short(r.Answer, lineLength), r.Outcome,
		}
	}), listBudget/3)
	slices.Reverse(reply.Revisions)
	return reply, nil
}
