package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

func (c *cli) export() *cobra.Command {
	var format, output string
	cmd := &cobra.Command{
		Use: "export [FILE]", Short: "Write the whole Mind as JSON Lines, or its entries as Markdown", Args: takes(0, 1),
		Long: "Write the Mind to FILE, into a folder, or to standard output. jsonl keeps everything but sources,\n" +
			"channels, tokens and model settings. markdown is for reading, and legacy is the Python tool's mind.json.\n" +
			"A FILE ending in .gz is gzipped. No file is replaced but an earlier export.",
		Example: examples("export mind.jsonl", "export mind.jsonl.gz", "export --format markdown"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) (err error) {
			var done exported
			if done.LeftBehind, err = a.LeftBehind(ctx); err != nil {
				return err
			}
			toStream := func(w io.Writer) (archive.Counts, error) { return a.Export(ctx, format, w) }
			if c.caller != nil {
				out := bufio.NewWriterSize(c.stdout, 64<<10)
				done.Counts, err = toStream(out)
				return cmp.Or(c.caller.hand(done, err), out.Flush())
			}
			path, err := exportPath(args, output, format)
			if err != nil {
				return err
			}
			var text strings.Builder
			if path == "-" {
				done.Counts, err = toStream(c.exportStream(&text))
			} else {
				done.Counts, err = a.ExportFile(ctx, format, path)
			}
			if err != nil {
				return err
			}
			return c.reportExport(done, path, format, text.String())
		}),
	}
	cmd.Flags().StringVar(&format, "format", app.FormatJSONL, "jsonl, markdown or legacy")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, in place of FILE")
	return cmd
}

// exported says what an export holds and lacks. A server hands it to its client.
type exported struct {
	archive.Counts
	LeftBehind []string `json:"left_behind"`
}

// exportPath returns the file to write, or - for standard output.
func exportPath(args []string, output, format string) (string, error) {
	if len(args) == 1 && output != "" {
		return "", fault.Invalid("export is given two files", "leave out FILE or --output")
	}
	path := cmp.Or(append(args, output, "-")...)
	if path == "-" {
		return path, nil
	}
	return app.ExportPath(path, format)
}

// exportStream returns where an export without a file goes: with --json into text, which becomes a field.
func (c *cli) exportStream(text *strings.Builder) io.Writer {
	if c.json {
		return text
	}
	return c.stdout
}

func (c *cli) reportExport(done exported, path, format, text string) error {
	lacks := "This Mind's " + inProse(done.LeftBehind, "and") + " stay behind: no export holds them."
	left := append([]string{}, done.LeftBehind...)
	switch {
	case path == "-" && c.json:
		return writeJSON(c.stdout, map[string]any{"format": format, "counts": done.Counts, "left_behind": left, "text": text})
	case path == "-": // standard output is the export
		if len(done.LeftBehind) > 0 {
			c.tell(lacks)
		}
		return nil
	}
	return c.result(map[string]any{"format": format, "counts": done.Counts, "left_behind": left, "path": path}, func(p *page) {
		p.line("Exported %s to %s.", cmp.Or(countsInWords(done.Counts), "an empty Mind"), path)
		if format == app.FormatJSONL && strings.EqualFold(filepath.Ext(path), ".md") {
			p.line("It is JSON Lines, whatever its name. For Markdown, add --format markdown.")
		}
		if len(done.LeftBehind) > 0 {
			p.line("%s", lacks)
		}
	})
}

// inProse lists names as a sentence would: "a, b and c".
func inProse(names []string, conjunction string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}

func countsInWords(c archive.Counts) string {
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, display.Number(n)+" "+many)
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

func (c *cli) backup() *cobra.Command {
	return &cobra.Command{
		Use: "backup [FILE]", Short: "Copy the Mind to a new file, even while it is in use", Args: takes(0, 1),
		Long: "Copy the Mind to FILE, or to a dated file: in FILE if that is a folder, and otherwise beside the Mind.\n" +
			"The copy opens with --state. A file that exists is never replaced.",
		Example: examples("backup", "backup before-cleanup.db", "--state before-cleanup.db status"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			path, err := a.Backup(ctx, append(args, "")[0])
			if err != nil {
				return err
			}
			return c.result(map[string]any{"path": path}, func(p *page) { p.line("Backed up to %s, which opens with --state.", path) })
		}),
	}
}
