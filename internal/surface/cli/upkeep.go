package cli

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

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
				if err := c.keepModelKey(ctx, a, args[0], args[1]); err != nil {
					return err
				}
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
				if !a.Caller().IsOperator() && (s.Key == config.BaseURL || s.Key == config.KeyCommand) && s.Value != "" {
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

// keepModelKey asks for the provider's key, or reads it from standard input, if a setting is to say that it is in the keyring.
func (c *cli) keepModelKey(ctx context.Context, a *app.App, setting, value string) error {
	if c.caller != nil && (setting == config.KeyFrom || setting == config.KeyCommand) {
		return fault.Refused("the model's key is set only on the server itself", "ask its operator to")
	}
	if setting != config.KeyFrom || value != config.InKeyring {
		return nil
	}
	settings, err := a.Settings(ctx)
	if err != nil {
		return err
	}
	if settings.Text(config.Provider) == "claude" {
		return fault.Invalid("Claude Code has its own login, and takes no key", "first choose another, with `config model.provider anthropic` or `openai`")
	}
	var key string
	if c.interactive() {
		key, err = c.askSecret("The key")
	} else {
		key, _ = bufio.NewReader(io.LimitReader(c.stdin, 4096)).ReadString('\n') // the line need not be ended
	}
	if key = strings.TrimSpace(key); err != nil || key == "" {
		return cmp.Or(err, fault.Invalid("no key was given", "type it when asked, or send it on standard input"))
	}
	if app.KeyringForModel(settings).Store(key) != nil {
		return fault.Failed("the OS keyring is missing or locked", "unlock it, or use `config model.key_command 'pass show model'`")
	}
	return nil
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
