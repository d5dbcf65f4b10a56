package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnUnchangedFeedGivesNothingAndNoLinkIsFetched(t *testing.T) {
	const address = "https://a.example/feed?token=sesame"
	web := &fakeWeb{pages: map[string]string{address: `<rss><channel><item><link>https://a.example/1</link>` +
		`<description>&lt;img src="https://a.example/2">Open</description></item></channel></rss>`}}
	f := newFetchTrial(t, Spec{Kind: Feed, Location: address}, web)
	if f.gives(1); f.items[0].Location != "https://a.example/feed?…" || f.items[0].Source != "a.example" {
		t.Errorf("got %+v", f.items[0])
	}
	if f.gives(0); len(web.asked) != 2 {
		t.Errorf("%d requests, want 2", len(web.asked))
	}
}

func TestWhatIsNoFeedIsNamedEachTime(t *testing.T) {
	const address = "https://a.example/blog/"
	for body, want := range map[string]string{
		`<!DOCTYPE html><link rel=alternate type="application/rss+xml" href="../?feed=rss2">`: "advertises, https://a.example/?feed=rss2",
		`<html><p>Hello`: "a web page, not a feed", quarryCalendar: "source add calendar", "": "is empty",
		quarryFeed[:60]: "broken", "Subject: hi\n\nHello": "not an RSS", `<opml><outline xmlUrl="x"/></opml>`: "OPML",
	} {
		web := &fakeWeb{pages: map[string]string{address: body}}
		f := newFetchTrial(t, Spec{Kind: Feed, Location: address}, web)
		_, _ = f.fails(want), f.fails(want)
		if _, err := f.Test(t.Context()); err == nil || len(web.asked) != 3 {
			t.Errorf("%q: %v after %d requests", body, err, len(web.asked))
		}
	}
}

func savedAs(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFileIsAFeedOrACalendar(t *testing.T) {
	for kind, text := range map[Kind]string{Feed: quarryFeed, Calendar: quarryCalendar} {
		f := newFetchTrial(t, Spec{Kind: kind, Location: savedAs(t, "saved.txt", "\uFEFF"+text)}, nil)
		if f.gives(1); (f.items[0].Event != nil) != (kind == Calendar) {
			t.Errorf("%s: %+v", kind, f.items[0])
		}
		f.gives(0)
	}
}

func TestFeedsInOPML(t *testing.T) {
	feeds, _, err := FeedsIn(savedAs(t, "subs.xml", "\uFEFF"+`<opml><body><outline text="Work"><outline text="Tea & cake" XMLURL=" https://a.example/?a=1&b=2"/>
		</outline><outline title="Again" xmlUrl="https://a.example/?a=1&amp;b=2"/><outline xmlUrl="feed://b.example/rss"/></body></opml>`))
	if err != nil || len(feeds) != 2 || feeds[0].Name != "Tea & cake" || feeds[1].Name != "b.example" || feeds[1].Location != "https://b.example/rss" {
		t.Errorf("got %+v, %v", feeds, err)
	}
	if _, _, err := FeedsIn(savedAs(t, "empty.opml", "")); err == nil {
		t.Error("an empty file was taken for a feed")
	}
	local := savedAs(t, "feed.xml", quarryFeed)
	if _, isOPML, err := FeedsIn(local); isOPML || err != nil {
		t.Errorf("a feed: %v, %v", isOPML, err)
	}
	if _, _, err := FeedsIn(savedAs(t, "a.opml", `<opml><outline text="Mine" xmlUrl="`+local+`"/></opml>`)); err == nil || !strings.Contains(err.Error(), `"Mine"`) {
		t.Errorf("a list that names a file: %v", err)
	}
}

func TestFeedsInARealOPMLFile(t *testing.T) {
	const path = "../../../../shared/data/feeds/Subs.opml"
	if _, err := os.Stat(path); err != nil {
		t.Skip("shared data is absent")
	}
	feeds, _, err := FeedsIn(path)
	if err != nil || len(feeds) != 207 || feeds[4].Name != "chat & code" {
		t.Fatalf("got %d feeds, %v", len(feeds), err)
	}
	for _, feed := range feeds {
		if _, err := Settle(feed); err != nil {
			t.Errorf("%s: %v", feed.Name, err)
		}
	}
}
