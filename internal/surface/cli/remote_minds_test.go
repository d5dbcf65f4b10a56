package cli

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// Each line is a command and its arguments, in an order in which all succeed. The first lines fill a Mind.
const (
	filling = `believe|fee|MARK|--alt|a|--alt|b|--if-mentions|rises
ask|MARK?|--key|why
opportunity|MARK|--key|door|--enables|sales
ingest|--content|The fee rises, says MARK.|--source|chat
source add|feed|https://feeds.invalid/MARK|--name|news
source pause|news
token create|MARK`
	theRest = `status;brief;alerts;alarms;drift;vitals;list;categories;adage;review;doctor;show;export;usage;hands;agents;sync;config
why|fee;items|1;recall|fee;source;source list;token;token list;jobs;jobs retry;jobs cancel|--all;act|deploy
know|rate|MARK|--alt|a|--alt|b|--framing|now;decide|go|MARK|--over|a|--over|b|--next|pack|--revise-if|rain
assume|guess|MARK;idea|MARK|--connects|a|--connects|b;notice|MARK;wonder|MARK;challenge|fee|--no-model;investigate|Who?|--no-model
judge|fee|1|--challenges;snooze|fee|--for|1d;undo;dismiss|fee;keep|fee|--because|so;answer|why|So;pursue|door;settle|fee|--true;retire|rate
agents allow|chat;agents deny|chat;source resume|news;source remove|news;token revoke|MARK;forget|1|--yes;reset|--yes;distill`
	// These find nothing in their own Mind by then, though the other has a source and an entry of that name.
	findingNothing = `source test|news;accept|fee`
)

func TestEveryCommandOnAServerKeepsToItsMind(t *testing.T) {
	const theirs = "zebrafish"
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, ran := t.Context(), map[string]bool{}
	served := servedMind(t).WithModel(llmtest.Func(func(llm.Request) (any, error) { return nil, context.Canceled }))
	run := func(a *app.App, marker, lines string, status int) {
		for line := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r == ';' || r == '\n' }) {
			words, said := strings.Split(strings.ReplaceAll(line, "MARK", marker), "|"), &bytes.Buffer{}
			outcome, err := runForCaller(ctx, a, remote.Command{Args: append(strings.Fields(words[0]), words[1:]...)}, said, said)
			if ran[words[0]] = true; err != nil || outcome.Status != status || marker != theirs && strings.Contains(said.String()+string(outcome.Result), theirs) {
				t.Errorf("%s: %v, status %d\n%.500s", line, err, outcome.Status, said)
			}
		}
	}
	contents := func() string {
		var all bytes.Buffer
		_, err := served.Export(ctx, app.FormatJSONL, &all)
		ok(err)
		tokens, err := served.Tokens(ctx)
		ok(err)
		sources, err := served.Sources(ctx)
		ok(err)
		ok(writeJSON(&all, []any{tokens, sources}))
		return all.String()
	}
	run(served, theirs, filling, exitOK)
	before := contents()
	ours, err := served.Beside(ctx, "ours")
	ok(err)
	token, err := ours.CreateToken(ctx, "ana", app.Admin)
	ok(err)
	ana, err := served.Admit(ctx, token.Secret)
	ok(err)
	run(ana, "marmoset", filling+";"+theRest, exitOK)
	run(ana, "marmoset", findingNothing, exitFailure)
	if contents() != before || !strings.Contains(before, theirs) {
		t.Error("the other Mind has changed, or was never filled")
	}
	for name, place := range places() {
		if place.onServer && !ran[name] {
			t.Errorf("`%s` has no line", name)
		}
	}
}
