package format

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// mostPageText bounds what a watched page keeps between reads.
const mostPageText = 2 << 20

// A Page is the main text of a web page, a sentence at a time.
type Page struct {
	Title     string
	Sentences []PageSentence
}

// A PageSentence is stored in a cursor, so its fields are never renamed.
type PageSentence struct {
	Under string `json:"under,omitempty"` // the heading above it
	Text  string `json:"text"`
}

// CheckSelector refuses CSS that cannot be read.
func CheckSelector(selector string) error {
	if _, err := cascadia.ParseGroup(selector); err != nil && selector != "" || len(selector) > 200 || strings.Count(selector, " ") > 8 {
		return fault.Invalid(fmt.Sprintf("%.60q is not a short CSS selector", selector), "write one such as 'main', '#pricing' or 'table.plans'")
	}
	return nil
}

// ReadPage keeps what a selector matches or, with none, all but the page's furniture. A reader
// mode would not do: it looks for an article, and drops the short lines and cards that prices are in.
func ReadPage(name string, data []byte, charset, selector string) (Page, error) {
	p, err := readWatched(data, charset, selector)
	if err != nil {
		return p, at(name, err)
	}
	return p, nil
}

func readWatched(data []byte, charset, selector string) (p Page, err error) {
	var d document
	if k, _ := kindOf("", data[:min(len(data), headBytes)]); k.read != nil && !k.isNamed(".html") { // terms are often a PDF
		d, err = k.read(data, charset)
	} else {
		d, err = mainText(data, charset, selector)
	}
	switch {
	case err != nil:
		return p, err
	case strings.TrimSpace(d.text) == "":
		return p, fault.Failed("has no text, as a page that is drawn by scripts has none", "watch another address, such as its printable version or its feed")
	case len(d.text) > mostPageText:
		return p, fault.TooLarge("has more than the limit of 2 MiB of text", "watch a part of it, with --select")
	}
	p.Title = oneLine(d.title)
	under, words := "", secret.Mask(d.text)
	for paragraph := range strings.SplitSeq(words, "\n\n") {
		if d.headings[paragraph] > 0 {
			under = oneLine(paragraph)
			p.Sentences = append(p.Sentences, PageSentence{Text: under})
			continue
		}
		for _, span := range english.SentenceSpans(paragraph) {
			p.Sentences = append(p.Sentences, PageSentence{under, strings.Join(strings.FieldsFunc(paragraph[span[0]:span[1]], func(r rune) bool { return r == '\n' }), " ")})
		}
	}
	return p, nil
}

func mainText(data []byte, charset, selector string) (d document, err error) {
	source, err := readText(data, pageCharset(data, charset))
	if err != nil {
		return d, err
	}
	root, err := parseHTML(source.text)
	if err != nil {
		return d, err
	}
	r := renderer{published: true, leavesOut: isFurniture}
	matcher, err := cascadia.ParseGroup(cmp.Or(selector, "main, [role=main]"))
	if err != nil {
		return d, CheckSelector(selector)
	}
	chosen := map[*html.Node]bool{}
	for _, n := range cascadia.QueryAll(root, matcher) {
		chosen[n] = true
	}
	if len(chosen) > 0 {
		r.only = chosen
	} else if selector != "" {
		return d, fault.Failed(fmt.Sprintf("has nothing that matches %q", selector), "look at the page, and add it again with another --select")
	}
	d, err = r.render(root)
	for n := range root.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" {
			d.title = cmp.Or(d.title, firstText(n))
		}
	}
	d.title = cmp.Or(d.title, r.heading)
	return d, err
}

// isFurniture reports an element that says by its kind or its names that it is no part of the page's subject.
func isFurniture(n *html.Node) bool {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html {
		return false
	}
	if (n.DataAtom == atom.Aside || n.DataAtom == atom.Footer) && n.Parent.DataAtom == atom.Body || text.Among(attribute(n, "role"), "contentinfo complementary search dialog") {
		return true
	}
	names := strings.FieldsFunc(strings.ToLower(attribute(n, "class")+" "+attribute(n, "id")), func(r rune) bool { return strings.ContainsRune(" -_", r) })
	return !slices.Contains(names, "free") && slices.ContainsFunc(names, func(name string) bool {
		return text.Among(name, "ad ads advert adverts advertisement adsbygoogle sponsor sponsored")
	})
}

// Key is the same for the same sentence on another day. A short one, such as a price, is known by its heading too.
func (s PageSentence) Key() string {
	const longEnough = 8
	if strings.Count(s.Text, " ") >= longEnough {
		return s.Text
	}
	return s.Under + "\n" + s.Text
}

// Part makes the item for a page's first reading. All of it is quoted, since nothing has changed yet.
func (p Page) Part(place string, o Options, now time.Time) Part {
	var lines []string
	for _, s := range p.Sentences {
		lines = append(lines, "> "+s.Text)
	}
	return p.part(place, o, now, strings.Join(lines, "\n"))
}

// ChangePart makes the item for what a page has lost and gained.
func (p Page) ChangePart(place string, o Options, now time.Time, lost, gained []PageSentence) Part {
	var changes []item.Change
	lost = slices.Clone(lost)
	for _, s := range gained {
		change := item.Change{After: s.shown()}
		if i := s.replaces(lost); i >= 0 {
			change.Before = lost[i].shown()
			lost = slices.Delete(lost, i, i+1)
		}
		changes = append(changes, change)
	}
	for _, s := range lost {
		changes = append(changes, item.Change{Before: s.shown()})
	}
	return p.part(place, o, now, item.DescribeChanges(changes))
}

func (p Page) part(place string, o Options, now time.Time, words string) Part {
	sum := digest("page", place, strconv.FormatInt(now.UnixNano(), 10), words) // a change that is undone and made again is news again
	part := ready(place, item.Item{
		Identity: sum, Digest: sum, ExternalID: item.PagePrefix + sum[:12], Source: o.sourceOr("page"), Title: cmp.Or(p.Title, place),
		Link: place, Time: now.Truncate(time.Second), Text: words, Standalone: true,
	})
	part.location = clean(place)
	return part
}

// shown puts its heading before a sentence that is too short to say what it is about.
func (s PageSentence) shown() string {
	if s.Under == "" || s.Key() == s.Text || strings.Contains(s.Text, " | ") {
		return s.Text
	}
	return strings.TrimRight(s.Under, ":.?") + ": " + s.Text
}

// replaces returns the position of the lost sentence that s is most like, or -1.
func (s PageSentence) replaces(lost []PageSentence) int {
	const mostCompared = 200
	best, bestScore, words := -1, 0, strings.Fields(s.Text)
	for i, other := range lost[:min(len(lost), mostCompared)] {
		shared := len(slices.DeleteFunc(strings.Fields(other.Text), func(w string) bool { return !slices.Contains(words, w) }))
		if other.Under != s.Under && 2*shared < len(words) {
			continue
		}
		score := 1 + shared
		if other.Under == s.Under {
			score += len(words)
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}
