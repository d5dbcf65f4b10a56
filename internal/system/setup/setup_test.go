//go:build unix

package setup

import (
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"
)

const program = "/opt/bin/mindful-harness"

// A home is a scratch home folder.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home {
	h := home{t, t.TempDir()}
	t.Setenv("HOME", h.dir)
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, "")
	}
	return h
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) write(name, content string) string {
	path := filepath.Join(h.dir, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (h home) files() map[string]string {
	files := map[string]string{}
	h.must(fs.WalkDir(os.DirFS(h.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(h.dir, name))
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func (h home) run(o Options) Report {
	h.Helper()
	report, err := Run(o)
	h.must(err)
	return report
}

func TestRemovalRestoresAFileByteForByte(t *testing.T) {
	const cursor, codex, claude = ".cursor/mcp.json", ".codex/config.toml", ".claude/settings.json"
	for title, c := range map[string]struct{ client, file, content string }{
		"one line":       {"cursor", cursor, `{"z":1e400,"mcpServers":{"b":{"command":"<b>\u00e9"}},"a":12345678901234567890}`},
		"comments":       {"cursor", cursor, "// mine\n{\n\t\"mcpServers\": {\n\t\t/* first */ \"b\": {} // last\n\t}\n}\n"},
		"only a comment": {"cursor", cursor, "{\n  \"mcpServers\": {\n    // none yet\n  }\n}\n"},
		"trailing comma": {"cursor", cursor, "{\n    \"a\": 1,\n}\n"},
		"Windows":        {"cursor", cursor, "\ufeff{\r\n  \"a\": 1\r\n}\r\n"},
		"others' hooks":  {"claude-code", claude, `{"hooks":{"Stop":[{"hooks":[{"command":"mindful-harness hook | tee log"}]},{"hooks":[]}]},"statusLine":{"command":"date"}}`},
		"TOML":           {"codex", codex, "# mine\nmodel = \"m\" # why\n\n[mcp_servers.b]\ncommand = \"b\"\n"},
		"TOML, Windows":  {"codex", codex, "\ufeffmodel = \"m\"\r\n"},
		"TOML lookalike": {"codex", codex, "note = '''\n[mcp_servers.mindful-harness]\ncommand = 'x'\n'''\n"},
	} {
		t.Run(title, func(t *testing.T) {
			h := newHome(t)
			h.write(c.file, c.content)
			h.run(Options{Client: c.client, Program: "/old/place/mh", State: "/old.db"})
			h.run(Options{Client: c.client, Program: program})
			got := h.files()[c.file]
			if !strings.Contains(got, program) || strings.Contains(got, "/old") {
				t.Errorf("want only the new paths:\n%s", got)
			}
			if strings.Contains(c.content, "\r") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
				t.Errorf("line endings are mixed: %q", got)
			}
			if again := h.run(Options{Client: c.client, Program: program}); len(again.Changes) > 0 {
				t.Errorf("a repeat changed %v", again.Changes)
			}
			h.run(Options{Client: c.client, Program: "/elsewhere/mh", Remove: true})
			if got := h.files()[c.file]; got != c.content {
				t.Errorf("got %q, want %q", got, c.content)
			}
		})
	}
}

func TestEditsKeepEveryOtherValueAndComment(t *testing.T) {
	h := newHome(t)
	decode := func(t *rapid.T, text string) (settings map[string]map[string]any) {
		standard, err := hujson.Standardize([]byte(text))
		if err != nil || json.Unmarshal(standard, &settings) != nil {
			t.Fatalf("%v in %q", err, text)
		}
		return settings
	}
	h.must(flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string {
			return rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n", "/*kept*/", " //kept\n"}).Draw(t, "gap")
		}
		var members []string
		for _, key := range rapid.Permutation([]string{"a", name, "b"}).Draw(t, "order")[:rapid.IntRange(2, 3).Draw(t, "count")] {
			members = append(members, gap()+`"`+key+`":{}`+gap())
		}
		before := `{"mcpServers":{` + strings.Join(members, ",") + rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") + gap() + "}}"
		h.write(".cursor/mcp.json", before)
		remove := rapid.Bool().Draw(t, "remove")
		h.run(Options{Client: "cursor", Program: program, Remove: remove})
		after, want := h.files()[".cursor/mcp.json"], decode(t, before)
		if delete(want["mcpServers"], name); !remove {
			want["mcpServers"][name] = map[string]any{"type": "stdio", "command": program, "args": []any{"mcp", "--folder", "${workspaceFolder}"}}
		}
		if !reflect.DeepEqual(decode(t, after), want) || strings.Count(after, "kept") != strings.Count(before, "kept") {
			t.Fatalf("%q became %q", before, after)
		}
	})
}

func TestABadFileStopsEveryChange(t *testing.T) {
	for _, c := range []struct{ client, file, content, says string }{
		{"claude-code", ".claude/settings.json", "{\n\"a\": ", "line 2"},
		{"claude-code", ".claude/settings.json", `{"a":1,}`, "trailing comma"},
		{"claude-code", ".claude/settings.json", `{"hooks":{"Stop":{}}}`, "hooks.Stop is not a list"},
		{"claude-code", ".claude.json", `[]`, "not a JSON object"},
		{"gemini", ".gemini/settings.json", `{"mcpServers":"x"}`, "mcpServers is not an object"},
		{"codex", ".codex/config.toml", "a = 1\nb = ", "line 2"},
		{"codex", ".codex/config.toml", "mcp_servers = { b = { command = 'b' } }\n", "cannot edit safely"},
	} {
		h := newHome(t)
		path := h.write(c.file, c.content)
		_, err := Run(Options{Client: c.client, Program: program})
		if err == nil || !strings.Contains(err.Error(), c.says) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %q", c.content, err, c.says)
		}
		if got := h.files(); !maps.Equal(got, map[string]string{c.file: c.content}) {
			t.Errorf("%q: the files became %v", c.content, got)
		}
	}
}

