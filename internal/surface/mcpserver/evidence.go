package mcpserver

import (
	"cmp"
	"context"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (m *mindTools) addEvidence() {
	addTool(m, "mind_ingest", adds(true), "Add a text that you came across, such as a changelog. It is checked against every entry.", call.ingest)
	addTool(m, "mind_pending", reads(), "Passages that may bear on an entry and that nobody has judged. Answer each with mind_assess.", call.pending)
	addTool(m, "mind_assess", adds(true), "Judge how an item bears on an entry. A challenge alerts the person; the entry stays as it is.", call.assess)
	addTool(m, "mind_act", adds(false), "Call before a routine action. After three identical ones it refuses, until you look again and approve.", call.act)
}

type ingestArgs struct {
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
}

func (c call) ingest(ctx context.Context, in ingestArgs) (any, error) {
	done, err := c.app.IngestText(ctx, in.Source, strings.NewReader(in.Text))
	if err != nil {
		return nil, err
	}
	if len(done.Errors) > 0 {
		return nil, fault.Failed(strings.Join(done.Errors, "; "), "nothing was stored")
	}
	judged, err := c.app.Notice(ctx, app.Noticing{Within: app.Briefly})
	if done.Warnings = append(done.Warnings, judged.Errors...); err != nil {
		done.Warnings = append(done.Warnings, "stored, but not judged: "+err.Error())
	}
	type trip struct {
		Key string `json:"key"`
		finding
	}
	var reply struct {
		Item     int64    `json:"item,omitempty"`
		Added    int      `json:"added"`
		Known    int      `json:"known"`
		Tripped  []trip   `json:"tripped,omitempty"`
		More     int      `json:"more_tripped,omitempty"`
		Doubted  []trip   `json:"challenged,omitempty"`
		Related  []string `json:"related,omitempty"`
		Warnings []string `json:"warnings,omitempty"`
		notice
	}
	reply.Item, reply.Added, reply.Known = done.LastItem, done.Added, done.Known
	reply.Related, reply.Warnings = shortened(done.Related), shortened(done.Warnings)
	tell := func(ev mind.Evidence) trip { return trip{ev.Key, reply.tell(ev)} }
	reply.Tripped, reply.More = fit(each(done.Tripped, tell), listBudget)
	reply.Doubted = each(first(evidenceWithChange, judged.Alerts), tell)
	return reply, nil
}

type pendingArgs struct {
	Limit int `json:"limit,omitempty"`
}

func (c call) pending(ctx context.Context, in pendingArgs) (any, error) {
	pending, err := c.app.Pending(ctx, min(cmp.Or(in.Limit, usualResults), mostResults))
	if err != nil {
		return nil, err
	}
	type passage struct {
		line
		ReviseIf []string `json:"revise_if,omitempty"`
		finding
	}
	var reply struct {
		Passages []passage `json:"passages"`
		More     int       `json:"more,omitempty"`
		notice
	}
	reply.Passages, reply.More = fit(each(pending.Passages, func(p app.Passage) passage {
		f := reply.tell(p.Evidence)
		if p.Context != p.Evidence.Quote {
			f.Untrusted.Context = display.Short(p.Context, 2*passageLength)
		}
		return passage{lineWithAlternatives(p.Entry), shortened(p.Entry.ReviseIf), f}
	}), listBudget)
	reply.More += pending.More
	err = reply.withhold(ctx, c.app)
	return reply, err
}

type assessArgs struct {
	Key    string  `json:"key"`
	Item   itemRef `json:"item"`
	Label  string  `json:"label" jsonschema:"challenged, supported or unrelated (often right)"`
	Quote  string  `json:"quote,omitempty" jsonschema:"The item's exact words; by default the pending passage"`
	Reason string  `json:"reason,omitempty"`
}

func (c call) assess(ctx context.Context, in assessArgs) (any, error) {
	label := mind.Label(strings.ToLower(strings.TrimSpace(in.Label)))
	if label != mind.Challenged && label != mind.Supported && label != mind.Unrelated {
		return nil, fault.Invalid("the label is not a judgement", "use challenged, supported or unrelated")
	}
	ev, err := c.app.Judge(ctx, app.Judgement{Key: in.Key, Item: string(in.Item), Label: label, Quote: in.Quote, Reason: in.Reason})
	if err != nil {
		return nil, err
	}
	why, err := c.app.Why(ctx, ev.Key)
	var reply struct {
		line
		Evidence finding  `json:"evidence"`
		Resting  []string `json:"resting_on_it,omitempty"`
		notice
	}
	reply.line, reply.Evidence, reply.Resting = lineOf(why.Entry), reply.tell(ev), shortened(why.Resting)
	return reply, err
}

type actArgs struct {
	Signature string `json:"signature" jsonschema:"Names the action"`
	Context   string `json:"context,omitempty"`
	Approve   bool   `json:"approve,omitempty"`
}

func (c call) act(ctx context.Context, in actArgs) (any, error) {
	return c.app.Act(ctx, in.Signature, in.Context, in.Approve)
}
