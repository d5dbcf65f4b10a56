package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// A group is a heading in the help, with its commands.
type group struct {
	title    string
	commands []*cobra.Command
}

func (c *cli) groups() []group {
	return []group{
		{"Start here", []*cobra.Command{c.demo(), c.ingest(), c.brief(), c.review()}},
		{"Hold something", c.holdCommands()},
		{"Respond", slices.Concat(c.respondCommands(), []*cobra.Command{c.accept(), c.judge(), c.challenge(), c.undo(), c.act()})},
		{"Look", []*cobra.Command{
			c.status(), c.alerts(), c.alarms(), c.drift(), c.vitals(), c.list(), c.why(), c.items(), c.recall(),
			c.categories(), c.adage(), c.show(), c.check(),
		}},
		{"Always on", []*cobra.Command{c.source(), c.sync(), c.serve(), c.notify(), c.service()}},
		{"Teams", []*cobra.Command{c.minds(), c.token(), c.worker()}},
		{"With a model", []*cobra.Command{c.meaning(), c.distill(), c.investigate(), c.hands(), c.jobs(), c.usage()}},
		{"Agents and rhythm", []*cobra.Command{c.setup(), c.agents(), c.vibe(), c.pulse(), c.mcp(), c.hook(), c.statusline()}},
		{"Upkeep", []*cobra.Command{c.config(), c.export(), c.importFile(), c.backup(), c.doctor(), c.forget(), c.reset(), c.version()}},
	}
}
