package format

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"
	"github.com/mmcdole/gofeed/atom"
	ext "github.com/mmcdole/gofeed/extensions"
	jsonfeed "github.com/mmcdole/gofeed/json"
	"golang.org/x/net/html"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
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

// feedEntry reads a feed's entry i, and the text to digest. With an error, only the text is missing.
func feedEntry(feed *gofeed.Feed, i int, o Options) (it item.Item, tight string, err error) {
	e := feed.Items[i]
	it = item.Item{
		ExternalID: oneLine(e.GUID), Source: o.sourceOr("feed"), Link: oneLine(e.Link), Title: feedTitle(e.Title),
		Author: cmp.Or(feedAuthor(e.Authors), feedTitle(feed.Title)), Time: entryTime(e, o.zone()),
	}
	if feed.FeedType != "rss" { // entries inherit the feed's author; in RSS that is only its editor
		it.Author = cmp.Or(feedAuthor(e.Authors), feedAuthor(feed.Authors), it.Author)
	}
	if it.Link == "" && len(e.Enclosures) > 0 {
		it.Link = oneLine(e.Enclosures[0].URL)
	}
	for _, body := range []struct {
		text  string
		plain bool
	}{{e.Content, hasPlainContent(feed, i)}, {e.Description, feed.FeedType == "json"}, {mediaDescription(e.Extensions["media"]), false}} {
		text := unixLines(clean(body.text))
		if !body.plain && (strings.Contains(text, "<") || hasEntity(text)) {
			var d document
			d, err = article(text)
			text, tight = d.text, strings.TrimSpace(d.tight)
		}
		if it.Text = strings.TrimSpace(text); it.Text != "" || err != nil {
			break
		}
	}
	return it, cmp.Or(tight, it.Text), err
}

func hasPlainContent(feed *gofeed.Feed, i int) bool {
	switch original := feed.OriginalFeed().(type) {
	case *jsonfeed.Feed:
		return original.Items[i].ContentHTML == ""
	case *atom.Feed:
		content := original.Entries[i].Content
		return content != nil && (content.Type == "text" || content.Type == "text/plain")
	}
	return false
}

// mediaDescription finds the text of a video or a photo.
func mediaDescription(media map[string][]ext.Extension) string {
	if group := media["group"]; len(group) > 0 && len(media["description"]) == 0 {
		media = group[0].Children
	}
	if description := media["description"]; len(description) > 0 {
		return description[0].Value
	}
	return ""
}

func hasEntity(s string) bool { return strings.Contains(s, ";") && html.UnescapeString(s) != s }

// feedTitle takes a title for HTML only if it closes a tag, since "Vec<T>" is text.
func feedTitle(s string) string {
	if strings.Contains(s, "</") {
		if d, err := article(s); err == nil {
			return oneLine(d.text)
		}
	}
	if hasEntity(s) {
		s = html.UnescapeString(s)
	}
	return oneLine(s)
}

func feedAuthor(people []*gofeed.Person) string {
	if len(people) == 0 || people[0] == nil {
		return ""
	}
	name, address := feedTitle(people[0].Name), oneLine(people[0].Email)
	if name != "" && address != "" {
		return name + " <" + address + ">"
	}
	return name + address
}

// entryTime prefers our own reading, as gofeed's loses the zone.
func entryTime(e *gofeed.Item, zone *time.Location) time.Time {
	for i, parsed := range []*time.Time{e.PublishedParsed, e.UpdatedParsed} {
		if t := mailTime([]string{e.Published, e.Updated}[i], zone); !t.IsZero() {
			return t
		}
		if parsed != nil && storable(*parsed) {
			return *parsed
		}
	}
	return time.Time{}
}

// Unpack reads a whole body, up to the size limit, without its gzip and byte order mark.
func Unpack(name string, body io.Reader) (data []byte, err error) {
	r, err := unwrap(body)
	if err == nil {
		data, err = readAll(r)
	}
	if err != nil {
		return nil, at(name, err)
	}
	return data, nil
}

// A Feed is one fetch of a feed, already parsed.
type Feed struct {
	Part
	Masthead
	Entries int
}

// ReadFeed reads unpacked data as a feed and as nothing else. With the Masthead of
// an earlier fetch, entries keep their identities when the feed moves or is renamed.
func ReadFeed(name string, data []byte, o Options, earlier Masthead) (Feed, error) {
	var r Result
	part := Part{Where: name, Size: len(data), location: clean(name), parse: func() Result {
		switch {
		case len(bytes.TrimSpace(data)) == 0:
			r.Err = fault.Failed("is empty", "check the address, or try again later")
		case looksLikeOPML(data):
			r = parseOPML(data, origin{named: true})
		case looksLikeCalendar(data):
			r.Err = fault.Failed("is a calendar, not a feed", "add it with `source add calendar`")
		default:
			r = readFeed(data, o, &earlier)
		}
		return Result{Err: r.Err}
	}}
	if err := part.Parse().Err; err != nil {
		return Feed{}, err
	}
	part.parse = func() Result { return Result{Items: slices.Clone(r.Items), Warnings: slices.Clone(r.Warnings)} }
	return Feed{part, earlier, len(r.Items)}, nil
}

