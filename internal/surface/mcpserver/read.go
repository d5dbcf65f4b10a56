package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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
