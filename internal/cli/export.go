package cli

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/archive"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/plain"
)

func (c *cli) export() *cobra.Command {
	var format, output string
	cmd := &cobra.Command{
		Use: "export [FILE]", Short: "Write the whole Mind as JSON Lines, or its entries as Markdown", Args: takes(0, 1),
		Long: "Write the Mind to FILE, or to standard output. Only jsonl keeps everything.\n" +
			"markdown is for reading, and legacy is the Python tool's mind.json. A FILE ending in .gz is gzipped.",
		Example: examples("export mind.jsonl", "export mind.jsonl.gz", "export --format markdown"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if c.caller != nil {
				out := bufio.NewWriterSize(c.stdout, 64<<10)
				return cmp.Or(c.caller.hand(a.Export(ctx, format, out)), out.Flush())
			}
			path, err := exportPath(args, output)
			if err != nil {
				return err
			}
			return c.exportTo(path, format, func(w io.Writer) (archive.Counts, error) { return a.Export(ctx, format, w) },
				func() (archive.Counts, error) { return a.ExportFile(ctx, format, path) })
		}),
	}
	cmd.Flags().StringVar(&format, "format", app.FormatJSONL, "jsonl, markdown or legacy")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, in place of FILE")
	return cmd
}

// exportPath returns the file to write, or - for standard output.
func exportPath(args []string, output string) (string, error) {
	if len(args) == 1 && output != "" {
		return "", fault.Invalid("export is given two files", "leave out FILE or --output")
	}
	return cmp.Or(append(args, output, "-")...), nil
}

func (c *cli) exportTo(path, format string, toStream func(io.Writer) (archive.Counts, error), toFile func() (archive.Counts, error)) error {
	switch {
	case path == "-" && c.json:
		var text strings.Builder
		counts, err := toStream(&text)
		if err != nil {
			return err
		}
		return writeJSON(c.stdout, map[string]any{"format": format, "counts": counts, "text": text.String()})
	case path == "-":
		_, err := toStream(c.stdout)
		return err
	}
	counts, err := toFile()
	if err != nil {
		return err
	}
	return c.result(map[string]any{"path": path, "format": format, "counts": counts}, func(p *page) {
		p.line("Exported %s to %s.", cmp.Or(countsInWords(counts), "an empty Mind"), path)
		if format == app.FormatJSONL && strings.EqualFold(filepath.Ext(path), ".md") {
			p.line("It is JSON Lines, whatever its name. For Markdown, add --format markdown.")
		}
	})
}

func countsInWords(c archive.Counts) string {
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, plain.Number(n)+" "+many)
		}
	}
	add(c.Entries, "entry", "entries")
	add(c.Revisions, "revision", "revisions")
	add(c.Items, "item", "items")
	add(c.Evidence, "piece of evidence", "pieces of evidence")
	add(c.Acts, "act", "acts")
	add(c.Settings, "setting", "settings")
	add(c.Records, "other record", "other records")
	return strings.Join(parts, ", ")
}
