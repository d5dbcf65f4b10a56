//go:build slow && unix

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

// atATerminal runs a command, answers each question as it comes, and returns all that was shown.
func (u user) atATerminal(dialogue [][2]string, args ...string) string {
	u.t.Helper()
	p := u.command(args...)
	p.Args, p.Stdout, p.Stderr = slices.DeleteFunc(p.Args, func(arg string) bool { return arg == "--json" }), nil, nil
	terminal, err := pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 60, Cols: 100})
	must(u.t, err)
	defer terminal.Close()
	stuck := time.AfterFunc(5*time.Minute, func() { _ = p.Process.Kill() })
	defer stuck.Stop()
	var shown []byte
	for answered, chunk := 0, make([]byte, 4096); err == nil; {
		var n int
		n, err = terminal.Read(chunk)
		if shown = append(shown, chunk[:n]...); len(dialogue) > 0 && bytes.Contains(shown[answered:], []byte(dialogue[0][0])) {
			_, err = terminal.WriteString(dialogue[0][1])
			answered, dialogue = len(shown), dialogue[1:]
		}
	}
	if err := p.Wait(); err != nil || len(dialogue) > 0 {
		u.t.Fatalf("%v, with %q left to answer:\n%s", err, dialogue, shown)
	}
	return strings.Join(strings.Fields(string(shown)), " ")
}

// The mail is invented. It needs the real models, since no rule is typed.
func TestRealModelsTakeAFirstRunToATrueAlert(t *testing.T) {
	u := newUser(t).with(meaning.FolderVariable+"="+meaningtest.Folder(t), "NO_COLOR=1")
	for _, folder := range []string{"Maildir/cur", "docs/adr"} {
		must(t, os.MkdirAll(filepath.Join(u.dir, folder), 0o700))
	}
	u.write("docs/adr/0001.md", []byte("## Decision\nWe will ship by rail.\n## Assumptions\n- Lorries stay dear.\n"))
	for i, text := range []string{"Lunch is at noon on Friday.", "The quarry will close for good at the end of March.", "The new gloves have come."} {
		u.write(fmt.Sprint("Maildir/cur/", i), emls(corpus.Message{ID: fmt.Sprint(i), Author: "bo@quarry.example", Subject: "News", Text: text, Time: time.Now().Add(-time.Hour)})...)
	}
	shown := u.atATerminal([][2]string{
		{"Propose entries from them?", "\r"}, {"[q]uit", "y"}, {"[q]uit", "n"}, {"1. ", "The quarry stays open\r"}, {"2. ", "\r"},
		{"(Enter skips):", "1\r"}, {"Keep running", "n\r"},
	}, "init")
	if !strings.Contains(shown, "1 thing needs you") || !strings.Contains(shown, "The quarry will close for good") {
		t.Fatalf("no true alert in %s", shown)
	}
	u.atATerminal([][2]string{{"[q]uit", "e"}, {"Enter takes that", "\r"}, {"could be so? ", "It is sold\r"}, {"[q]uit", "q"}}, "review")
	u.run("why", "quarry").shows(`"kind": "belief"`, `"The quarry will close for good at the end of March",`)
}
