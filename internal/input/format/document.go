package format

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

var errBlank = fault.Failed("has no visible text", "check that it was saved in full")

// A document is what a file says, and says of itself.
type document struct {
	title, author, link, text string
	date                      string // as it was written
	tight                     string // if text may have rows: without their headings, blank lines and tabs, as digests have it
	warnings                  []error

	// These are for its outline.
	source              string // the file itself, if its lines are what a person sees
	isMarkdown, isSheet bool
	headings            map[string]int // the level of each
}

// warn adds the first hundred warnings that are not nil.
func (d *document) warn(warnings ...error) {
	for _, w := range warnings {
		if w != nil && len(d.warnings) < 100 {
			d.warnings = append(d.warnings, w)
		}
	}
}

// A documentReader takes a file's bytes and its charset, if that is known.
type documentReader func(data []byte, charset string) (document, error)

// cutWhole makes the cut of a format that can only be read in one piece.
func cutWhole(parse func(data []byte, from origin) Result) func(*input, func(Part) bool) {
	return func(in *input, emit func(Part) bool) {
		data, err := readAll(in)
		if err == nil {
			err = in.options.spendOn(data)
		}
		from := in.origin
		switch {
		case errors.Is(err, errTooLarge):
			emit(failed(in.name, fault.TooLarge("larger than the limit of 64 MiB", "split it into smaller files")))
		case err != nil:
			emit(failed(in.name, err))
		case len(data) > 0:
			emit(Part{Where: in.name, Size: len(data), parse: func() Result { return parse(data, from) }})
		}
	}
}

func cutDocument(read documentReader) func(*input, func(Part) bool) {
	return cutWhole(func(data []byte, from origin) Result {
		d, err := read(data, "")
		if err != nil {
			return Result{Err: err}
		}
		if strings.TrimSpace(d.text) == "" {
			return Result{Warnings: append(d.warnings, errBlank)}
		}
		return d.result(from)
	})
}

// stem is a file's name without its folder and extensions.
func stem(path string) string {
	name := filepath.Base(path)
	if ext := filepath.Ext(name); strings.EqualFold(ext, ".gz") {
		name = strings.TrimSuffix(name, ext)
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (d document) result(from origin) (r Result) {
	it := item.Item{
		Source: from.options.sourceOr("document"), Title: oneLine(d.title), Author: oneLine(d.author),
		Link: oneLine(d.link), Time: from.modified, Text: trimBlankLines(d.text), Standalone: true,
	}
	// The digest leaves out the file's name and time, so that a copy is known.
	it.Identity = digest("document at", from.location)
	it.Digest = digest("document", it.Title, it.Author, d.date, cmp.Or(trimBlankLines(d.tight), it.Text))
	it.Title = cmp.Or(it.Title, oneLine(stem(from.name)))
	r.Warnings = d.warnings
	if d.date != "" {
		if written, err := parseTime(d.date, from.options.zone()); err != nil {
			r.Warnings = append(r.Warnings, err)
		} else if written.Year() != 1601 && written.Unix() != 0 { // the zero times of Windows and Unix
			it.Time = written
		}
	}
	if r.Items = []item.Item{it}; from.options.Outline && !from.options.attached {
		r.Outline = d.outline(from.name)
	}
	return r
}

func readText(data []byte, charset string) (document, error) {
	if isBinary(data) {
		return document{}, errBinary
	}
	text, warning := decodeText(data, charset)
	text = unixLines(text)
	d := document{text: text, source: text}
	d.warn(warning)
	return d, nil
}

func looksLikePage(head []byte) bool {
	root, _ := xmlRoot(head)
	return root == "html" || bytes.HasPrefix(bytes.ToLower(bytes.TrimSpace(head)), []byte("<!doctype html"))
}

func readPage(data []byte, label string) (document, error) {
	source, err := readText(data, pageCharset(data, label))
	if err != nil {
		return document{}, err
	}
	d, err := article(source.text)
	d.warnings = source.warnings
	return d, err
}

func pageCharset(page []byte, label string) string {
	if label == "" && !utf8.Valid(page) {
		_, label, _ = charset.DetermineEncoding(page, "")
	}
	return label
}

// article reads HTML that is published rather than mailed: its navigation is
// left out, and a block quote is not an earlier message.
func article(page string) (d document, err error) {
	root, err := parseHTML(page)
	if err != nil {
		return d, err
	}
	r := renderer{published: true}
	if d, err = r.render(root); err != nil {
		return d, err
	}
	for n := range root.Descendants() {
		switch {
		case n.DataAtom == atom.Title && n.Namespace == "":
			d.title = cmp.Or(d.title, firstText(n))
		case n.DataAtom == atom.Link && attribute(n, "rel") == "canonical":
			d.link = attribute(n, "href")
		case n.DataAtom == atom.Meta:
			switch strings.ToLower(cmp.Or(attribute(n, "name"), attribute(n, "property"))) {
			case "author":
				d.author = attribute(n, "content")
			case "date", "article:published_time":
				d.date = oneLine(attribute(n, "content"))
			}
		}
	}
	d.title = cmp.Or(d.title, r.heading)
	return d, nil
}

func isNavigation(n *html.Node) bool {
	return n.DataAtom == atom.Nav || slices.Contains(strings.Fields(attribute(n, "role")), "navigation")
}

// KnownByPath reports whether an item is a document, whose identity is only where it was
// found. What is found there later may be a new version of it, or something else altogether.
func KnownByPath(it item.Item) bool { return it.Identity == digest("document at", it.Location) }
