package cli

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

func (r *relay) export(ctx context.Context, args []string) error {
	format := r.text("format")
	path, err := exportPath(args, r.text("output"), format)
	if err != nil {
		return err
	}
	var done exported
	var text strings.Builder
	download := func(w io.Writer) (archive.Counts, error) {
		err := r.send(ctx, nil, w, &done)
		return done.Counts, err
	}
	switch _, seen := terminal(r.stdout); {
	case path != "-":
		_, err = app.SaveExport(path, download)
	case seen && !r.json:
		screen := &remote.Terminal{To: r.stdout, Colour: r.style.Colour}
		_, err = download(screen)
		err = cmp.Or(err, screen.Flush())
	default:
		_, err = download(r.exportStream(&text))
	}
	if err != nil {
		return err
	}
	return r.reportExport(done, path, format, text.String())
}

func (r *relay) importFile(ctx context.Context, args []string) error {
	return r.importFrom(args[0], func(in io.Reader) (imported app.Imported, err error) {
		err = private.Spool(func(w io.Writer) error { return pack(&upTo{w: w}, in) }, func(file *io.SectionReader) error {
			outcome, err := r.client.Import(ctx, file)
			if err != nil {
				return err
			}
			return r.conclude(outcome, &imported)
		})
		return imported, err
	})
}

// pack copies a file for sending, and gzips it if it is not.
func pack(out io.Writer, file io.Reader) error {
	in := bufio.NewReader(file)
	switch magic, _ := in.Peek(2); string(magic) {
	case "":
		return nil // the server has the words for a file that is empty or unreadable
	case "\x1f\x8b":
		_, err := io.Copy(out, in)
		return err
	}
	zip := gzip.NewWriter(out)
	if _, err := io.Copy(zip, in); err != nil {
		return err
	}
	return zip.Close()
}

// upTo passes on as much as an import may be.
type upTo struct {
	w    io.Writer
	size int
}

func (u *upTo) Write(p []byte) (int, error) {
	if u.size += len(p); u.size > remote.MostImport {
		return 0, fault.TooLarge(fmt.Sprintf("gzipped, it is larger than the %d MiB that a server takes", remote.MostImport>>20), "ask the operator to import it there")
	}
	return u.w.Write(p)
}

func (r *relay) show(ctx context.Context, _ []string) error {
	if r.json {
		return r.run(ctx, nil)
	}
	path, err := app.PageFile(r.text("output"))
	if err != nil {
		return err
	}
	return r.writePage(path, r.on("open"), func(w io.Writer) error { return r.send(ctx, nil, w, nil) })
}

// addSource reads a list of feeds here, and adds them one by one. Each is named after its host.
func (r *relay) addSource(ctx context.Context, args []string) error {
	if !strings.EqualFold(args[0], string(source.Feed)) {
		return r.run(ctx, args)
	}
	feeds, isList, err := source.FeedsIn(args[1])
	if err != nil {
		return err
	}
	if !isList {
		return r.run(ctx, args)
	}
	all := []app.Source{}
	for _, feed := range feeds {
		var added []app.Source
		if err := r.send(ctx, []string{args[0], feed.Location}, io.Discard, &added); err != nil {
			r.warn(fmt.Sprintf("stopped at %s, after %d of %d feeds; adding the list again is safe", feed.Location, len(all), len(feeds)))
			return err
		}
		all = append(all, added...)
	}
	return r.result(map[string]any{"sources": all}, func(p *page) { p.sourcesAdded(all) })
}
