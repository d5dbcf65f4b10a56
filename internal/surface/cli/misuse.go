package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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

// otherNames has what people try in place of a command or a flag.
var otherNames = map[string]string{
	"believe": "add new edit update revise", "decide": "edit update revise", "ingest": "add read", "init": "start setup",
	"retire": "delete remove rm", "forget": "delete remove rm", "why": "log history", "recall": "search find", "serve": "web ui open",

	"alt": "over alternative alternatives", "over": "alt rejected", "because": "reason message", "cite": "source doi",
}

// guesses returns the few names that typed could stand for: by a slip, by its
// start, or by being one of a name's other words.
func guesses(typed string, otherWords map[string]string) (names []string) {
	const most = 3
	for name, words := range otherWords {
		parent := &cobra.Command{SuggestionsMinimumDistance: min(2, len(typed)/3)}
		parent.AddCommand(&cobra.Command{Use: name, SuggestFor: strings.Fields(words), Run: func(*cobra.Command, []string) {}})
		if len(parent.SuggestionsFor(typed)) > 0 {
			names = append(names, name)
		}
	}
	if len(names) > most {
		return nil
	}
	slices.Sort(names)
	return names
}

func didYouMean(names []string) string { return "did you mean " + strings.Join(names, " or ") + "?" }

// nearFlags returns the flags of cmd that an unknown one could stand for.
func nearFlags(cmd *cobra.Command, typed string) []string {
	words := map[string]string{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) { words[f.Name] = otherNames[f.Name] })
	names := guesses(typed, words)
	for i := range names {
		names[i] = "--" + names[i]
	}
	return names
}

// withNearKeys gives the fault for a key that names nothing the keys that could be meant, if there are any.
func withNearKeys(ctx context.Context, a *app.App, key string, err error) error {
	unknown, _ := errors.AsType[*fault.Error](err)
	if unknown == nil || !strings.HasPrefix(mind.NoSuchEntry(key).Error(), unknown.Cause+";") {
		return err
	}
	entries, _ := a.List(ctx, app.Filter{}) // without them the fault stands as it is
	values := map[string]string{}
	for _, e := range entries {
		values[e.Key] = e.Value
	}
	if near := guesses(key, values); near != nil {
		return &fault.Error{Code: unknown.Code, Cause: unknown.Cause, Remedy: didYouMean(near) + " Otherwise, " + unknown.Remedy}
	}
	return err
}
