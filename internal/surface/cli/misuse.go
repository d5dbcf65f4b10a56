package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// takes checks the number of arguments, and names them when it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		_, wanted, _ := strings.Cut(cmd.Use, " ")
		name := nameOf(cmd)
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs %s", name, wanted)
		case len(args) > most && most == 0:
			return fmt.Errorf("%s takes no arguments, and got %q", name, args[0])
		case len(args) > most:
			return fmt.Errorf("%s takes %s, so %q is one too many (put quotes around text with spaces)", name, wanted, args[most])
		}
		return nil
	}
}

func examples(lines ...string) string {
	return "  mindful-harness " + strings.Join(lines, "\n  mindful-harness ")
}

// exactlyOneOf makes a command need one of the flags, and no more.
func exactlyOneOf(cmd *cobra.Command, flags ...string) { chooseAmong(cmd, 1, flags) }

// atMostOneOf makes a command refuse two of the flags together.
func atMostOneOf(cmd *cobra.Command, flags ...string) { chooseAmong(cmd, 0, flags) }

func chooseAmong(cmd *cobra.Command, least int, flags []string) {
	cmd.Args = cobra.MatchAll(cmd.Args, func(cmd *cobra.Command, _ []string) error {
		given := 0
		for _, flag := range flags {
			if cmd.Flags().Changed(flag) {
				given++
			}
		}
		choices := "--" + strings.Join(flags, " or --")
		switch {
		case given < least:
			return fmt.Errorf("%s needs one of %s", cmd.Name(), choices)
		case given > 1:
			return fmt.Errorf("%s takes only one of %s", cmd.Name(), choices)
		}
		return nil
	})
}

// misuse puts cobra's complaint about the arguments on one line.
func misuse(cmd *cobra.Command, err error) error {
	cause, names, guessed := strings.Cut(err.Error(), "\n\nDid you mean this?")
	if guessed {
		return fault.Invalid(cause, didYouMean(slices.Compact(strings.Fields(names))))
	}
	help := "see `" + cmd.CommandPath() + " --help`"
	if flag, ok := strings.CutPrefix(cause, "unknown flag: --"); ok {
		if near := nearFlags(cmd, flag); near != nil {
			help = didYouMean(near) + " Otherwise, " + help
		}
	}
	if strings.HasPrefix(cause, "unknown shorthand flag") {
		return fault.Invalid(cause, "if it is text that starts with a dash, give the flags first, then --, then the text")
	}
	return fault.Invalid(cause, help)
}

// addBuiltins adds cobra's help and completion, which by themselves answer a
// wrong argument with a page of help and success.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = examples("help believe")
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.Example = examples("completion bash")
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}
