package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

const (
	// secondLook is the pause before a page is fetched again, to see which of its changes last.
	secondLook = 2 * time.Second
	// mostFleeting is how many passing sentences a cursor remembers.
	mostFleeting = 500
)

// A pageReader's methods take it by value, so that a password lasts for one read.
type pageReader struct{ fetcher }

// A pageCursor has the page as it last stood.
type pageCursor struct {
	fetchCursor
	Sentences []format.PageSentence `json:"sentences"`
	// Fleeting has sums of the sentences that were gone a moment after they were seen, such as advertisements.
	Fleeting []string `json:"fleeting,omitempty"`
}

func settlePage(s Spec) (Spec, error) {
	if !isAddress(s.Location) {
		return s, fault.Invalid("a page needs a web address", "start it with https://, or add a file's folder with `source add folder`")
	}
	s, err := settleFetched(s)
	return s, cmp.Or(err, format.CheckSelector(s.Select))
}

func openPage(s Spec, around Surroundings) Reader { return pageReader{newFetcher(s, around)} }

func (r pageReader) Test(ctx context.Context) (string, error) {
	_, page, err := r.look(ctx, r.resume(nil))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, a page with %s", display.Short(cmp.Or(page.Title, r.Name), 60), display.Count(len(page.Sentences), "sentence")), nil
}

func (r *pageReader) look(ctx context.Context, c fetchCursor) (got webAnswer, page format.Page, err error) {
	if got, err = r.get(ctx, c, "text/html"); err != nil || got.unchanged {
		return got, page, err
	}
	_, params, _ := mime.ParseMediaType(got.header.Get("Content-Type")) // without one, the page names its own charset
	page, err = format.ReadPage(c.Place, got.body, params["charset"], r.Select)
	return got, page, err
}

// Read gives the page at first, and afterwards what has changed. A change counts only if a second
// fetch agrees, which leaves out whatever differs at each: counters, clocks and advertisements.
func (r pageReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	var c pageCursor
	_ = json.Unmarshal(cursor, &c) // without one, the page is new
	c.fetchCursor = r.resume(cursor)
	got, first, err := r.look(ctx, c.fetchCursor)
	if err != nil {
		return err
	}
	step, second := Step{Moved: got.moved}, first
	if lost, gained := c.changes(first, first); !got.unchanged && len(lost)+len(gained) > 0 {
		if second, err = r.lookAgain(ctx, c.Place); err != nil {
			return err
		}
	}
	if !got.unchanged {
		step.Part = c.take(first, second, r.formatOptions(r.around), r.around.Now())
		if c.advance(got); !slices.Equal(first.Sentences, second.Sentences) {
			c.ETag, c.LastModified = nil, "" // what is undecided must be looked at again
		}
	}
	if step.Cursor, err = json.Marshal(c); err == nil {
		yield(step)
	}
	return err
}

func (r *pageReader) lookAgain(ctx context.Context, place string) (format.Page, error) {
	if at, err := webAddress(r.Location); err == nil && !netaddr.Loopback(at.Hostname()) && r.around.Transport == nil {
		select {
		case <-time.After(secondLook):
		case <-ctx.Done():
			return format.Page{}, ctx.Err()
		}
	}
	_, page, err := r.look(ctx, fetchCursor{Place: place})
	return page, err
}

func keysOf(sentences []format.PageSentence) map[string]bool {
	keys := make(map[string]bool, len(sentences))
	for _, s := range sentences {
		keys[s.Key()] = true
	}
	return keys
}

// changes returns the sentences that two fetches agree have gone, and have come.
func (c pageCursor) changes(first, second format.Page) (lost, gained []format.PageSentence) {
	had, inFirst, inSecond := keysOf(c.Sentences), keysOf(first.Sentences), keysOf(second.Sentences)
	for _, s := range c.Sentences {
		if !inFirst[s.Key()] && !inSecond[s.Key()] {
			lost = append(lost, s)
		}
	}
	for _, s := range second.Sentences {
		if key := s.Key(); inFirst[key] && !had[key] && !english.IsDateStamp(s.Text) && !slices.Contains(c.Fleeting, bodySum([]byte(key))) {
			gained, had[key] = append(gained, s), true
		}
	}
	return lost, gained
}

// take moves the cursor on to what two fetches found, and returns the item for that, or nil.
func (c *pageCursor) take(first, second format.Page, o format.Options, now time.Time) *format.Part {
	lost, gained := c.changes(first, second)
	isNew, had, inSecond, gone := c.Sentences == nil, keysOf(c.Sentences), keysOf(second.Sentences), keysOf(lost)
	for _, s := range first.Sentences {
		if sum := bodySum([]byte(s.Key())); !inSecond[s.Key()] && !had[s.Key()] && !slices.Contains(c.Fleeting, sum) {
			c.Fleeting = append(c.Fleeting, sum)
		}
	}
	c.Fleeting = c.Fleeting[max(0, len(c.Fleeting)-mostFleeting):]
	c.Sentences = append(slices.DeleteFunc(append([]format.PageSentence{}, c.Sentences...), func(s format.PageSentence) bool { return gone[s.Key()] }), gained...)
	switch {
	case isNew:
		return new(format.Page{Title: second.Title, Sentences: gained}.Part(c.Place, o, now))
	case len(lost)+len(gained) > 0:
		return new(second.ChangePart(c.Place, o, now, lost, gained))
	}
	return nil
}
