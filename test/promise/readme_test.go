//go:build unix

package promise

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/testkit/dovecottest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// shows has what a block prints if it has the command, beyond ending well.
var shows = map[string]string{
	"mindful-harness brief":     feeRises,
	"mindful-harness challenge": "The advocate objected",
	"token create":              "mht_",
}

// TestTheREADME runs each block of commands in turn, in one home. A block with
// no language has to be part of what the one before it printed.
func TestTheREADME(t *testing.T) {
	t.Parallel()
	u, printed := newReader(t), ""
	readme := read(t, filepath.Join(checkout, "README.md"))
	blocks := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(readme, -1)
	if len(blocks) == 0 || 2*len(blocks) != strings.Count(readme, "```") {
		t.Fatal("some code blocks were not found; start each fence at the margin")
	}
	for _, block := range blocks {
		language, text := block[1], block[2]
		t.Run(strings.Join(strings.Fields(text)[:2], " "), func(t *testing.T) {
			switch u.t = t; language {
			case "sh":
				printed = u.shell(withStandIns(t, text))
			case "":
				if !strings.Contains(printed, text) {
					t.Errorf("the README shows\n%s\nbut the commands print\n%s", text, printed)
				}
			default:
				t.Fatalf("nothing tests a block of %s", language)
			}
			for command, want := range shows {
				if language == "sh" && strings.Contains(text, command) && !strings.Contains(printed, want) {
					t.Errorf("%s did not print %q:\n%s", command, want, printed)
				}
			}
		})
	}
}

// newReader has Go, some mail and notes, a project, a model and a desktop, but has not installed the program.
func newReader(t *testing.T) *user {
	u := newUser(t)
	u.withModel()
	story, err := txtar.ParseFile("testdata/story.txtar")
	must(t, err)
	for name, text := range map[string]string{
		"Downloads/inbox.mbox": string(story.Files[0].Data), "Notes/plan.md": "Order more rye.\n", "project/go.mod": "module invented\n\ngo 1.26\n",
		"bin/xdg-open": "#!/bin/sh\n", "bin/open": "#!/bin/sh\n", "bin/notify-send": "#!/bin/sh\n", "bin/osascript": "#!/bin/sh\n",
	} {
		file := filepath.Join(u.home, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, []byte(text), 0o700))
	}
	must(t, exec.Command("git", "init", "-q", filepath.Join(u.home, "project")).Run())
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		value, err := exec.Command("go", "env", name).Output()
		must(t, err)
		u.set(name + "=" + strings.TrimSpace(string(value)))
	}
	bin := filepath.Join(u.home, "bin")
	u.set("GOPROXY=off", "CGO_ENABLED=0", "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"))
	u.set(meaning.FolderVariable + "=" + meaningtest.Folder(t)) // so that `meaning fetch` has only to check them
	u.program = "/bin/sh"
	must(t, u.command("-c", "go telemetry off").Run()) // or it may still be writing when the home is removed
	return u
}

// withStandIns puts servers of the test's own in place of those that a script names.
func withStandIns(t *testing.T, script string) string {
	script = regexp.MustCompile(`postgres://\S+`).ReplaceAllStringFunc(script, func(string) string { return "'" + pgtest.Database(t) + "'" })
	script = regexp.MustCompile(`(gmail|outlook|fastmail|icloud) \S+@\S+`).ReplaceAllStringFunc(script, func(string) string {
		d := dovecottest.Start(t)
		return "imap imaps://" + d.TLS + " --user " + dovecottest.User + " --password-command 'echo " + d.Password + "' --ca-file " + d.CAFile
	})
	for _, address := range regexp.MustCompile(`\w+://\S+`).FindAllString(script, -1) {
		if !regexp.MustCompile(`^(postgres://|imaps://(127\.0\.0\.1|localhost):)`).MatchString(address) {
			t.Fatalf("%s needs a stand-in", address)
		}
	}
	if regexp.MustCompile(`mindful-harness serve.*\n\s*\S`).MatchString(script) {
		t.Fatal("serve does not return, so it has to end its block")
	}
	if strings.Contains(script, "go test") {
		t.Fatal("go test would run this test again, so keep it out of the code blocks")
	}
	return strings.ReplaceAll(script, "mindful-harness serve", "exec mindful-harness serve --listen 127.0.0.1:0")
}

// shell runs a script, which must end well. A server is asked for its health, and then interrupted.
func (u *user) shell(script string) string {
	cmd := u.command("-ec", script)
	if cmd.Dir = filepath.Join(u.home, "project"); strings.Contains(script, "./cmd/") {
		cmd.Dir = checkout
	}
	out, err := cmd.StdoutPipe()
	must(u.t, err)
	cmd.Stderr = cmd.Stdout
	must(u.t, cmd.Start())
	var printed strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		printed.WriteString(lines.Text() + "\n")
		if rest, serving := strings.CutPrefix(lines.Text(), "Serving at "); serving {
			response, err := http.Get(strings.TrimSuffix(strings.Fields(rest)[0], "/") + "/healthz")
			must(u.t, err)
			if response.Body.Close(); response.StatusCode != http.StatusOK {
				u.t.Errorf("the server's health is %s", response.Status)
			}
			must(u.t, cmd.Process.Signal(syscall.SIGINT))
		}
	}
	if err := cmd.Wait(); err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, &printed)
	}
	return printed.String()
}
