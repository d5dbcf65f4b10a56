package app

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// ExportPath returns the file that an export goes to: path itself, or the format's usual file if path is a folder.
func ExportPath(path, format string) (string, error) {
	name, known := map[string]string{FormatJSONL: "mind.jsonl", FormatMarkdown: "mind.md", "md": "mind.md", FormatLegacy: "mind.json"}[strings.ToLower(format)]
	if !known {
		return "", errNoSuchFormat(format)
	}
	return private.FileAt(path, name)
}

// ExportFile is Export to a private file, which is gzipped if its name ends in .gz.
// It replaces no file but an earlier export.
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
	err = private.Replace(path, "an export", isExport, func(w io.Writer) error {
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

// isExport reports whether Export wrote a file, in any format, gzipped or not.
func isExport(file io.Reader) bool {
	in, err := unpacked(file)
	if err != nil {
		return false
	}
	head, _ := in.Peek(4096) // a file that cannot be read matches nothing
	switch {
	case archive.Begins(head):
		return true
	case bytes.HasPrefix(head, []byte("# Mind\n")): // as a person's own notes might start
		all, err := io.ReadAll(in)
		return err == nil && bytes.HasSuffix(all, []byte("\n"+item.Signoff+"\n"))
	case len(head) > 0 && looksLegacy(head):
		all, err := io.ReadAll(io.LimitReader(in, legacy.MaxBytes+1))
		return err == nil && isLegacyExport(all)
	}
	return false
}

// isLegacyExport tells our mind.json from the Python tool's own, which is someone's Mind, by its exact layout.
func isLegacyExport(data []byte) bool {
	f, err := legacy.Parse(data)
	if err != nil {
		return false
	}
	ours, err := f.Encode()
	return err == nil && bytes.Equal(ours, data)
}
