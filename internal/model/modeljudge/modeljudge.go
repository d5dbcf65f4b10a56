// Package modeljudge has a language model judge many pairs of entry and passage in one
// call. Code checks each quote, and a second call checks each alert. It stores nothing.
package modeljudge

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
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

// A hearing is a case on its way to a verdict.
type hearing struct {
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
	hearings := open(cases)
	if err := read(ctx, model, hearings); err != nil {
		return nil, err
	}
	alerts := slices.DeleteFunc(slices.Clone(hearings), func(h *hearing) bool { return h.verdict.Label != mind.Challenged })
	err := verify(ctx, model, alerts)
	var verdicts []mind.Verdict
	for _, h := range hearings {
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

func open(cases []Case) (hearings []*hearing) {
	for i, c := range cases {
		c.Item = secret.MaskItem(c.Item)
		hearings = append(hearings, &hearing{Case: c, id: i + 1, own: c.Item.Own()})
	}
	return hearings
}

// byEntry groups hearings by their entries, in the order in which those first come.
func byEntry(hearings []*hearing) (groups [][]*hearing) {
	places := map[string]int{}
	for _, h := range hearings {
		at, known := places[h.Entry.Key]
		if !known {
			at, groups = len(groups), append(groups, nil)
			places[h.Entry.Key] = at
		}
		groups[at] = append(groups[at], h)
	}
	return groups
}
