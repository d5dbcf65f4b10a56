package setup

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A client is a program that hosts an agent.
type client struct {
	name string
	plan func(*plan, folders) error
	next []string
}

// folders are where clients keep a user's settings.
type folders struct{ home, config string }

func findFolders() (folders, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return folders{}, fault.Failed("there is no home folder to look for settings in", "set HOME")
	}
	config, err := os.UserConfigDir()
	return folders{home: home, config: config}, err
}

func clients() []client {
	const ask = `Ask the agent: "Record what this project assumes, and what would prove each assumption wrong."`
	return []client{
		{"claude-code", (*plan).claudeCode, []string{
			"Start Claude Code afresh in a project. /mcp should list " + name + ".", ask,
			"Type /mind to see what needs you, and /vibe-mode build to set a working mode.",
		}},
		{"claude-desktop", func(p *plan, at folders) error {
			return p.register(filepath.Join(claudeDesktopFolder(at), "claude_desktop_config.json"), registry{key: "mcpServers", strict: true})
		}, []string{"Quit Claude Desktop fully, and open it again.", `Ask it: "What in my Mind needs me today?"`}},
		{"cursor", func(p *plan, at folders) error {
			return p.register(filepath.Join(at.home, ".cursor", "mcp.json"), registry{key: "mcpServers", typed: true, workspace: true})
		}, []string{"Restart Cursor. Its MCP settings should list " + name + ".", ask}},
		{"vscode", func(p *plan, at folders) error {
			return p.register(filepath.Join(at.config, "Code", "User", "mcp.json"), registry{key: "servers", typed: true, workspace: true})
		}, []string{`In VS Code, run "MCP: List Servers" and start ` + name + ".", ask}},
		{"codex", func(p *plan, at folders) error {
			return p.codex(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(at.home, ".codex")), "config.toml"))
		}, []string{"Start Codex afresh. /mcp should list " + name + ".", ask}},
		{"gemini", func(p *plan, at folders) error {
			return p.register(filepath.Join(at.home, ".gemini", "settings.json"), registry{key: "mcpServers"})
		}, []string{"Start Gemini CLI afresh in a folder that it trusts. /mcp should list " + name + ".", ask}},
	}
}

// claudeDesktopFolder finds the Windows package's own copy of the settings folder, which is the one that it reads.
func claudeDesktopFolder(at folders) string {
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		if found, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*/LocalCache/Roaming/Claude"); found != nil {
			return filepath.Join(local, found[0])
		}
	}
	return filepath.Join(at.config, "Claude")
}

// Clients names the clients that can be set up.
func Clients() (names []string) {
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

func clientNamed(typed string) (client, error) {
	for _, c := range clients() {
		if strings.EqualFold(c.name, typed) {
			return c, nil
		}
	}
	return client{}, fault.Invalid(fmt.Sprintf("%q is not a client that setup knows", typed), "choose from "+strings.Join(Clients(), ", "))
}

// A registry is how a client lists its servers in JSON.
type registry struct {
	key       string
	typed     bool // an entry names its transport
	workspace bool // it starts a server in the home folder, but fills in ${workspaceFolder}
	strict    bool // the client reads no comments or trailing commas
}

func (p *plan) register(path string, r registry) error {
	return p.editJSON(path, r.strict, func(root node) { p.server(root, r) })
}

// server adds, updates or removes our entry. An update keeps what the user put beside the command.
func (p *plan) server(root node, r registry) {
	if p.Remove {
		if root.get(r.key).drop(name) {
			root.dropIfEmpty(r.key)
		}
		return
	}
	entry := root.object(r.key).object(name)
	if r.typed {
		entry.set("type", "stdio")
	}
	var former []string
	for _, arg := range entry.get("args").elements() {
		former = append(former, arg.text())
	}
	entry.set("command", p.Program)
	args := p.serverArgs(former)
	if r.workspace && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--folder") }) {
		args = append(args, "--folder", "${workspaceFolder}")
	}
	entry.set("args", args)
}

// skillFiles are copies of the top folder's, which has to hold nothing but skills and so cannot embed them.
//
//go:generate cp -R ../../../skills .
//go:embed skills/*/SKILL.md
var skillFiles embed.FS

const skillFile = "SKILL.md"

const stampStart = "\n<!-- Installed by mindful-harness setup, which leaves this file alone once it is edited. "

// stamped ends a skill with its checksum, by which any later version can tell that nobody has edited it.
func stamped(skill []byte) []byte {
	sum := sha256.Sum256(skill)
	return fmt.Appendf(nil, "%s%s%x -->\n", skill, stampStart, sum[:8])
}

func unedited(installed []byte) bool {
	skill, _, _ := bytes.Cut(installed, []byte(stampStart))
	return bytes.Equal(installed, stamped(skill))
}

func (p *plan) skills(dir string) error {
	names, err := fs.Glob(skillFiles, "skills/*/"+skillFile)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := p.skill(dir, strings.TrimPrefix(name, "skills/")); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) skill(dir, name string) error {
	skill, err := skillFiles.ReadFile("skills/" + name)
	if err != nil {
		return err
	}
	f, err := load(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	title := "the skill /" + path.Dir(name)
	switch {
	case f.content != nil && !unedited(f.content):
		p.note("%s is kept as it is, since you wrote or edited it.", f.path)
	case p.Remove && f.content != nil:
		f.target = f.path // of a link, only the link goes
		return p.change(f, nil, "remove "+title)
	case !p.Remove && !bytes.Equal(f.content, stamped(skill)):
		return p.change(f, stamped(skill), "install "+title)
	}
	return nil
}
