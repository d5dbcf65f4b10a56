package cli

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/system/private"

	htmlpage "github.com/mindful-harness/mindful-harness/internal/surface/page"
)

func (c *cli) show() *cobra.Command {
	var output, title string
	var open bool
	cmd := &cobra.Command{
		Use: "show", Short: "Write the whole Mind as one HTML page", Args: takes(0, 0),
		Long: "Write the whole Mind as one HTML page, which runs no script and loads nothing.\n" +
			"With --json, print what is held and write no page.",
		Example: examples("show --open", "show --output november.html --title November --as-of 2026-11-30", "show --json"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			if c.json {
				summary, err := a.Summary(ctx)
				if err != nil {
					return err
				}
				return writeJSON(c.stdout, summary)
			}
			portrait, err := a.Portrait(ctx)
			if err != nil {
				return err
			}
			draw := func(w io.Writer) error { return htmlpage.Write(w, cmp.Or(title, "Mind"), portrait) }
			if c.caller != nil {
				out := bufio.NewWriterSize(c.stdout, 64<<10)
				return cmp.Or(draw(out), out.Flush())
			}
			path, err := a.PagePath(output)
			if err != nil {
				return err
			}
			return c.writePage(path, open, draw)
		}),
	}
	cmd.Flags().StringVar(&output, "output", "", "the `file` or folder to write to (default mind.html)")
	cmd.Flags().StringVar(&title, "title", "", "the page's title, as `text` (default Mind)")
	cmd.Flags().BoolVar(&open, "open", false, "open the page in your browser")
	return c.inThePast(cmd)
}

func (c *cli) writePage(path string, open bool, draw func(io.Writer) error) error {
	if err := private.Folder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := private.Replace(path, "a page", htmlpage.Recognises, draw); err != nil {
		return err
	}
	if open {
		c.browse(path)
	}
	return c.print(func(p *page) { p.line("Wrote %s", path) })
}

// browse only warns of a failure, since the page is there to be opened by hand.
func (c *cli) browse(path string) {
	browser.Stdout, browser.Stderr = c.stderr, c.stderr
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if err := browser.OpenURL(address.String()); err != nil {
		c.warn("no browser opened (" + err.Error() + "); open the file yourself")
	}
}