// IsCalendar reports whether unpacked data is iCalendar.
func IsCalendar(data []byte) bool { return looksLikeCalendar(data) }

// AdvertisedFeed reports whether unpacked data is a web page, and gives the first feed that it names, as written.
func AdvertisedFeed(data []byte) (address string, isPage bool) {
	if !looksLikePage(data) {
		return "", false
	}
	types := []string{"application/rss+xml", "application/atom+xml", "application/feed+json"}
	for tokens := html.NewTokenizer(bytes.NewReader(data)); tokens.Next() != html.ErrorToken; {
		if t := tokens.Token(); t.Data == "link" {
			attributes := map[string]string{}
			for _, a := range t.Attr {
				attributes[a.Key] = strings.TrimSpace(a.Val)
			}
			if attributes["href"] != "" && slices.Contains(types, strings.ToLower(attributes["type"])) {
				return attributes["href"], true
			}
		}
	}
	return "", true
}

// EndsCalendar reports whether the last calendar that data opens is also closed.
func EndsCalendar(data []byte) bool {
	data = bytes.ToUpper(data)
	return bytes.LastIndex(data, []byte("END:VCALENDAR")) > bytes.LastIndex(data, []byte("BEGIN:VCALENDAR"))
}

// A Subscription is one feed of an OPML file.
type Subscription struct{ Title, Address string }

func looksLikeOPML(head []byte) bool {
	root, _ := xmlRoot(head)
	return root == "opml"
}

// Subscriptions lists the feeds of unpacked OPML, in whatever folders they are.
func Subscriptions(data []byte) (feeds []Subscription, isOPML bool, err error) {
	if !looksLikeOPML(data) {
		return nil, false, nil
	}
	data, _ = feedSource(data) // a wrong letter in a title does no harm
	err = walkXML(data, func(token xml.Token, _ int) {
		if e, ok := token.(xml.StartElement); ok {
			if address := strings.TrimSpace(xmlAttribute(e, "xmlUrl")); address != "" {
				feeds = append(feeds, Subscription{cmp.Or(feedTitle(xmlAttribute(e, "title")), feedTitle(xmlAttribute(e, "text"))), address})
			}
		}
	})
	return feeds, true, err
}

// parseOPML explains why a list of subscriptions gives no items.
func parseOPML(data []byte, from origin) Result {
	feeds, _, err := Subscriptions(data)
	if err != nil {
		return Result{Err: err}
	}
	err = fault.Failed("is an OPML file, which lists "+display.Count(len(feeds), "feed")+" and has no entries", "give the file to `source add feed`")
	if from.named {
		return Result{Err: err}
	}
	return Result{Warnings: []error{err}}
}

// storyBytes is the length from which equal words make the same story. Shorter
// texts, such as "Resolved", recur.
const storyBytes = 200

// identify sets the digests and identities of the entries of one fetch. A digest
// leaves out the GUID, which feeds change. An identity is the first of GUID,
// link, and title with time that no other entry shares, since feeds reuse each.
func identify(entries []item.Item, texts []string, siteNow string, under Masthead) {
	site, title := under.Site, under.Title
	stamp := func(it item.Item) string { return it.Time.UTC().Format(time.RFC3339) }
	link := func(it item.Item) string {
		if l := bareLink(it.Link); l != siteNow {
			return l
		}
		return ""
	}
	first := map[string]string{}
	for i, it := range slices.Backward(entries) { // the oldest is last, and was seen first
		var place string
		if len(texts[i]) < storyBytes {
			place = cmp.Or(link(it), site+" "+title+" "+stamp(it))
		}
		story, details := digest("story", it.Title, texts[i], place), digest(link(it), stamp(it), it.Author)
		first[story] = cmp.Or(first[story], details)
		if entries[i].Digest = story; first[story] != details {
			entries[i].Digest = digest(story, details)
		}
	}
	keys := func(it item.Item) (keys []string) {
		if it.ExternalID != "" {
			keys = append(keys, "guid "+it.ExternalID)
		}
		if link(it) != "" {
			keys = append(keys, "link "+link(it))
		}
		if !it.Time.IsZero() {
			keys = append(keys, "time "+stamp(it)+it.Title)
		}
		return append(keys, "digest "+it.Digest)
	}
	owner, shared := map[string]string{}, map[string]bool{}
	for _, it := range entries {
		for _, key := range keys(it) {
			owner[key] = cmp.Or(owner[key], it.Digest)
			shared[key] = shared[key] || owner[key] != it.Digest
		}
	}
	for i, it := range entries {
		key := slices.DeleteFunc(keys(it), func(key string) bool { return shared[key] })[0]
		feed := site + " " + title
		if site != "" && (!strings.HasPrefix(key, "guid ") || strings.Contains(key, ":")) { // only a GUID such as "7" may recur in a site's other feeds
			feed = site
		}
		entries[i].Identity = digest("entry", feed, key)
	}
}

// bareLink leaves out what varies between links to one page.
func bareLink(link string) string {
	link = strings.TrimPrefix(strings.TrimPrefix(oneLine(link), "http://"), "https://")
	link, _, _ = strings.Cut(link, "?utm_")
	return strings.TrimSuffix(link, "/")
}
