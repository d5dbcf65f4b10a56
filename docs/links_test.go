package docs_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var (
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	imageSource = regexp.MustCompile(`<img src="([^"]*)"`)
)

// outline returns what a page links to, and the anchors that GitHub gives its headings.
func outline(source []byte) (links, anchors []string) {
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Link:
			links = append(links, string(n.Destination))
		case *ast.Image:
			links = append(links, string(n.Destination))
		case *ast.Heading:
			words := notInAnchor.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
			anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	for _, match := range imageSource.FindAllSubmatch(source, -1) {
		links = append(links, string(match[1]))
	}
	return links, anchors
}

func brokenLinks(files fs.FS, page string) (broken []string) {
	source, err := fs.ReadFile(files, page)
	if err != nil {
		return []string{err.Error()}
	}
	links, _ := outline(source)
	for _, link := range links {
		to, err := url.Parse(link)
		if err == nil && !to.IsAbs() {
			err = follow(files, page, to)
		}
		if err != nil {
			broken = append(broken, fmt.Sprintf("%s: %v", link, err))
		}
	}
	return broken
}

func follow(files fs.FS, from string, to *url.URL) error {
	target := from
	if to.Path != "" {
		target = path.Join(path.Dir(from), to.Path)
	}
	if _, err := fs.Stat(files, target); err != nil || to.Fragment == "" {
		return err
	}
	source, err := fs.ReadFile(files, target)
	if _, anchors := outline(source); err == nil && !slices.Contains(anchors, to.Fragment) {
		return fmt.Errorf("%s has only %q", target, anchors)
	}
	return err
}

func pages(t *testing.T, pattern string) []string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(".."), pattern)
	if len(found) == 0 {
		t.Fatalf("no page matches %s (%v)", pattern, err)
	}
	return found
}

func everyPage(t *testing.T) []string {
	return slices.Concat(pages(t, "*.md"), pages(t, "docs/*.md"), pages(t, "docs/*/*.md"))
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range everyPage(t) {
		for _, broken := range brokenLinks(os.DirFS(".."), page) {
			t.Errorf("%s: %s", page, broken)
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	index, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	listed, _ := outline(index)
	for _, page := range pages(t, "docs/*/*.md") {
		if name := strings.TrimPrefix(page, "docs/"); !slices.Contains(listed, name) {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	files := fstest.MapFS{
		"docs/a.md": {Data: []byte("# A\n\n[ok](b.md#the-caps-now) [ok](#a) `[code](c.md)` [1](c.md) [2](b.md#caps) <img src=\"3.png\">")},
		"docs/b.md": {Data: []byte("## The `caps`, now\n\n```\n# caps\n```\n")},
	}
	if broken := brokenLinks(files, "docs/a.md"); len(broken) != 3 {
		t.Errorf("found %q", broken)
	}
}
