package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// Covering lets an answer say what its giver had in view.
type Covering struct {
	Covers []string `json:"covers,omitempty" jsonschema:"From the alert that was read. Only these reasons are answered; by default, those of the alert that is open now"`
}

func (c Covering) view() *app.InView {
	if c.Covers == nil {
		return nil
	}
	return app.Seeing(c.Covers...)
}

type holding struct {
	Kind mind.Kind `json:"kind"`
	Key  string    `json:"key,omitempty" jsonschema:"A known key revises its entry, keeping the fields not given"`
	mind.Draft
	ReviewBy *string `json:"review_by,omitzero" jsonschema:"A date such as 2027-01-15, or a time; empty to clear it"`
	Reason   string  `json:"reason,omitempty"`
	Base     int     `json:"base,omitempty" jsonschema:"The revision that was read; if there is a newer one, the answer is 409"`
	Covering
}

// schema leaves out the fields that hold refuses.
func (holding) schema(named schemas) *jsonschema.Schema {
	return named.refer(reflect.TypeFor[holding](), onTheServer()...)
}

// onTheServer returns the fields of a draft that name the server's files.
func onTheServer() (fields []string) {
	for _, kind := range tripwire.Kinds {
		if kind.ReadsFiles() {
			fields = append(fields, kind.Field)
		}
	}
	return append(fields, "dir", "project")
}

func (r request) hold(ctx context.Context, in holding) (changed app.Changed, err error) {
	if !reflect.ValueOf(in.OnFiles()).IsZero() || in.Dir != nil || in.Project != nil {
		return changed, fault.Refused(strings.Join(onTheServer(), ", ")+" name the server's files", "set them with the command line on that machine")
	}
	h := app.Holding{Key: in.Key, Draft: in.Draft, Reason: in.Reason, Base: in.Base, InView: in.view()}
	if in.Kind == "" {
		return changed, fault.Missing("the entry has no kind", "give one, such as belief, decision or question", "kind")
	}
	if h.Kind, err = mind.ParseKind(string(in.Kind)); err != nil {
		return changed, err
	}
	if in.ReviewBy != nil {
		at, notTime := time.Parse(time.RFC3339, *in.ReviewBy)
		if h.Draft.ReviewBy = &at; notTime != nil {
			if h.Draft.ReviewBy, err = mind.ParseReviewBy(*in.ReviewBy, r.app.Now()); err != nil {
				return changed, err
			}
		}
	}
	return r.app.Hold(ctx, h)
}

type response struct {
	Key     string      `json:"key"`
	Action  mind.Action `json:"action" enum:"keep,snooze,dismiss,retire,settle,answer,pursue"`
	Reason  string      `json:"reason,omitempty"`
	Base    int         `json:"base,omitempty" jsonschema:"The revision that was read; if there is a newer one, the answer is 409"`
	Until   string      `json:"until,omitempty" jsonschema:"For snooze: a date, or a length such as 3d; a week by default"`
	Outcome *bool       `json:"outcome,omitempty" jsonschema:"For settle: whether it turned out right"`
	Answer  string      `json:"answer,omitempty" jsonschema:"For answer"`
	Covering
}

type responded struct {
	app.Changed
	Counterfactuals []string `json:"counterfactuals,omitempty"`
}

func (r request) respond(ctx context.Context, in response) (_ responded, err error) {
	wanted := app.Response{Action: in.Action, Key: in.Key, Reason: in.Reason, Base: in.Base, Answer: in.Answer, InView: in.view()}
	switch in.Action {
	case mind.Keep, mind.Dismiss, mind.Retire, mind.Answer, mind.Pursue:
	case mind.Snooze:
		wanted.Until, err = when.Start(cmp.Or(in.Until, "7d"), r.app.Now(), when.Future)
	case mind.Settle:
		if in.Outcome == nil {
			return responded{}, fault.Missing("settling needs an outcome", "give true or false", "outcome")
		}
		wanted.Outcome = *in.Outcome
	default:
		err = fault.Invalid("the action is not a response", "use keep, snooze, dismiss, retire, settle, answer or pursue")
	}
	if err != nil {
		return responded{}, err
	}
	changed, err := r.app.Respond(ctx, wanted)
	if err != nil {
		return responded{}, err
	}
	return responded{changed, changed.Counterfactuals()}, nil
}

type acceptance struct {
	Key      string `json:"key"`
	Proposal string `json:"proposal,omitempty" jsonschema:"Its id, if several are open"`
	Covering
}

func (r request) accept(ctx context.Context, in acceptance) (app.Changed, error) {
	return r.app.Accept(ctx, in.Key, in.Proposal, in.view())
}

