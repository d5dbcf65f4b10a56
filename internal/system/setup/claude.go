package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	hookSeconds = 5
	// changingTools are those that can change a watched file. Through the last two the main agent hears what a subagent did.
	changingTools = "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Agent|Task"
)

type hookGroup struct {
	Matcher string         `json:"matcher,omitempty"`
	Hooks   []shellCommand `json:"hooks"`
}

type shellCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

func hookEvents() []string {
	return []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop"}
}

func groupFor(event, command string) hookGroup {
	group := hookGroup{Hooks: []shellCommand{{Type: "command", Command: command, Timeout: hookSeconds}}}
	if strings.HasPrefix(event, "PostToolUse") {
		group.Matcher = changingTools
	}
	return group
}

func (p *plan) claudeCode(at folders) error {
	chosen := os.Getenv("CLAUDE_CONFIG_DIR")
	dir := cmp.Or(chosen, filepath.Join(at.home, ".claude"))
	// The registration says where the binary last was, which identifies our hooks even if it had another name.
	programs := []string{p.Program}
	err := p.editJSON(filepath.Join(cmp.Or(chosen, at.home), ".claude.json"), true, func(root node) {
		programs = append(programs, root.get("mcpServers").get(name).get("command").text())
		p.server(root, registry{key: "mcpServers", typed: true})
	})
	if err != nil {
		return err
	}
	err = p.editJSON(filepath.Join(dir, "settings.json"), true, func(root node) {
		ours := func(n node, command string) bool { return runs(n.get("command").text(), programs, command) }
		if p.Remove {
			removeHooks(root, ours)
			if ours(root.get("statusLine"), "statusline") {
				root.drop("statusLine")
			}
			return
		}
		p.addHooks(root, ours)
		p.addStatusLine(root, ours)
		p.warnOfConflicts(root)
	})
	if err != nil {
		return err
	}
	return p.skills(filepath.Join(dir, "skills"))
}

// A recogniser reports whether a setting runs the given command of ours.
type recogniser func(setting node, command string) bool

func (p *plan) addHooks(root node, ours recogniser) {
	line := p.shellLine("hook")
	for _, event := range hookEvents() {
		groups, found := root.object("hooks").array(event), false
		for _, group := range groups.elements() {
			for _, hook := range group.get("hooks").elements() {
				if ours(hook, "hook") {
					hook.set("command", line)
					found = true
					// A list that setup wrote has only grown since. Any other is the person's own.
					if matcher := group.get("matcher").text(); strings.Contains(matcher, "|Bash") && strings.HasPrefix(changingTools, matcher) {
						group.set("matcher", changingTools)
					}
				}
			}
		}
		if !found {
			groups.push(groupFor(event, line))
		}
	}
}

func removeHooks(root node, ours recogniser) {
	hooks, removed := root.get("hooks"), false
	for _, event := range hookEvents() {
		groups := hooks.get(event)
		for i, group := range slices.Backward(groups.elements()) {
			list := group.get("hooks")
			for j, hook := range slices.Backward(list.elements()) {
				if !ours(hook, "hook") {
					continue
				}
				if list.dropAt(j); list.empty() {
					groups.cut(i)
					hooks.dropIfEmpty(event)
				}
				removed = true
			}
		}
	}
	if removed {
		root.dropIfEmpty("hooks")
	}
}

func (p *plan) addStatusLine(root node, ours recogniser) {
	line := p.shellLine("statusline")
	switch current := root.get("statusLine"); {
	case current.absent():
		root.set("statusLine", shellCommand{Type: "command", Command: line})
	case ours(current, "statusline"):
		current.set("command", line)
	default:
		p.note("Your own status line is kept. To show the mode and open doubts in it, have it run: %s", line)
	}
}

func (p *plan) warnOfConflicts(root node) {
	if root.get("disableAllHooks").text() == "true" {
		p.note("Your settings have disableAllHooks on, so the hooks will not run until you turn it off.")
	}
	plugins := root.get("enabledPlugins")
	for _, plugin := range plugins.keys() {
		if strings.HasPrefix(plugin, name+"@") && plugins.get(plugin).text() == "true" {
			p.note("The plugin is on as well, so every hook would run twice. Turn it off with: claude plugin disable %s", quote(plugin))
		}
	}
}
