package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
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
	return archive.Counts{}, errNoSuchFormat(format)
}

func errNoSuchFormat(format string) error {
	return fault.Invalid(fmt.Sprintf("%q is not a format of export", format), "use jsonl, markdown or legacy")
}

// neverExported names what a person sets up and no export holds, since a file
// could otherwise run a command, redirect mail, let someone in or raise a cap.
func neverExported() []string { return []string{"sources", "channels", "tokens", "model settings"} }

// LeftBehind names what this Mind has that no export holds.
func (a *App) LeftBehind(ctx context.Context) ([]string, error) {
	if err := a.needs(Admin, "export the Mind"); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]string, error) {
		sources, sourcesErr := sourceShelf.Latest(tx, 1)
		channels, channelsErr := channelShelf.Latest(tx, 1)
		tokens, tokensErr := tx.Tokens()
		settings, settingsErr := tx.Settings()
		has := map[string]bool{
			"sources": len(sources) > 0, "channels": len(channels) > 0,
			"tokens":         slices.ContainsFunc(tokens, func(t store.Token) bool { return t.Revoked.IsZero() }),
			"model settings": slices.ContainsFunc(slices.Collect(maps.Keys(settings)), config.GovernsModels),
		}
		return without(neverExported(), func(kind string) bool { return !has[kind] }), cmp.Or(sourcesErr, channelsErr, tokensErr, settingsErr)
	})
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
