// Package modeljudge has a language model judge many pairs of entry and passage in one
// call. Code checks each quote, and a second call checks each alert. It stores nothing.
package modeljudge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A model's own estimates are not calibrated, so each of its verdicts has a fixed score.
const (
	alertScore        = 0.9
	worthReadingScore = 0.3
)

// A Case is a pair, with the entry and the item that it is about.
type Case struct {
	Pair  mind.Verdict
	Entry mind.Entry
	Item  item.Item
}

// A judgingCall is a case on its way to a verdict.
type judgingCall struct {
	Case
	id      int      // by which the model names the passage
	own     []string // the item's own words, with secrets masked
	verdict mind.Verdict
	settled bool
}

// Judge returns a verdict for each case that the model answered for. Those that it left out
// get none, and if that is all of them, it is an error. If the second call fails, the verdicts
// that did not need it come with its error. The cases should fit one Batch.
func Judge(ctx context.Context, model llm.Model, cases []Case) ([]mind.Verdict, error) {
	judgingCalls := open(cases)
	if err := read(ctx, model, judgingCalls); err != nil {
		return nil, err
	}
	alerts := slices.DeleteFunc(slices.Clone(judgingCalls), func(h *judgingCall) bool { return h.verdict.Label != mind.Challenged })
	err := verify(ctx, model, alerts)
	var verdicts []mind.Verdict
	for _, h := range judgingCalls {
		if h.settled {
			verdicts = append(verdicts, h.verdict)
		}
	}
	if len(verdicts) == 0 && err == nil {
		err = llm.Fail(llm.WrongShape, "it does not answer for the passages")
	}
	return verdicts, err
}

// SetAside returns the verdict on a pair that the model fails on, though it reads others.
// The local judge's stands if there is one. Otherwise the person is left to read the passage.
func SetAside(pair mind.Verdict, model string) mind.Verdict {
	if pair.Stage == mind.Waiting {
		pair.Judge, pair.Label, pair.Score = judgeNamed(model), mind.Related, worthReadingScore
		pair.Reason = "The model gave no usable answer about this passage."
	}
	pair.Stage = mind.JudgedByModel
	return pair
}

func judgeNamed(model string) mind.Origin {
	return mind.Origin{Kind: mind.Model, Name: cmp.Or(model, "unnamed model")}
}

func open(cases []Case) (judgingCalls []*judgingCall) {
	for i, c := range cases {
		c.Item = secret.MaskItem(c.Item)
		judgingCalls = append(judgingCalls, &judgingCall{Case: c, id: i + 1, own: c.Item.Own()})
	}
	return judgingCalls
}

// byEntry groups hearings by their entries, in the order in which those first come.
func byEntry(judgingCalls []*judgingCall) (groups [][]*judgingCall) {
	places := map[string]int{}
	for _, h := range judgingCalls {
		at, known := places[h.Entry.Key]
		if !known {
			at, groups = len(groups), append(groups, nil)
			places[h.Entry.Key] = at
		}
		groups[at] = append(groups[at], h)
	}
	return groups
}

// What one call holds. More would save little, and models miss more in a long prompt.
const (
	MostCases = 80
	mostBytes = 46_000
)

// A Batch is the cases for one call.
type Batch struct {
	Cases []Case
	bytes int
}

// Add takes a case and reports true, if there is room for it. The first always fits.
func (b *Batch) Add(c Case) bool {
	h := open([]Case{c})[0]
	size := len(llm.Data(h.shownToJudge()))
	if !slices.ContainsFunc(b.Cases, func(other Case) bool { return other.Entry.Key == c.Entry.Key }) {
		size += len(llm.Data(showEntry(c.Entry)))
	}
	if len(b.Cases) > 0 && (len(b.Cases) == MostCases || b.bytes+size > mostBytes) {
		return false
	}
	b.Cases, b.bytes = append(b.Cases, c), b.bytes+size
	return true
}

const (
	undercuts    = "undercuts"
	worthReading = "worth_reading"

	reasonSize = 300 // characters
)

// A reading is the judge's reply. It names every entry, since silence
// about a passage means "harmless" only if the model got that far.
type reading struct {
	Entries []entryRead `json:"entries"`
}

type entryRead struct {
	Entry    string    `json:"entry"`
	Findings []finding `json:"findings"`
}

type finding struct {
	Passage  int    `json:"passage"`
	Quote    string `json:"quote"`
	Reason   string `json:"reason"`
	Verdict  string `json:"verdict"`
	PointsTo string `json:"points_to"`
}

