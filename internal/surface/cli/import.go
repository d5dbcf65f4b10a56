package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

func (c *cli) importFile() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE", Short: "Add an export, or the Python tool's mind.json, to the Mind", Args: takes(1, 1),
		Long: "Add everything in FILE to the Mind, or nothing if any of it is wrong. FILE may be gzipped,\n" +
			"and - is standard input. What the Mind already has stays single.",
		Example: examples("import mind.jsonl", "--state new.db import - < mind.jsonl.gz"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			return c.importFrom(args[0], func(in io.Reader) (app.Imported, error) { return a.Import(ctx, in) })
		}),
	}
}

func (c *cli) importFrom(path string, take func(io.Reader) (app.Imported, error)) error {
	name, in := "standard input", c.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return private.Explain(err)
		}
		defer file.Close()
		name, in = path, file
	}
	imported, err := take(in)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.result(imported, func(p *page) { p.imported(imported) })
}

func (p *page) imported(in app.Imported) {
	if added := countsInWords(in.Added); added != "" {
		p.line("Imported %s.", added)
	} else {
		p.line("Nothing was new.")
	}
	if in.Forgotten > 0 {
		p.line("Left out %s that this Mind has forgotten.", display.Count(in.Forgotten, "item"))
	}
	for _, key := range slices.Sorted(maps.Keys(in.Renamed)) {
		p.line("The key %s was taken, so that entry is now %s.", key, in.Renamed[key])
	}
	if len(in.Repair) > 0 {
		p.line("Kept, but in need of repair (`why KEY` says what is missing): %s.", strings.Join(in.Repair, ", "))
	}
	if len(in.LeftBehind) > 0 {
		p.line("An export holds no %s. Set up here any that the other Mind had.", inProse(in.LeftBehind, "or"))
	}
}
