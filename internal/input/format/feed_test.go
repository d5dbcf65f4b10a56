package format

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// All feeds in these tests are invented.
func rss(entries ...string) string {
	return "<rss version='2.0'><channel><title>Fee news</title><link>https://a.example/</link><item>" +
		strings.Join(entries, "</item><item>") + "</item></channel></rss>"
}

func TestFeedEntry(t *testing.T) {
	for _, c := range []struct{ feed, want string }{
		{rss(`<guid>g</guid><link>https://a.example/1</link><title>Vec&lt;T&gt;</title><pubDate>Mon, 01 Apr 2024 22:00:00 EDT</pubDate>` +
			`<description><![CDATA[<p hidden>x</p><blockquote>Up &amp; up</blockquote>]]></description>`),
			"g|https://a.example/1|Vec<T>|Fee news|2024-04-01T22:00:00-04:00|Up & up"},
		{`<?xml version="1.0" encoding="ISO-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom"><author><name>Ann</name></author><entry><id>g</id>` +
			"<title type='html'>&lt;i>Caf\xe9&lt;/i></title><updated>2024-04-01T09:00:00+09:00</updated><content type='text'>a &lt;b\x0b> c</content></entry></feed>",
			"g||Café|Ann|2024-04-01T09:00:00+09:00|a <b> c"},
		{`{"version":"https://jsonfeed.org/version/1.1","title":"T","items":[{"id":"g","tags":["text"],"content_text":"a <b>\nc","date_published":"2024-04-01T00:00:00Z"}]}`,
			"g|||T|2024-04-01T00:00:00Z|a <b>\nc"},
	} {
		for _, content := range []string{c.feed, zipped(c.feed)} {
			it := one(t, "saved", content)
			got := strings.Join([]string{it.ExternalID, it.Link, it.Title, it.Author, it.Time.Format(time.RFC3339), it.Text}, "|")
			if got != c.want || it.Source != "feed" {
				t.Errorf("got %q from %s, want %q", got, it.Source, c.want)
			}
		}
	}
}

func TestEntriesThatDifferAreApart(t *testing.T) {
	for _, entry := range []string{
		"<guid>g</guid><description>Story %d</description>",
		"<guid>g</guid><title>Same</title><link>https://a.example/%d</link>",
		"<link>https://a.example/status</link><title>Resolved</title><pubDate>1%d Apr 2024 10:00 GMT</pubDate>",
	} {
		var entries []string
		for i := range 10 {
			entries = append(entries, fmt.Sprintf(entry, i))
		}
		hashes := map[string]bool{}
		for _, it := range read(t, "a.rss", rss(append(entries, entries[9])...)).items {
			hashes[it.Identity], hashes[it.Digest] = true, true
		}
		if len(hashes) != 20 {
			t.Errorf("%s: ten entries and a repeat have %d identities and digests", entry, len(hashes))
		}
	}
}

func TestBytes(t *testing.T) {
	const url = "https://a.example/feed?page=1"
	feed := rss("<guid>1</guid><title>Fees</title>")
	var results []Result
	for p := range Bytes(url, []byte(zipped(feed)), Options{Source: "news"}) {
		results = append(results, p.Parse())
	}
	if len(results) != 1 || len(results[0].Items) != 1 {
		t.Fatalf("got %v", results)
	}
	if it := results[0].Items[0]; it.Location != url || it.Source != "news" || it.Identity != one(t, "a.xml", feed).Identity {
		t.Errorf("got %+v", it)
	}
}
