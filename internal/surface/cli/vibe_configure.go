package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) vibeConfigure() *cobra.Command {
	var rules bool
	cmd := &cobra.Command{
		Use: "configure [SETTING [VALUE]]", Short: "Show or change the rhythm's settings", Args: takes(0, 2),
		Long: "Each setting comes from the last of these that has it: the default, your\n" +
			"~/.vibe-harness/config.json (user), the nearest .vibe-harness.json (project),\n" +
			"and this command (runtime). The value `reset` takes back what this command set.",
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
