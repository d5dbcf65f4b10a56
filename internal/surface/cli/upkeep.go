package cli

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

func (c *cli) config() *cobra.Command {
	return &cobra.Command{
		Use: "config [KEY [VALUE]]", Short: "Show or change the Mind's settings", Args: takes(0, 2),
		Example: examples("config", "config review.belief_days 21"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if len(args) == 2 {
				if _, err := a.Configure(ctx, args[0], args[1]); err != nil {
					return err
				}
			}
			values, err := a.Settings(ctx)
			settings := values.All()
			if len(args) > 0 && err == nil {
				settings = make([]config.Setting, 1)
				settings[0], err = values.Find(args[0])
			}
			if err != nil {
				return err
			}
			for i, s := range settings {
				if !a.Caller().IsOperator() && s.Key == config.BaseURL && s.Value != "" {
					settings[i].Value = "(the operator's)"
				}
			}
			return c.result(map[string]any{"settings": settings}, func(p *page) {
				var rows [][]string
				for _, s := range settings {
					rows = append(rows, []string{s.Key, s.Value, s.Meaning})
				}
				p.table("", rows)
			})
		}),
	}
}

func (c *cli) reset() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "reset", Short: "Delete everything in the Mind, for good", Args: takes(0, 0), Example: examples("reset --yes"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			if !yes && (!c.interactive() || !c.confirm("Delete every entry and item, for good?")) {
				return fault.Invalid("reset deletes every entry and item, and cannot be undone", "add --yes if you mean it")
			}
			if err := a.Reset(ctx); err != nil {
				return err
			}
			return c.result(map[string]any{"reset": true}, func(p *page) { p.line("The Mind is empty.") })
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm it")
	return cmd
}

// releaseVersion is set by the linker in a release build. "go install" records its own.
var releaseVersion string

func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "devel"
}

func (c *cli) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: takes(0, 0), Example: examples("version"),
		RunE: func(*cobra.Command, []string) error {
			return c.result(map[string]any{"version": version(), "go": runtime.Version(), "format": app.SchemaVersion()}, func(p *page) {
				p.line("mindful-harness %s (%s, store format %d)", version(), runtime.Version(), app.SchemaVersion())
			})
		},
	}
}
