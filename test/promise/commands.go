package promise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manyArguments stands for any number.
const manyArguments = 4

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

// commandsOf records each command's names, how many arguments it takes, and its flags.
func commandsOf(root *cobra.Command) record {
	r := record{}
	for _, cmd := range allCommands(root) {
		subject := cmd.CommandPath()
		r.add(subject)
		for _, alias := range cmd.Aliases {
			r.add(subject, "alias "+alias)
		}
		for n := range manyArguments + 1 {
			if cmd.Runnable() && cmd.ValidateArgs(slices.Repeat([]string{"1"}, n)) == nil {
				r.add(subject, fmt.Sprintf("args=%d", n))
			}
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			r.add(subject, strings.TrimSuffix(fmt.Sprintf("--%s %s=%s", f.Name, f.Value.Type(), strings.TrimSuffix(f.DefValue, "[]")), "="))
			if f.Shorthand != "" {
				r.add(subject, fmt.Sprintf("-%s is --%s", f.Shorthand, f.Name))
			}
			if cmd.PersistentFlags().Lookup(f.Name) != nil {
				r.add(subject, "--"+f.Name+" is inherited")
			}
		})
	}
	return r
}
