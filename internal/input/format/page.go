package format

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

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
	d.warning = source.warning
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
