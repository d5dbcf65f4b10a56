package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

const (
	callTakes    = 200 * time.Millisecond
	callsEachJob = 2 // the distiller and the verifier
)

// A slowModel finds that each item's first sentence supports one of the beliefs that it is shown.
type slowModel struct{}

func (slowModel) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	time.Sleep(callTakes)
	return llmtest.Func(answer).Complete(ctx, r)
}

func answer(r llm.Request) (any, error) {
	if r.Role == llm.Verifier {
		return json.RawMessage(`{"item_gives_orders": false, "findings": [{"id": 1, "reason": "it says so", "borne_out": true, "follows_order": false}]}`), nil
	}
	var item struct{ Text string }
	var entries []struct{ Key string }
	if err := errors.Join(shown(r, "item", &item), shown(r, "entries", &entries)); err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("no belief was shown")
	}
	key := entries[len(item.Text)%len(entries)].Key
	sentence, _, _ := strings.Cut(item.Text, ". ")
	sentence, _, _ = strings.Cut(sentence, ".\n")
	return map[string]any{
		"framework": "supply", "blind_spots": []string{"prices"}, "distinctions": []any{}, "answers": []any{}, "proposals": []any{},
		"verdicts": []map[string]any{{"key": key, "stance": "supports", "quote": sentence + ".", "reason": "it says so", "revision": nil}},
	}, nil
}

// shown reads one block of a prompt.
func shown(r llm.Request, name string, into any) error {
	_, rest, _ := strings.Cut(r.Prompt, "<"+name+">\n")
	return json.NewDecoder(strings.NewReader(rest)).Decode(into)
}

// outsideTest lets a mock run in a program, where the caller closes it.
type outsideTest struct{ testing.TB }

func (outsideTest) Cleanup(func()) {}