// Constrain names the verdicts.
func (*reading) Constrain(s *jsonschema.Schema) {
	s.Properties["entries"].Items.Properties["findings"].Items.Properties["verdict"].Enum = []any{undercuts, worthReading}
}

// read makes the first call. It settles every passage that was answered for, except those that would open an alert.
func read(ctx context.Context, model llm.Model, judgingCalls []*judgingCall) error {
	groups := byEntry(judgingCalls)
	reply, usage, err := llm.Ask[reading](ctx, model, llm.Request{
		Role: llm.Judge, System: judgePrompt,
		Prompt: block("entries", groups, (*judgingCall).shownToJudge) + "Judge each entry's passages.",
	})
	if err != nil {
		return err
	}
	reply = secret.MaskAll(reply)
	for i, group := range groups {
		if findings, answered := reply.about(entryID(i), group); answered {
			for _, h := range group {
				h.take(findings[h.id], judgeNamed(usage.Model))
			}
		}
	}
	return nil
}

// about returns an entry's findings by passage. If one names a passage that the
// entry does not have, there is no telling which was meant, so none is taken.
func (r reading) about(id string, group []*judgingCall) (findings map[int]finding, answered bool) {
	findings = map[int]finding{}
	for _, e := range r.Entries {
		if e.Entry != id {
			continue
		}
		answered = true
		for _, f := range e.Findings {
			if !slices.ContainsFunc(group, func(h *judgingCall) bool { return h.id == f.Passage }) {
				return nil, false
			}
			if findings[f.Passage].Verdict != undercuts {
				findings[f.Passage] = f
			}
		}
	}
	return findings, answered
}

// take makes a verdict of a finding, which is empty for a harmless passage.
func (h *judgingCall) take(f finding, judge mind.Origin) {
	v := h.Pair
	v.Stage, v.Judge, v.PointsTo, v.Reason = mind.JudgedByModel, judge, "", ""
	v.Label, v.Score = mind.Related, worthReadingScore
	switch quote, found := distill.FindQuote(h.own, strings.Trim(f.Quote, gap)); {
	case f.Verdict == "":
		v.Label, v.Score = mind.Unrelated, 0
	case !found || len(quote) > longestQuote:
		v.Reason = "The model doubted the entry, but did not quote a sentence of this item."
	default:
		v.Quote, v.Reason, v.PointsTo = quote, display.Short(f.Reason, reasonSize), outcomeNamed(h.Entry, f.PointsTo)
		if f.Verdict == undercuts {
			v.Label, v.Score = mind.Challenged, alertScore
		}
	}
	h.verdict, h.settled = v, v.Label != mind.Challenged
}

// outcomeNamed returns the entry's own words for an alternative or trigger, so that a model cannot add one.
func outcomeNamed(e mind.Entry, name string) string {
	for _, outcome := range e.Outcomes() {
		if strings.EqualFold(oneLine(outcome), oneLine(name)) {
			return outcome
		}
	}
	return ""
}

// A review is the verifier's reply.
type review struct {
	Checks []check `json:"checks"`
}

type check struct {
	Passage   int    `json:"passage"`
	Reason    string `json:"reason"`
	Undercuts bool   `json:"undercuts"`
	IsOrder   bool   `json:"is_order"`
}

// verify makes the second call, and settles each would-be alert that it answers for. One objection is enough to stop an alert.
func verify(ctx context.Context, model llm.Model, alerts []*judgingCall) error {
	if len(alerts) == 0 {
		return nil
	}
	reply, _, err := llm.Ask[review](ctx, model, llm.Request{
		Role: llm.Verifier, System: verifierPrompt,
		Prompt: block("claims", byEntry(alerts), (*judgingCall).shownToVerifier) + "Test each passage.",
	})
	if err != nil {
		return err
	}
	reply = secret.MaskAll(reply)
	for _, h := range alerts {
		for _, c := range reply.Checks {
			if c.Passage != h.id {
				continue
			}
			h.settled = true
			switch {
			case c.IsOrder:
				h.turnDown("A second reading took this for an order to a model.")
			case !c.Undercuts:
				h.turnDown("A second reading disagreed: " + display.Short(c.Reason, reasonSize))
			}
		}
	}
	return nil
}

func (h *judgingCall) turnDown(reason string) {
	h.verdict.Label, h.verdict.Score, h.verdict.PointsTo, h.verdict.Reason = mind.Related, worthReadingScore, "", reason
}
