package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

const (
	usualResults = 8
	mostResults  = 30
	textPage     = 5000 // characters
)

func (m *mindTools) addReading() {
	addTool(m, "mind_recall", reads(), "Search entries and items (mail, documents) with query, or read one item by its id.", call.recall)
	addTool(m, "mind_why", reads(), "One entry in detail: alternatives, tripwires, open doubt, evidence, history, what rests on it.", call.why)
	addTool(m, "mind_list", reads(), "An index of open entries, those in doubt first.", call.list)
	addTool(m, "mind_vitals", reads(), "Whether the Mind is still changing, and how well calibrated it is.",
		func(c call, ctx context.Context, _ struct{}) (any, error) { return c.app.Vitals(ctx) })
}

// An itemRef is an item's id, which agents send as a number or as a string.
type itemRef string

func (r *itemRef) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(r)) == nil {
		return nil
	}
	return json.Unmarshal(raw, (*json.Number)(r))
}

type recallArgs struct {
	Query  string  `json:"query,omitempty"`
	Limit  int     `json:"limit,omitempty"`
	Item   itemRef `json:"item,omitempty"`
	Offset int     `json:"offset,omitempty" jsonschema:"Where to read on in the item"`
}

// A result is an entry or an item.
type result struct {
	Kind      string    `json:"kind,omitempty"`
	ID        any       `json:"id"` // an item's id, or an entry's key
	Entry     *line     `json:"entry,omitempty"`
	Source    string    `json:"source,omitempty"`
	Time      time.Time `json:"time"`
	Untrusted outside   `json:"untrusted,omitzero"`
}

func (c call) recall(ctx context.Context, in recallArgs) (any, error) {
	if (strings.TrimSpace(in.Query) == "") == (in.Item == "") {
		return nil, fault.Invalid("this needs either query or item", "give query to search, or item to read one")
	}
	if in.Item != "" {
		return c.item(ctx, in)
	}
	found, err := c.app.Recall(ctx, in.Query, min(cmp.Or(in.Limit, usualResults), mostResults))
	if err != nil {
		return nil, err
	}
	var reply struct {
		Results []result `json:"results"`
		More    int      `json:"more,omitempty"`
		notice
	}
	reply.Results, reply.More = fit(each(found, func(r app.Result) result {
		if r.Entry != nil {
			return result{Kind: r.Kind, ID: r.ID, Entry: new(lineOf(*r.Entry)), Time: r.Time}
		}
		reply.distrust()
		return result{Kind: r.Kind, ID: r.ID, Source: display.Short(r.Source, labelLength), Time: r.Time, Untrusted: quoted(r.Title, r.Author, r.Quote)}
	}), listBudget)
	err = reply.withhold(ctx, c.app)
	return reply, err
}

func (c call) item(ctx context.Context, in recallArgs) (any, error) {
	it, err := c.app.Item(ctx, string(in.Item))
	if err != nil {
		return nil, err
	}
	var reply struct {
		result
		Next int `json:"next_offset,omitempty"`
		notice
	}
	reply.result = result{ID: it.ID, Source: display.Short(it.Source, labelLength), Time: it.Time, Untrusted: quoted(it.Title, it.Author, "")}
	rest := after(in.Offset, []rune(it.Text))
	if reply.Untrusted.Text = string(first(textPage, rest)); len(rest) > textPage {
		reply.Next = max(in.Offset, 0) + textPage
	}
	reply.distrust()
	return reply, nil
}

func after[T any](offset int, list []T) []T { return list[min(max(offset, 0), len(list)):] }

type listArgs struct {
	Kind    string `json:"kind,omitempty" jsonschema:"Such as belief, decision or question"`
	Project bool   `json:"project,omitempty" jsonschema:"Only this repository's"`
	Closed  bool   `json:"closed,omitempty" jsonschema:"Closed ones too"`
	Offset  int    `json:"offset,omitempty"`
}

func (c call) list(ctx context.Context, in listArgs) (_ any, err error) {
	filter := app.Filter{OpenOnly: !in.Closed}
	if in.Kind != "" {
		if filter.Kind, err = mind.ParseKind(in.Kind); err != nil {
			return nil, err
		}
	}
	if in.Project {
		if filter.Project, err = app.ProjectOf(c.Folder); err != nil {
			return nil, err
		}
	}
	entries, err := c.app.List(ctx, filter)
	if err != nil {
		return nil, err
	}
	slices.Reverse(entries)
	entries = slices.Concat(only(entries, func(e app.Entry) bool { return e.Alert != "" }), only(entries, func(e app.Entry) bool { return e.Alert == "" }))
	var reply struct {
		Entries []line `json:"entries"`
		Total   int    `json:"total"`
		Next    int    `json:"next_offset,omitempty"`
		notice
	}
	lines, more := fit(each(after(in.Offset, entries), lineOf), listBudget)
	if reply.Entries, reply.Total = lines, len(entries); more > 0 {
		reply.Next = len(entries) - more
	}
	err = reply.withhold(ctx, c.app)
	return reply, err
}

