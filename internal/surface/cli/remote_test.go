package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

func everyCommand() map[string]*cobra.Command {
	root := (&cli{}).root()
	addBuiltins(root)
	all := map[string]*cobra.Command{}
	for queue := slices.Clone(root.Commands()); len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		all[nameOf(queue[0])] = queue[0]
	}
	return all
}

func TestEveryCommandAndFlagHasAPlace(t *testing.T) {
	all := everyCommand()
	for name, cmd := range all {
		place := placeOf(cmd)
		if !place.local && !place.onServer && place.refused == "" {
			t.Errorf("places does not say where `%s` runs", name)
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if place.onServer && place.checkFlag(flag.Name) != nil && !place.keeps(flag.Name) && refusedFlags()[flag.Name] == "" {
				t.Errorf("`%s --%s` is neither taken, kept nor refused", name, flag.Name)
			}
		})
		for _, flag := range strings.Fields(place.flags + " " + place.kept) {
			if cmd.Flags().Lookup(flag) == nil || refusedFlags()[flag] != "" {
				t.Errorf("places gives `%s` --%s, which it lacks or is refused", name, flag)
			}
		}
	}
	for name := range places() {
		if all[name] == nil && name != cobra.ShellCompRequestCmd {
			t.Errorf("places names `%s`, which is no command", name)
		}
	}
}

func servedMind(t *testing.T) *app.App {
	a, err := app.Open(t.Context(), app.Options{State: filepath.Join(t.TempDir(), "mind.db"), Actor: mind.Human})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestEachRoleIsHeldToTheTable(t *testing.T) {
	owner := servedMind(t)
	for role := app.Reader; role <= app.Admin; role++ {
		token, err := owner.CreateToken(t.Context(), "a-"+role.String(), role)
		if err != nil {
			t.Fatal(err)
		}
		holder, err := owner.Admit(t.Context(), token.Secret)
		if err != nil {
			t.Fatal(err)
		}
		for name, cmd := range everyCommand() {
			c, place := &cli{caller: &caller{app: holder}}, placeOf(cmd)
			_, err := c.admit(strings.Fields(name))
			if tooLow := err != nil && fault.CodeOf(err) == fault.CodeRefused; tooLow != (place.onServer && !holder.Caller().Can(place.needs)) || (err == nil && !place.onServer) {
				t.Errorf("`%s` as %s: %v", name, role, err)
			}
		}
	}
}

func TestAServerLeavesItsFilesAloneEvenForItsOwner(t *testing.T) {
	owner, dir := servedMind(t), t.TempDir()
	t.Chdir(dir)
	if err := os.WriteFile("own.txt", []byte("The server's own words."), 0o600); err != nil {
		t.Fatal(err)
	}
	const entry = "believe k v --alt a --alt b "
	for _, line := range []string{
		"", "ingest own.txt", "import own.txt", "backup b.db", "check", "export --output out", "show --output out", "show --open", "list --project",
		"status --state other.db", "--state=other.db status", "status --mind other", "status --help", "--version", "help", "__complete why k",
		entry + "--if-lacks own.txt:words", entry + "--if-changed own.txt", entry + "--project", entry + "--suggest --model m",
		"source add folder .", "source add feed own.txt", "source add feed https://feeds.example/a --password-command true",
		"notify add desktop", "config model.base_url http://127.0.0.1:1", "vibe mode ship", "setup codex", "demo --save d.db", "serve", "mcp", "hook",
	} {
		var said bytes.Buffer
		outcome, err := runForCaller(t.Context(), owner, remote.Command{Args: strings.Fields(line)}, &said, io.Discard)
		if (err == nil && outcome.Status == exitOK) || said.Len() > 0 {
			t.Errorf("`%s` ran, and printed %q", line, &said)
		}
	}
	for _, line := range []string{"export out", "show"} { // these are sent, and written by the caller
		if outcome, err := runForCaller(t.Context(), owner, remote.Command{Args: strings.Fields(line)}, io.Discard, io.Discard); err != nil || outcome.Status != exitOK {
			t.Errorf("`%s`: %+v, %v", line, outcome, err)
		}
	}
	status, err := owner.Status(t.Context())
	if files, _ := os.ReadDir(dir); err != nil || len(files) != 1 || status.Counts["items"]+status.Counts["beliefs"] != 0 {
		t.Errorf("the folder has %v, and the Mind %v (%v)", files, status.Counts, err)
	}
}

func TestACallerIsAskedWhatALockNeeds(t *testing.T) {
	owner := servedMind(t)
	command := remote.Command{Args: []string{"believe", "runway", "14 months"}, Asks: true}
	for _, step := range []struct{ told, question, answer string }{
		{"First, ", "What else could be so?", "11 months"}, {"", "What else could be so?", "18 months"}, {"", "", ""},
	} {
		var told bytes.Buffer
		outcome, err := runForCaller(t.Context(), owner, command, io.Discard, &told)
		if err != nil || outcome.Status != exitOK || outcome.Question != step.question || !strings.HasPrefix(told.String(), step.told) || (step.told == "" && told.Len() > 0) {
			t.Fatalf("after %q: %+v, %v, and told %q", command.Answers, outcome, err, &told)
		}
		command.Answers = slices.Concat(outcome.Answers, []string{step.answer})
	}
	for _, answers := range [][]string{nil, {"n"}} {
		if _, err := runForCaller(t.Context(), owner, remote.Command{Args: []string{"reset"}, Asks: true, Answers: answers}, io.Discard, io.Discard); err != nil {
			t.Fatal(err)
		}
	}
	if why, err := owner.Why(t.Context(), "runway"); err != nil || why.Revision != 1 || !slices.Equal(why.Alternatives, []string{"11 months", "18 months"}) {
		t.Errorf("the entry is %+v, %v", why.Entry, err)
	}
}
