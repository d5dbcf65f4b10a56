package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

const feedTypes = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9"

// A feedReader's methods take it by value, so that a password lasts for one read.
type feedReader struct{ fetcher }

func settleFeed(s Spec) (Spec, error) { return settleFetched(s) }

func openFeed(s Spec, around Surroundings) Reader { return feedReader{newFetcher(s, around)} }

func (r feedReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	c := r.resume(cursor)
	got, err := r.get(ctx, c, feedTypes)
	if err != nil {
		return err
	}
	step := Step{Moved: got.moved}
	if c.advance(got) {
		feed, err := r.parse(got, c)
		if err != nil {
			return err
		}
		step.Part, c.Masthead = new(feed.Since(r.Since)), feed.Masthead
	}
	step.Cursor = c.encoded()
	yield(step)
	return nil
}

func (r feedReader) Test(ctx context.Context) (string, error) {
	c := r.resume(nil)
	got, err := r.get(ctx, c, feedTypes)
	if err != nil {
		return "", err
	}
	feed, err := r.parse(got, c)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, a feed with %s", display.Short(cmp.Or(feed.Title, r.Name), 60), display.Count(feed.Entries, "item")), nil
}

func (r feedReader) parse(got webAnswer, c fetchCursor) (format.Feed, error) {
	advertised, isPage := format.AdvertisedFeed(got.body)
	if !isPage {
		return format.ReadFeed(c.Place, got.body, r.formatOptions(r.around), c.Masthead)
	}
	if got.from != nil && advertised != "" {
		if u, err := got.from.Parse(advertised); err == nil {
			advertised = u.String()
		}
	}
	remedy := "look on the page for its RSS or Atom address"
	if u, err := webAddress(advertised); err == nil {
		// Only a page that anyone may see is sure to name no secret.
		if advertised = u.String(); r.logsIn() || Shown(r.Location) != r.Location {
			advertised = Shown(advertised)
		}
		remedy = "add the feed that it advertises, " + display.Short(advertised, 200)
	}
	return format.Feed{}, fault.Failed(Shown(r.Location)+" is a web page, not a feed", remedy)
}

// FeedsIn returns a Spec for each feed of an OPML file. It reports false if location is no such file.
func FeedsIn(location string) (feeds []Spec, isOPML bool, err error) {
	if isAddress(location) {
		return nil, false, nil
	}
	file, err := settleFetched(Spec{Kind: Feed, Location: location})
	if err != nil {
		return nil, false, err
	}
	data, err := readPlainFile(file.Location)
	if err != nil {
		return nil, false, err
	}
	listed, isOPML, err := format.Subscriptions(data)
	switch {
	case len(data) == 0:
		return nil, false, fault.Invalid(location+" is empty", "save or export it again")
	case !isOPML:
		return nil, false, nil
	case err != nil:
		return nil, true, fmt.Errorf("%s: %w", location, err)
	case len(listed) == 0:
		return nil, true, fault.Invalid(location+" lists no feed", "export your subscriptions again")
	}
	seen := map[string]bool{}
	for i, l := range listed {
		u, err := webAddress(l.Address) // never a path: someone else may have written the list
		if err != nil {
			return nil, true, fmt.Errorf("%s: feed %d, %.60q: %w", location, i+1, l.Title, err)
		}
		if address := u.String(); !seen[address] {
			seen[address] = true
			feeds = append(feeds, Spec{Name: cmp.Or(l.Title, u.Hostname()), Kind: Feed, Location: address})
		}
	}
	return feeds, true, nil
}
