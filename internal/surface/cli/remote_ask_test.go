package cli

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

func TestACallerReviewsWhileAColleagueAnswers(t *testing.T) {
	owner := servedMind(t)
	send := func(command remote.Command) (remote.Outcome, string) {
		var out bytes.Buffer
		outcome, err := runForCaller(t.Context(), owner, command, &out, &out)
		if err != nil || outcome.Status != exitOK {
			t.Fatalf("%q: %v\n%s", command.Args, err, &out)
		}
		return outcome, out.String()
	}
	run := func(args ...string) string {
		_, out := send(remote.Command{Args: args})
		return out
	}
	for _, key := range []string{"oven", "mill", "van"} {
		run("believe", key, "the "+key+" is sound", "--alt", "worn", "--alt", "broken", "--if-mentions", key+" failed")
		run("ingest", "--content", "The "+key+" failed today.")
	}
	alerts, err := owner.Alerts(t.Context())
	if err != nil || len(alerts) != 3 {
		t.Fatal(alerts, err)
	}
	first, second, third := alerts[0].Key, alerts[1].Key, alerts[2].Key
	command := remote.Command{Args: []string{"review"}, Asks: true, Width: 80}
	for _, step := range []struct{ shown, hidden, asked, meanwhile, answer string }{
		{"1 of 3", "2 of 3", "[k]eep", "", "k"},
		{"Kept " + first, "1 of 3", "[u]ndo", "", "u"},
		{"1 of 3", "Kept", "[k]eep", "", "r"},
		{"", "1 of 3", "What do you hold now?", "", "it is worn out"},
		{"", "1 of 3", "How sure", "", ""},
		{"", "1 of 3", "Because?", "", "it failed"},
		{"2 of 3", "1 of 3", "[k]eep", "dismiss " + second, "t"},
		{"3 of 3", "Retired", "[k]eep", "believe " + third + " --confidence 0.6", "t"},
		{"alerts open.", "Retired", "", "", ""},
	} {
		outcome, out := send(command)
		if !strings.Contains(out, step.shown) || strings.Contains(out, step.hidden) || !strings.Contains(outcome.Question, step.asked) {
			t.Fatalf("want %+v, got the question %q after\n%s", step, outcome.Question, out)
		}
		if step.meanwhile != "" {
			run(strings.Fields(step.meanwhile)...)
		}
		command.Resume, command.Answers = outcome.Resume, slices.Concat(outcome.Answers, []string{step.answer})
	}
	if held := run("list", "--open"); !strings.Contains(held, "it is worn out") || !strings.Contains(held, second) || !strings.Contains(held, third) {
		t.Errorf("what is held is\n%s", held)
	}
}
