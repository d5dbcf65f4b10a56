package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	testscript.Main(meaningtest.WithoutModels{M: m}, map[string]func(){
		"mindful-harness": func() { os.Exit(Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs testdata/script. Each script starts with an empty home
// folder, at 09:00 UTC on Monday 7 December 2026. Its Mind is on the
// chosen database; one that is about files starts with `env MINDFUL_HARNESS_STATE=`.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("USERPROFILE", env.WorkDir)
			env.Setenv("TZ", "UTC")
			env.Setenv("CLAUDE_BINARY", "no-such-claude") // so that no script can reach a live model
			env.Setenv(meaning.FolderVariable, meaningtest.Nowhere)
			env.Setenv(clockVariable, "2026-12-07T09:00:00Z")
			t := env.T().(testing.TB)
			env.Values[testKey{}] = t
			if pgtest.Chosen() {
				env.Setenv("MINDFUL_HARNESS_STATE", pgtest.Database(t))
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"database":  stateCommand(pgtest.Database),
			"fresh":     stateCommand(pgtest.State),
			"stored":    storedCommand,
			"exits":     exitsCommand,
			"harmless":  harmlessCommand,
			"json":      jsonCommand,
			"later":     laterCommand,
			"says":      saysCommand,
			"unescaped": unescapedCommand,
		},
	})
}

const clockVariable = "MINDFUL_HARNESS_NOW"

func usage(ts *testscript.TestScript, ok bool, form string) {
	if !ok {
		ts.Fatalf("usage: %s", form)
	}
}

type testKey struct{}

// stateCommand sets a variable to an empty state: for `database` in PostgreSQL, and for `fresh` on the chosen database.
func stateCommand(state func(testing.TB) string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, !neg && len(args) == 1, "database|fresh NAME")
		ts.Setenv(args[0], state(ts.Value(testKey{}).(testing.TB)))
	}
}

// storedCommand prints all that is in the default Mind's files, or in PostgreSQL's tables.
func storedCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 0, "stored")
	if pgtest.Chosen() {
		fmt.Fprintf(ts.Stdout(), "%s", pgtest.Rows(ts.Value(testKey{}).(testing.TB), ts.Getenv("MINDFUL_HARNESS_STATE")))
		return
	}
	files, err := filepath.Glob(ts.MkAbs(".mindful-harness/mind.db*"))
	ts.Check(err)
	for _, file := range files {
		fmt.Fprint(ts.Stdout(), ts.ReadFile(file))
	}
}

// exitsCommand runs a program and checks its exact exit status.
func exitsCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) >= 2, "exits STATUS PROGRAM [ARG...]")
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status is %d, want %s", status, args[0])
	}
}

// saysCommand checks that the last program printed nothing but one line on stderr, with the given texts.
func saysCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) >= 1, "says TEXT...")
	said := ts.ReadFile("stderr")
	if ts.ReadFile("stdout") != "" || strings.Count(said, "\n") != 1 {
		ts.Fatalf("want one line on stderr and nothing on stdout")
	}
	for _, text := range args {
		if !strings.Contains(said, text) {
			ts.Fatalf("the message lacks %q", text)
		}
	}
}

// jsonCommand checks a dotted path in the last stdout, which must be one object.
// A list has a length, as in alerts.length (a # would start a comment). Without
// a value, it checks that the path is there.
func jsonCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 1 || len(args) == 2, "[!] json PATH [VALUE]")
	var object map[string]any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	got, ok := follow(object, args[0])
	if len(args) == 2 {
		if !ok {
			ts.Fatalf("%s is absent", args[0])
		}
		ok = got == args[1]
	}
	if ok == neg {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

// follow returns the value at path as text, with numbers to six figures.
func follow(value any, path string) (string, bool) {
	for step := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			value = nil
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				value = parent[i]
			} else if step == "length" {
				value = len(parent)
			}
		default:
			value = nil
		}
	}
	if number, ok := value.(float64); ok {
		return fmt.Sprintf("%.6g", number), true
	}
	return fmt.Sprint(value), value != nil
}

// laterCommand moves the clock on by whole days.
func laterCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 2 && strings.HasPrefix(args[1], "day"), "later N days")
	days, err := strconv.Atoi(args[0])
	ts.Check(err)
	now, err := time.Parse(time.RFC3339, ts.Getenv(clockVariable))
	ts.Check(err)
	ts.Setenv(clockVariable, now.AddDate(0, 0, days).Format(time.RFC3339))
}

// unescapedCommand sets a variable to text written with Go's escapes, repeated if a count is given.
func unescapedCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && (len(args) == 2 || len(args) == 3), "unescaped NAME TEXT [COUNT]")
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	count, err := strconv.Atoi(append(args, "1")[2])
	ts.Check(err)
	ts.Setenv(args[0], strings.Repeat(text, count))
}

// harmlessCommand checks that the last output has the text, and nothing that a terminal would obey.
func harmlessCommand(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 1, "harmless TEXT")
	output := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	if !strings.Contains(output, args[0]) {
		ts.Fatalf("the output lacks %q", args[0])
	}
	if strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && display.Unsafe(r) }) {
		ts.Fatalf("the output has a control character: %q", output)
	}
}
