package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) vibeConfigure() *cobra.Command {
	var rules bool
	cmd := &cobra.Command{
		Use: "configure [SETTING [VALUE]]", Short: "Show or change the rhythm's settings", Args: takes(0, 2),
		Long: "Each setting comes from the last of these that has it: the default, your\n" +
			"~/.vibe-harness/config.json (user), the nearest .vibe-harness.json (project),\n" +
			"this command (runtime), and an agent's vibe_configure (session), which lasts only for the\n" +
			"working session. The value `reset` takes back the last two.",
		Example: examples("vibe configure", "vibe configure nudges.session_max_minutes 90",
			"vibe configure nudges.session_max_minutes reset", "vibe configure --rules"),
		ValidArgsFunction: firstArgument(rhythmKeys),
		RunE: c.withVibe(func(v *vibe.Vibe, args []string) error {
			if rules && len(args) > 0 {
				return fault.Invalid("--rules takes no setting", "rules are changed in ~/.vibe-harness/config.json")
			} else if rules {
				book := v.Rules()
				return c.vibeResult(book, book.Warnings, func(p *page) { p.rulebook(book) })
			}
			args = append(args, "", "")
			shown, err := v.Configure(args[0], args[1])
			if err != nil {
				return err
			}
			return c.vibeResult(shown, shown.Warnings, func(p *page) { p.rhythmSettings(shown) })
		}),
	}
	cmd.Flags().BoolVar(&rules, "rules", false, "show the rules in force, and the facts that a rule can name")
	return cmd
}

func rhythmKeys(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, key := range rhythm.Keys {
		names = append(names, key.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (p *page) rhythmSettings(shown vibe.Settings) {
	var rows [][]string
	used := map[string]bool{}
	for _, s := range shown.Settings {
		rows = append(rows, []string{s.Key, fmt.Sprint(s.Value), s.Source, s.Meaning})
		used[s.Source] = true
	}
	p.table("", rows)
	for _, source := range []string{"user", "project"} {
		if used[source] {
			p.aside("%s: %s", source, shown.Files[source])
		}
	}
	if used["runtime"] {
		p.aside("runtime: set with this command, and kept until you give the value `reset`")
	}
}

func (p *page) rulebook(book vibe.Rulebook) {
	all := func(conditions []rhythm.Condition) string {
		var texts []string
		for _, condition := range conditions {
			texts = append(texts, condition.String())
		}
		return strings.Join(texts, " and ")
	}
	for _, rule := range book.Rules {
		about := fmt.Sprintf("%s, priority %d", rule.Type, rule.Priority)
		if rule.Off {
			about += ", off"
		}
		p.heading(rule.Name, "("+about+")")
		p.detail("when", all(rule.When))
		for _, conditions := range rule.OrWhen {
			p.detail("or when", all(conditions))
		}
		p.detail("defeated by", strings.Join(rule.DefeatedBy, ", "))
	}
	p.gap()
	p.line("Facts: %s.", strings.Join(book.Facts, ", "))
}

func (c *cli) vibeHistory() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "history", Short: "List the latest changes of mode", Args: takes(0, 0),
		Example: examples("vibe history", "vibe history --limit 100"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			history, err := v.History(limit)
			if err != nil {
				return err
			}
			return c.vibeResult(history, history.Warnings, func(p *page) { p.modeHistory(history, v.Now()) })
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "show this `many` changes")
	return cmd
}

func (p *page) modeHistory(h vibe.History, now time.Time) {
	if len(h.Transitions) == 0 {
		p.line("No change of mode yet. You are in %s.", h.Mode)
	}
	if h.Earlier > 0 {
		p.aside("%s left out; --limit shows more.", display.Count(h.Earlier, "earlier change"))
	}
	var rows [][]string
	for _, line := range h.Transitions {
		stamp, friction := line.Timestamp, ""
		if at, err := time.Parse(time.RFC3339, stamp); err == nil {
			at = at.In(now.Location())
			stamp = when.Date(at, now) + at.Format(" 15:04")
		}
		if line.Friction != string(rhythm.None) && line.Friction != "" {
			friction = line.Friction + " friction"
		}
		rows = append(rows, []string{stamp, line.From + " → " + line.To, friction})
	}
	p.table("", rows)
	if spent := timeByMode(h.TimeInMode); spent != "" {
		p.gap()
		p.line("This session: %s.", spent)
	}
}

func timeByMode[N int | float64](minutes map[rhythm.Mode]N) string {
	var parts []string
	for _, mode := range rhythm.Modes {
		if minutes[mode] >= 1 {
			parts = append(parts, fmt.Sprintf("%s %s", modeName(mode), when.Minutes(int(minutes[mode]))))
		}
	}
	return strings.Join(parts, ", ")
}

func (c *cli) vibeExport() *cobra.Command {
	return &cobra.Command{
		Use: "export", Short: "Write the latest working session to a JSON file", Args: takes(0, 0),
		Example: examples("vibe export"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			exported, err := v.Export()
			if err != nil {
				return err
			}
			return c.vibeResult(exported, exported.Warnings, func(p *page) {
				p.line("Exported a session of %s to %s", when.Minutes(exported.ActiveMinutes), exported.Path)
			})
		}),
	}
}

func (c *cli) vibeErase() *cobra.Command {
	var yes, all bool
	cmd := &cobra.Command{
		Use: "erase", Short: "Erase all heart and conversation data", Args: takes(0, 0),
		Long: "Erases all heart and conversation data, and what their rules left in traces,\n" +
			"nudges and exported sessions. Your mode and settings stay.",
		Example: examples("vibe erase", "vibe erase --all --yes"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			what, kept := "all heart and conversation data", "Your history of sessions and your settings are kept."
			if all {
				what, kept = what+", your history of sessions and their exports", "Your settings are kept."
			}
			if !yes && !c.interactive() {
				return fault.Invalid("this erases "+what+" for good", "add --yes to confirm it")
			}
			if !yes && !c.confirm("Erase "+what+" for good?") {
				return fault.Failed("nothing was erased", "")
			}
			erased, err := v.Erase(all)
			if err != nil {
				return err
			}
			return c.result(erased, func(p *page) { p.line("Erased %s. %s", what, kept) })
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask first")
	cmd.Flags().BoolVar(&all, "all", false, "erase the history of sessions and modes too, with every export")
	return cmd
}
