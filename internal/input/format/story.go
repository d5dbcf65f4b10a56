package format

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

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
