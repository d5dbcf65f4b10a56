package format

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

var errNotFeed = fault.Failed("is not an RSS, Atom or JSON feed", "check that it is the right file")

func looksLikeFeed(head []byte) bool {
	has := func(s string) bool { return bytes.Contains(head, []byte(s)) }
	if isJSONObject(head) {
		return has(`"version"`) && has("jsonfeed.org") || has(`"items"`) && (has(`"content_html"`) || has(`"content_text"`))
	}
	root, _ := xmlRoot(head)
	return root == "rss" || root == "feed" || root == "rdf" && (has("/rss/1.0") || has("/rdf/simple/0.9") || has("<channel"))
}

func isJSONObject(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) }

// A Masthead is what a feed calls itself, and so what its entries' identities rest on.
type Masthead struct {
	Site  string `json:"site,omitempty"`
	Title string `json:"title,omitempty"`
}

func parseFeed(data []byte, from origin) Result { return readFeed(data, from.options, &Masthead{}) }

// readFeed identifies the entries under first, which it fills in if it is empty.
func readFeed(data []byte, o Options, first *Masthead) (r Result) {
	if isBinary(data) {
		return Result{Err: errBinary}
	}
	data, warning := feedSource(data)
	if warning != nil {
		r.Warnings = append(r.Warnings, warning)
	}
	if !isJSONObject(data) {
		root, start := xmlRoot(data)
		if err := walkXML(data, func(xml.Token, int) {}); err != nil && bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) && root != "html" {
			return Result{Err: err}
		}
		if !slices.Contains([]string{"rss", "feed", "rdf"}, root) {
			return Result{Err: errNotFeed}
		}
		data = data[start:] // past the declaration, whose charset no longer holds
	}
	parser := gofeed.NewParser()
	parser.KeepOriginalFeed = true
	feed, err := parser.Parse(bytes.NewReader(bytes.TrimSpace(data)))
	if err != nil {
		return Result{Err: fault.Failed(fmt.Sprintf("is a broken feed (%.120s)", oneLine(err.Error())), "save or fetch it again")}
	}
	var texts []string
	for i := range feed.Items {
		it, text, err := feedEntry(feed, i, o)
		if err != nil {
			r.Warnings = append(r.Warnings, at(fmt.Sprint("entry ", i+1), err))
		}
		if it.Title != "" || it.Text != "" || it.Link != "" {
			r.Items, texts = append(r.Items, it), append(texts, text)
		}
	}
	if len(r.Items) == 0 {
		r.Warnings = append(r.Warnings, fault.Failed("is a feed with no entries", "fetch it again later"))
	}
	site := cmp.Or(bareLink(feed.Link), bareLink(feed.FeedLink))
	*first = cmp.Or(*first, Masthead{site, oneLine(feed.Title)})
	identify(r.Items, texts, site, *first)
	return r
}

// feedSource gives a feed in UTF-8, without the control characters that XML
// forbids and feeds have anyway. The error is a warning.
func feedSource(data []byte) ([]byte, error) {
	var label string
	if declaration, ok := bytes.CutPrefix(bytes.TrimSpace(data), []byte("<?xml")); ok {
		declaration, _, _ = bytes.Cut(declaration, []byte("?>"))
		_, value, _ := strings.Cut(string(declaration), "encoding")
		if words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("= \t\r\n\"'", r) }); len(words) > 0 {
			label = words[0]
		}
	}
	if strings.HasPrefix(strings.ToLower(label), "utf-16") { // unwrap has decoded it, or the label could not have been read
		label = ""
	}
	text, warning := decodeText(data, label)
	return bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff {
			return -1
		}
		return r
	}, []byte(text)), warning
}
