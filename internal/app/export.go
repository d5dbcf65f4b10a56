package app

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// The formats of an export.
const (
	FormatJSONL    = "jsonl"
	FormatMarkdown = "markdown"
	FormatLegacy   = "legacy"
)

// Export writes the Mind as it stands at one moment, and counts what it wrote.
func (a *App) Export(ctx context.Context, format string, w io.Writer) (archive.Counts, error) {
	if err := a.caller.Needs(ExportMind); err != nil {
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
	if err := a.caller.Needs(ExportMind); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]string, error) {
		sources, sourcesErr := sourceRecords.Latest(tx, 1)
		channels, channelsErr := channelRecords.Latest(tx, 1)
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
	if err := a.caller.Needs(UseServerFiles); err != nil {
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

// exportMarkdown writes the entries with their history and evidence, for a person to read.
func (a *App) exportMarkdown(tx *store.Tx, w io.Writer) (counts archive.Counts, err error) {
	s, err := a.state(tx)
	if err != nil {
		return counts, err
	}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "# Mind\n")
	for _, kind := range mind.Kinds {
		for i, e := range s.Where(func(e mind.Entry) bool { return e.Kind == kind }) {
			if name := kind.Plural(); i == 0 {
				fmt.Fprintf(out, "\n## %s%s\n", strings.ToUpper(name[:1]), name[1:])
			}
			why, err := a.why(tx, s, e.Key)
			if err != nil {
				return counts, err
			}
			writeMarkdownEntry(out, why)
			counts.Entries++
			counts.Revisions += len(why.Revisions)
			counts.Evidence += len(why.Evidence)
		}
	}
	fmt.Fprintf(out, "\n%s\n", item.Signoff)
	return counts, out.Flush()
}

func writeMarkdownEntry(w io.Writer, e Why) {
	fmt.Fprintf(w, "\n### %s\n\n%s\n\n", display.Markdown(e.Key), display.Markdown(e.Value))
	field := func(name string, texts ...string) {
		if text := display.Markdown(strings.Join(texts, "; ")); text != "" {
			fmt.Fprintf(w, "- **%s:** %s\n", name, text)
		}
	}
	field("Status", strings.ReplaceAll(string(e.Status), "_", " "))
	switch {
	case e.Assumed:
		field("Confidence", "none (unexamined)")
	case e.Overconfident:
		field("Confidence", fmt.Sprintf("%.2f (unexamined)", *e.Confidence))
	case e.Confidence != nil:
		field("Confidence", fmt.Sprintf("%.2f", *e.Confidence))
	}
	if e.Outcome != nil {
		field("Came out", fmt.Sprint(*e.Outcome))
	}
	field("Needs repair", e.Repair)
	field("Answer", e.Answer)
	field("Alternatives", e.Alternatives...)
	field("Framing", e.Framing)
	field("Revise if", e.ReviseIf...)
	field("Tripwires", e.Tripwires...)
	field("Next", e.Next)
	field("Cites", e.Cites...)
	field("Rests on", e.RestsOn...)
	field("Connects", e.Connects...)
	field("Enables", e.Enables)
	field("Routed to", e.RoutedTo)
	field("Project", e.Project)
	field("Written in", e.WrittenIn.String())
	fmt.Fprint(w, "\nHistory:\n\n")
	for _, r := range e.Revisions {
		step := fmt.Sprintf("%s, %s by %s: %s", r.Time.Format(time.DateOnly), r.Action, r.Origin.Someone(), r.Value)
		if r.Confidence != nil {
			step += fmt.Sprintf(" (%.2f)", *r.Confidence)
		}
		if r.Action == mind.Answer {
			step += ", with the answer " + r.Answer
		} else if r.Action == mind.Settle && r.Outcome != nil {
			step += fmt.Sprintf(", as %t", *r.Outcome)
		}
		if r.Reason != "" {
			step += ", because " + r.Reason
		}
		fmt.Fprintf(w, "- %s\n", display.Markdown(step))
	}
	for i, ev := range e.Evidence {
		if i == 0 {
			fmt.Fprint(w, "\nEvidence:\n\n")
		}
		fmt.Fprintf(w, "- **%s:** “%s” (%s, %s)\n", ev.Label, display.Markdown(ev.Quote),
			display.Markdown(cmp.Or(ev.Author, ev.Source, ev.Rule)), ev.When().Format(time.DateOnly))
	}
}
