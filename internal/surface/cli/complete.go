package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// complete teaches the shell each command's first argument, by the name that its usage gives it.
func (c *cli) complete(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		c.complete(cmd)
		_, arguments, _ := strings.Cut(cmd.Use, " ")
		switch first := strings.TrimPrefix(arguments, "["); {
		case cmd.ValidArgsFunction != nil || cmd.ValidArgs != nil || cmd.HasSubCommands():
		case cmd.Name() == "config":
			cmd.ValidArgsFunction = firstArgument(settingKeys)
		case strings.HasPrefix(first, "KEY"):
			cmd.ValidArgsFunction = firstArgument(c.openKeys)
		case strings.HasPrefix(first, "KIND") && parent == cmd.Root():
			cmd.ValidArgsFunction = firstArgument(kindNames)
		case !strings.Contains(arguments, "PATH") && !strings.Contains(arguments, "FILE"):
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		if cmd.Flags().Lookup("rests-on") != nil {
			_ = cmd.RegisterFlagCompletionFunc("rests-on", c.openKeys) // the flag is there
		}
	}
}

func firstArgument(offer cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return offer(cmd, args, typed)
	}
}

// openKeys offers the keys of open entries. Pressing Tab never creates a Mind.
func (c *cli) openKeys(cmd *cobra.Command, _ []string, typed string) (keys []string, only cobra.ShellCompDirective) {
	only = cobra.ShellCompDirectiveNoFileComp
	which := app.Options{State: c.state, Mind: c.mind, Actor: mind.Human}
	if !app.Exists(cmd.Context(), which) {
		return nil, only
	}
	a, err := app.Open(cmd.Context(), which)
	if err != nil {
		return nil, only
	}
	defer a.Close()
	entries, _ := a.List(cmd.Context(), app.Filter{OpenOnly: true}) // a shell has nowhere to show an error
	for _, e := range entries {
		if strings.HasPrefix(e.Key, typed) {
			keys = append(keys, cobra.CompletionWithDesc(e.Key, display.Short(e.Value, 60)))
		}
	}
	return keys, only
}

func kindNames(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, kind := range mind.Kinds {
		names = append(names, kind.Plural())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func settingKeys(*cobra.Command, []string, string) (keys []string, _ cobra.ShellCompDirective) {
	for _, s := range (config.Values{}).All() {
		keys = append(keys, cobra.CompletionWithDesc(s.Key, s.Meaning))
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}