func only[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !keep(element) })
}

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

const (
	briefURI    = "mind://brief"
	mostThreads = 3
)

type briefing struct {
	Mode     rhythm.Mode `json:"mode"`
	Guidance string      `json:"guidance"`
	Alerts   []alert     `json:"alerts"`
	More     int         `json:"more_alerts,omitempty"`
	Waiting  int         `json:"alerts_waiting_for_another_mode,omitempty"`
	Project  []line      `json:"project,omitempty"`
	Unlisted int         `json:"more_in_project,omitempty"`
	Threads  []line      `json:"curiosities_and_ideas,omitempty"`
	Open     int         `json:"open_entries"`
	Awaiting int         `json:"awaiting_judgement,omitempty"`
	Unread   []string    `json:"sources_not_up_to_date,omitempty"`
	Warning  string      `json:"warning,omitempty"`
	notice
}

type alert struct {
	line
	Why      string    `json:"why"`
	Evidence []finding `json:"evidence,omitempty"`
	Resting  []string  `json:"resting_on_it,omitempty"`
}

func (m *mindTools) addBrief() {
	const description = "What is in doubt now, as far as the working mode lets through, and this project's assumptions."
	addTool(m, "mind_brief", reads(), description, func(c call, ctx context.Context, _ struct{}) (any, error) {
		return m.brief(ctx, c.app, proxysMode(c.request))
	})
	resource := &mcp.Resource{URI: briefURI, Name: "brief", Description: description, MIMEType: "application/json"}
	m.server.AddResource(resource, func(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if m.Remote != nil {
			return m.forwardBrief(ctx, resource)
		}
		a, err := m.open(ctx, nil)
		if err != nil {
			return nil, err
		}
		b, err := m.brief(ctx, a, "")
		if err != nil {
			return nil, err
		}
		body, err := encode(b)
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: briefURI, MIMEType: resource.MIMEType, Text: string(body)}}}, err
	})
}

func (m *mindTools) mode(a *app.App) (rhythm.Mode, error) {
	if !a.Caller().IsOperator() { // the rhythm belongs to the server's own user
		return rhythm.Off, nil
	}
	return m.ownMode()
}

func (m *mindTools) ownMode() (rhythm.Mode, error) {
	v, err := vibe.Open(m.Vibe)
	if err != nil {
		return rhythm.Off, err
	}
	status, err := v.Peek()
	if err != nil {
		return rhythm.Off, err
	}
	return status.Mode, nil
}

func (m *mindTools) brief(ctx context.Context, a *app.App, told rhythm.Mode) (b briefing, err error) {
	if told != "" {
		b.Mode = told
	} else if b.Mode, err = m.mode(a); err != nil {
		b.Warning = fmt.Sprintf("the working mode cannot be read, so every alert is shown: %v", err)
	}
	profile := b.Mode.Profile()
	seen, err := a.Outlook(ctx, m.Folder, profile.Alerts)
	if err != nil {
		return b, err
	}
	if b.Waiting, b.Open, b.Awaiting = seen.Waiting, seen.Open, seen.Awaiting; b.Mode != rhythm.Off {
		b.Guidance = profile.Summary
	}
	if followed, err := a.Follow(ctx, m.Folder); err == nil && followed.Mistakes != nil {
		b.Warning = strings.TrimSpace(fmt.Sprintf("%s %s has a mistake on line %d; `mindful-harness check` explains it.",
			b.Warning, display.Short(followed.Mistakes[0].File, labelLength), followed.Mistakes[0].Line))
	}
	b.Alerts, b.More = fit(each(seen.Doubts, func(d app.Doubt) alert {
		shown := alert{line: lineOf(d.Entry), Why: display.Short(d.Alert.Why, lineLength), Resting: shortened(d.Alert.Resting)}
		if profile.Alerts.Alternatives {
			shown.line = lineWithAlternatives(d.Entry)
		}
		if len(d.Alert.Evidence) > 0 {
			shown.Evidence = []finding{b.tell(d.Alert.Evidence[0])}
		}
		return shown
	}), listBudget*2/3)
	b.Project, b.Unlisted = fit(each(only(seen.Project, func(e app.Entry) bool {
		return !slices.ContainsFunc(b.Alerts, func(shown alert) bool { return shown.Key == e.Key })
	}), lineOf), listBudget/3)
	b.Threads = each(first(mostThreads, seen.Threads), lineOf)
	b.Unread = shortened(seen.Unread)
	return b, nil
}
