package app

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/archive"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/private"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The formats of an export.
const (
	FormatJSONL    = "jsonl"
	FormatMarkdown = "markdown"
	FormatLegacy   = "legacy"
)

// Export writes the Mind as it stands at one moment, and counts what it wrote.
func (a *App) Export(ctx context.Context, format string, w io.Writer) (archive.Counts, error) {
	if err := a.needsPerson(Admin, "export the Mind"); err != nil {
		return archive.Counts{}, err
	}
	switch strings.ToLower(format) {
	case FormatJSONL:
		return read(ctx, a, func(tx *store.Tx) (archive.Counts, error) { return exportLines(tx, w) })
	case FormatMarkdown, "md":
		return read(ctx, a, func(tx *store.Tx) (archive.Counts, error) { return a.exportMarkdown(tx, w) })
	case FormatLegacy:
		entries, err := read(ctx, a, (*store.Tx).Entries)
		if err != nil {
			return archive.Counts{}, err
		}
		return archive.Counts{Entries: len(entries)}, a.ExportLegacy(ctx, w)
	}
	return archive.Counts{}, fault.Invalid(fmt.Sprintf("%q is not a format of export", format), "use jsonl, markdown or legacy")
}

// ExportFile is Export to a private file, which is gzipped if its name ends in .gz.
func (a *App) ExportFile(ctx context.Context, format, path string) (counts archive.Counts, err error) {
	if err := a.needs(Operator, "write a file on the server"); err != nil {
		return counts, err
	}
	if err := a.store.CheckApart(path); err != nil {
		return counts, err
	}
	return SaveExport(path, func(w io.Writer) (archive.Counts, error) { return a.Export(ctx, format, w) })
}

// SaveExport is ExportFile for an export that comes from anywhere, such as a server.
func SaveExport(path string, export func(io.Writer) (archive.Counts, error)) (counts archive.Counts, err error) {
	err = private.Write(path, func(w io.Writer) error {
		if !strings.HasSuffix(strings.ToLower(path), ".gz") {
			counts, err = export(w)
			return err
		}
		packed := gzip.NewWriter(w)
		if counts, err = export(packed); err != nil {
			return err
		}
		return packed.Close()
	})
	return counts, err
}

func exportLines(tx *store.Tx, w io.Writer) (counts archive.Counts, err error) {
	out, keys := archive.NewWriter(w), map[string]bool{}
	err = tx.Dump(func(line archive.Line) error {
		if counts.Add(line); line.Revision != nil {
			keys[line.Revision.Entry.Key] = true
		}
		return out.Write(line)
	})
	if counts.Entries = len(keys); err != nil {
		return counts, err
	}
	return counts, out.Close()
}
