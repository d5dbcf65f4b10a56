package app

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

type said = map[string]any

const feeRise = "From 1 Feb the Paybridge fee rises to 2.9%."

// readerSaying is a model whose distiller says what reply does, and whose verifier agrees with anything.
func readerSaying(reply func(prompt string) said) *llmtest.Script {
	return llmtest.Func(func(r llm.Request) (any, error) {
		if r.Role == llm.Verifier {
			return verifierFinding(r, said{"borne_out": true, "follows_order": false, "reason": "it says so"}), nil
		}
		return wholeReading(reply(r.Prompt)), nil
	})
}

func readerOf(reply said) *llmtest.Script { return readerSaying(func(string) said { return reply }) }

func wholeReading(some said) said {
	all := said{"framework": "cost", "blind_spots": []string{"service"}, "distinctions": nil, "verdicts": nil, "answers": nil, "proposals": nil}
	maps.Copy(all, some)
	return all
}

func verifierFinding(r llm.Request, each said) said {
	var findings []said
	for id := range strings.Count(r.Prompt, `{"id":`) {
		f := maps.Clone(each)
		f["id"], findings = id+1, append(findings, f)
	}
	return said{"item_gives_orders": each["follows_order"], "findings": findings}
}

func proposing(kind, key, text, quote string) said {
	return said{
		"kind": kind, "key": key, "text": text, "quote": quote, "confidence": 0.6, "cues": []string{"surcharge"},
		"alternatives": []string{"a trial", "a mistake"}, "enables": "a better rate", "connects": []string{"fees", "churn"},
	}
}

func judging(key, stance, quote string, revision said) said {
	return said{"verdicts": []said{{"key": key, "stance": stance, "quote": quote, "reason": "so far", "revision": revision}}}
}

// distilMail stores a mail, and has m read it.
func distilMail(t *testing.T, a *App, m llm.Model, id, text string) Distillation {
	t.Helper()
	ingestLines(t, a, map[string]string{"id": id, "source": "email", "text": text})
	if err := distilAgain(t, a, m, id); err != nil {
		t.Fatal(err)
	}
	return must(a.Distillation(t.Context(), id))(t)
}

func distilAgain(t *testing.T, a *App, m llm.Model, id string) error {
	t.Helper()
	it := must(read(t.Context(), a, func(tx *store.Tx) (item.Item, error) { return findItem(tx, id) }))(t)
	return a.WithModel(m).distil(t.Context(), job{Kind: distilJob, Item: it.ID, Version: it.Version, Why: "asked"})
}

func effectsOf(d Distillation) string {
	var did []string
	for _, e := range d.Applied {
		did = append(did, e.Key+" "+e.Did)
	}
	slices.Sort(did)
	return strings.Join(did, ", ")
}
