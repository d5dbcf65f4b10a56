//go:build unix

package autostart

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scratchHome leaves nothing on the PATH but a stand-in for launchctl.
func scratchHome(t *testing.T) string {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "PATH", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, home)
	}
	t.Setenv("SUDO_USER", "")
	standIn := `#!/bin/sh
case "$1 $2" in
bootstrap*) [ ! -s "$HOME/loaded" ] && echo yes >"$HOME/loaded" ;;
bootout*) [ -s "$HOME/loaded" ] && echo yes >"$HOME/leaving" ;;
print*.serve) # as with launchd, a service is still there for a moment after bootout
	if [ -s "$HOME/leaving" ]; then : >"$HOME/leaving"; : >"$HOME/loaded"; exit; fi
	[ -s "$HOME/loaded" ] && echo 'state = running' ;;
esac
`
	must(0, os.WriteFile(filepath.Join(home, "launchctl"), []byte(standIn), 0o700))
	return home
}

const awkwardState = `/a b/100%h $HOME "q" \n <&>.db`

func TestALaunchAgentComesAndGoes(t *testing.T) {
	scratchHome(t)
	o := Options{System: "darwin", Program: "/opt/my tools/mindful-harness"}
	for _, step := range []struct{ state, verbs string }{{"", "enable bootstrap"}, {"", "kickstart"}, {awkwardState, "bootout bootstrap"}} {
		o.State = step.state
		var verbs []string
		for _, c := range must(Install(t.Context(), o)).Commands {
			verbs = append(verbs, strings.Fields(c)[1])
		}
		if got := strings.Join(verbs, " "); got != step.verbs {
			t.Errorf("ran %s, want %s", got, step.verbs)
		}
	}
	status := must(Status(t.Context(), o))
	var agent struct {
		Words []string `xml:"dict>array>string"`
	}
	must(0, xml.Unmarshal(must(os.ReadFile(status.Path)), &agent))
	if !*status.Running || !slices.Equal(agent.Words, []string{o.Program, "serve", "--state", awkwardState}) {
		t.Errorf("running is %v, with %q", *status.Running, agent.Words)
	}
	first, second := must(Uninstall(t.Context(), o)), must(Uninstall(t.Context(), o))
	if status = must(Status(t.Context(), o)); !first.Changed || second.Changed || status.Installed || *status.Running {
		t.Errorf("after %+v and %+v it is %+v", first, second, status)
	}
}

func TestTheUnitIsQuotedAsSystemdReadsIt(t *testing.T) {
	analyze, _ := exec.LookPath("systemd-analyze")
	home := scratchHome(t)
	program := filepath.Join(home, "100% $my tool")
	must(0, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
	unit := must(Install(t.Context(), Options{System: "linux", Program: program, State: awkwardState, DryRun: true})).Content
	if want := `100%% $my tool" "serve" "--state" "/a b/100%%h $$HOME \"q\" \\n <&>.db"` + "\n"; !strings.Contains(unit, want) {
		t.Errorf("the unit lacks %s:\n%s", want, unit)
	}
	if analyze != "" {
		path := filepath.Join(home, "trial.service")
		must(0, os.WriteFile(path, []byte(unit), 0o644))
		t.Setenv("XDG_RUNTIME_DIR", home)
		if out, err := exec.Command(analyze, "--user", "verify", path).CombinedOutput(); err != nil || strings.Contains(string(out), "trial.service") {
			t.Errorf("%v: %s", err, out)
		}
	}
}

func TestTheWindowsScriptKeepsPercentSigns(t *testing.T) {
	scratchHome(t)
	r := must(Install(t.Context(), Options{System: "windows", Program: `C:\R&D\mh.exe`, State: `C:\%x%\m.db`}))
	if got := string(must(os.ReadFile(r.Path))); !strings.HasSuffix(got, `"C:\R&D\mh.exe" "serve" "--state" "C:\%%x%%\m.db"`+"\r\n") {
		t.Error(got)
	}
}

func TestWhatCannotBeInstalledLeavesNothing(t *testing.T) {
	home := scratchHome(t)
	for want, o := range map[string]Options{
		"temporary build":    {System: "darwin", Program: "/tmp/go-build123/b001/exe/mindful-harness"},
		"cannot hold":        {System: "darwin", Program: "/bin/mh", State: "/a\nb"},
		"has a quote":        {System: "linux", Program: "/it's/mh"},
		"no service manager": {System: "linux", Program: "/bin/mh"},
		"no known service":   {System: "plan9", Program: "/bin/mh"},
	} {
		if _, err := Install(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if left := must(os.ReadDir(home)); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
