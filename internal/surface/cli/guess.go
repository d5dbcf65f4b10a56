package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// otherNames has what people try in place of a command or a flag.
var otherNames = map[string]string{
	"believe": "add new edit update revise", "decide": "edit update revise", "ingest": "add read", "demo": "init start",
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