func TestAFailedWriteTakesBackTheOthers(t *testing.T) {
	h := newHome(t)
	h.write(".claude.json", `{"a":1}`)
	h.must(os.Mkdir(filepath.Join(h.dir, ".claude"), 0o700))
	h.must(os.Symlink("unmounted/skills", filepath.Join(h.dir, ".claude/skills")))
	_, err := Run(Options{Client: "claude-code", Program: program})
	if got := h.files(); err == nil || !maps.Equal(got, map[string]string{".claude.json": `{"a":1}`}) {
		t.Errorf("got %v, and the files %v", err, got)
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	h := newHome(t)
	target, link := h.write("dotfiles/claude.json", "{}"), filepath.Join(h.dir, ".claude.json")
	h.must(os.Chmod(target, 0o640))
	h.must(os.Symlink("dotfiles/claude.json", link))
	h.run(Options{Client: "claude-code", Program: program})
	info, err := os.Stat(link)
	h.must(err)
	if _, err := os.Readlink(link); err != nil || info.Mode() != 0o640 || !strings.Contains(h.files()["dotfiles/claude.json"], program) {
		t.Errorf("link: %v, mode: %v, files: %v", err, info.Mode(), h.files())
	}
	h.must(os.Chmod(target, 0o440))
	if _, err := Run(Options{Client: "claude-code", Remove: true}); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a read-only file gave %v", err)
	}
}

func TestAnUpdateKeepsWhatTheUserAdded(t *testing.T) {
	h := newHome(t)
	const rest = "[mcp_servers.mindful-harness.env]\nA = 'b'\n\n# theirs\n[other]\nargs = 1\n"
	const before = "[mcp_servers.\"mindful-harness\"]\nargs = [\n  'mcp', '--state', '/a.db',\n  '--tools', 'mind',\n]\ncommand = \"/old\" # moved\n\n" + rest
	h.write(".codex/config.toml", before)
	h.run(Options{Client: "codex", Program: program})
	want := "[mcp_servers.\"mindful-harness\"]\nenv_vars = ['" + strings.Join(passedOn, "', '") + "']\nargs = ['mcp', '--tools', 'mind']\ncommand = '" + program + "' # moved\n\n" + rest
	if got := h.files()[".codex/config.toml"]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	h.run(Options{Client: "codex", Remove: true})
	if got := h.files()[".codex/config.toml"]; got != "\n# theirs\n[other]\nargs = 1\n" {
		t.Errorf("removal left %q", got)
	}
}

func TestClaudeDesktopsWindowsPackageGetsItsOwnFile(t *testing.T) {
	h := newHome(t)
	const file = "Local/Packages/Claude_abc123/LocalCache/Roaming/Claude/claude_desktop_config.json"
	t.Setenv("LOCALAPPDATA", filepath.Join(h.dir, "Local"))
	h.write(file, "{}")
	h.run(Options{Client: "claude-desktop", Program: program})
	if files := h.files(); !strings.Contains(files[file], program) {
		t.Errorf("got %v", files)
	}
}
