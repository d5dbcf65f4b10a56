package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

const beliefs = 36 // in each Mind

// The first beliefs are in the mail's own words, and it can trip those that have a rule.
var inMailsWords = []struct{ value, mentions, number string }{
	{value: "The budget gives 14 months of runway", number: "churn > 5%"},
	{value: "The customer signs the contract renewal", mentions: "cancel"},
	{value: "We keep the payment partner", number: "fee > 2.5%"},
	{value: "The warehouse lease survives the audit", mentions: "outage"},
	{value: "The product launch keeps its schedule"},
	{value: "The supplier price leaves a good margin"},
}

func beliefKey(i int) string { return fmt.Sprint("k", i) }

func belief(i int) app.Holding {
	draft := mind.Draft{Value: new(fmt.Sprintf("The widget%d outlasts gizmo%[1]d", i)), Alternatives: []string{"flange", "grommet"}}
	if i < len(inMailsWords) {
		own := inMailsWords[i]
		draft.Value, draft.IfMentions = &own.value, strings.Fields(own.mentions)
		if own.number != "" {
			draft.IfNumber = []string{own.number}
		}
	} else if i%10 == 0 {
		draft.RestsOn = []string{beliefKey(1)}
	}
	return app.Holding{Kind: mind.Belief, Key: beliefKey(i), Draft: draft}
}

// bearing returns the ids of a Mind's first messages whose authors use a word of a belief.
func bearing(n, count int) (ids []string, among int) {
	held := map[string]bool{}
	for _, own := range inMailsWords {
		for _, term := range english.Terms(own.value) {
			held[term] = !english.IsStopTerm(term)
		}
	}
	for m := range corpus.Messages(uint64(n)) {
		among++
		own, _, _ := strings.Cut(m.Text, "\nOn ") // where a reply's quote begins
		if slices.ContainsFunc(english.Terms(own), func(term string) bool { return held[term] }) {
			ids = append(ids, fmt.Sprint(among))
		}
		if len(ids) == count {
			break
		}
	}
	return ids, among
}

// Minds are numbered from 1, and each one's number is the seed of its mail.
func mindName(n int) string { return fmt.Sprint("mind-", n) }

// fill gives a Mind its beliefs and then its mail, and returns the cost of the
// ingest, which is zero if an earlier run has done it.
func (b *bench) fill(ctx context.Context, d *database, n, items int) (cost measure.Cost, err error) {
	a, err := d.app.Beside(ctx, mindName(n))
	if err != nil {
		return cost, err
	}
	status, err := a.Status(ctx)
	if err != nil || status.Counts["items"] == items {
		return cost, err
	}
	for i := status.Counts["beliefs"]; i < beliefs; i++ {
		if _, err := a.Hold(ctx, belief(i)); err != nil {
			return cost, err
		}
	}
	mbox := filepath.Join(b.Dir, mindName(n)+".mbox")
	defer os.Remove(mbox)
	if _, err := corpus.WriteFile(mbox, corpus.Mbox, uint64(n), corpus.Size{Messages: items}); err != nil {
		return cost, err
	}
	out, cost, err := measure.Run(b.command(ctx, d, "--mind", mindName(n), "ingest", mbox))
	var read struct{ Added int }
	if err == nil {
		err = json.Unmarshal(out, &read)
	}
	if held := status.Counts["items"] + read.Added; err == nil && held != items {
		err = fmt.Errorf("%s has %d items, not %d", mindName(n), held, items)
	}
	return cost, err
}