type judgement struct {
	Key    string     `json:"key"`
	Item   itemID     `json:"item"`
	Label  mind.Label `json:"label" enum:"supported,challenged,unrelated"`
	Quote  string     `json:"quote,omitempty" jsonschema:"The item's exact words; by default the passage that was found"`
	Reason string     `json:"reason,omitempty"`
}

// An itemID is an item's id, or its external id.
type itemID string

func (id *itemID) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, (*string)(id))
	}
	return json.Unmarshal(raw, (*json.Number)(id))
}

func (itemID) schema(schemas) *jsonschema.Schema {
	return &jsonschema.Schema{OneOf: []*jsonschema.Schema{{Type: "integer"}, {Type: "string"}}}
}

func (r request) judge(ctx context.Context, in judgement) (mind.Evidence, error) {
	if !slices.Contains([]mind.Label{mind.Supported, mind.Challenged, mind.Unrelated}, in.Label) {
		return mind.Evidence{}, fault.Invalid("the label is not a judgement", "use challenged, supported or unrelated")
	}
	return r.app.Judge(ctx, app.Judgement{Key: in.Key, Item: string(in.Item), Label: in.Label, Quote: in.Quote, Reason: in.Reason})
}

const mostItems = 1000

// A newItem describes a line of JSON Lines, which the reader of files parses.
type newItem struct {
	Text   string `json:"text"`
	ID     itemID `json:"id,omitempty" jsonschema:"The sender's id: a known one with other content makes a new version"`
	Source string `json:"source,omitempty" default:"jsonl"`
	Time   string `json:"time,omitempty" jsonschema:"When it was written; now by default"`
	Title  string `json:"title,omitempty"`
	Author string `json:"author,omitempty"`
	Thread string `json:"thread,omitempty"`
}

type newItems struct{}

func (newItems) schema(named schemas) *jsonschema.Schema {
	one := named.of(reflect.TypeFor[newItem]())
	return &jsonschema.Schema{OneOf: []*jsonschema.Schema{one, {Type: "array", Items: one.CloneSchemas(), MaxItems: new(mostItems)}}}
}

func feeds() handler {
	h := gives(request.addItems)
	h.in, h.most = reflect.TypeFor[newItems](), mostItemsBody
	return h
}

func (r request) addItems(ctx context.Context) (ingested, error) {
	body, err := r.body()
	if err != nil {
		return ingested{}, err
	}
	lines, err := asLines(body)
	if err != nil {
		return ingested{}, err
	}
	done, err := r.app.IngestLines(ctx, lines)
	if err == nil && done.Failed > 0 && done.Added+done.Updated+done.Known+done.Forgotten == 0 {
		err = fault.Invalid("nothing was stored: "+done.Errors[0], seeDocument)
	}
	if err != nil {
		return ingested{}, err
	}
	judged, err := r.app.Notice(ctx, app.Noticing{Within: app.Briefly})
	if err != nil { // the items are stored, and the server judges them later
		judged.Errors = append(judged.Errors, "not all is judged; the server's log says why")
	}
	return ingested{done, judged}, nil
}

// ingested is what was stored, and what a judge made of it.
type ingested struct {
	app.Ingested
	Judged app.Noticed `json:"judged"`
}

// asLines puts each object of a body on a line of its own, so that errors count items.
func asLines(body *json.Decoder) ([]byte, error) {
	var lines bytes.Buffer
	for count := 0; ; {
		values := make([]json.RawMessage, 1)
		err := body.Decode(&values[0])
		if errors.Is(err, io.EOF) && body.InputOffset() > 0 {
			return lines.Bytes(), nil
		}
		if err == nil && values[0][0] == '[' {
			err = json.Unmarshal(bytes.Clone(values[0]), &values)
		}
		if err != nil {
			return nil, unreadable(err)
		}
		for _, value := range values {
			if count++; count > mostItems {
				return nil, fault.TooLarge(fmt.Sprintf("the batch has more than %d items", mostItems), "send less at a time")
			}
			if value[0] != '{' {
				return nil, fault.Invalid(fmt.Sprintf("item %d is not a JSON object", count), `write each like {"text": "..."}`)
			}
			_ = json.Compact(&lines, value) // it has just been parsed
			lines.WriteByte('\n')
		}
	}
}

type forgetting struct {
	Items  []itemID `json:"items,omitempty"`
	Sender string   `json:"sender,omitempty" jsonschema:"An address, a domain or a name"`
	Source string   `json:"source,omitempty" jsonschema:"All that this source has brought"`
}

func (r request) forget(ctx context.Context, in forgetting) (app.Forgotten, error) {
	f := app.Forgetting{Sender: in.Sender, Source: in.Source}
	for _, id := range in.Items {
		f.Items = append(f.Items, string(id))
	}
	return r.app.Forget(ctx, f)
}
