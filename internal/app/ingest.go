package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Ingested says what an ingest has stored so far. All of it is on disk.
type Ingested struct {
	Added       int             `json:"added"`
	Updated     int             `json:"updated"` // new versions of known items
	Known       int             `json:"known"`
	Forgotten   int             `json:"forgotten"`             // passed over, because of `forget`
	Junk        int             `json:"junk"`                  // messages left out as spam, trash or drafts
	Invitations int             `json:"invitations,omitempty"` // events that messages added or changed
	Failed      int             `json:"failed"`
	Errors      []string        `json:"errors"`   // the first hundred
	Warnings    []string        `json:"warnings"` // the first hundred
	Trips       int             `json:"trips"`
	Tripped     []mind.Evidence `json:"tripped"`          // the first new trip of each entry
	Related     []string        `json:"related"`          // keys of the entries with new related evidence
	Queued      int             `json:"queued,omitempty"` // for a model
	LastItem    int64           `json:"item,omitempty"`   // the id of the last item read
	Bytes       int64           `json:"-"`
}

// NothingIngested is where a count starts. Its lists are empty, and not null, in JSON.
func NothingIngested() Ingested {
	return Ingested{Errors: []string{}, Warnings: []string{}, Tripped: []mind.Evidence{}, Related: []string{}}
}

// Add counts in what another ingest stored and found.
func (in *Ingested) Add(other Ingested) {
	in.Added, in.Updated, in.Known = in.Added+other.Added, in.Updated+other.Updated, in.Known+other.Known
	in.Forgotten, in.Failed, in.Trips = in.Forgotten+other.Forgotten, in.Failed+other.Failed, in.Trips+other.Trips
	in.Junk, in.Invitations = in.Junk+other.Junk, in.Invitations+other.Invitations
	in.Tripped = append(in.Tripped, other.Tripped...)
	in.Related = append(in.Related, without(other.Related, func(key string) bool { return slices.Contains(in.Related, key) })...)
}

// Alone reports whether the input was one item.
func (in Ingested) Alone() bool {
	return in.LastItem != 0 && in.Added+in.Updated+in.Known+in.Forgotten+in.Junk+in.Failed == 1
}

// An Ingestion asks to read files and folders.
type Ingestion struct {
	Paths    []string
	Source   string         // overrides each item's source
	WithJunk bool           // reads spam, trash and drafts too
	Progress func(Ingested) // called after each commit
}

// InputSize returns the bytes that Ingested.Bytes will reach for paths.
func InputSize(paths []string) (total int64) {
	for _, path := range paths {
		total += format.Size(path)
	}
	return total
}

// Ingest reads files and folders and checks each new item against everything
// watched. What cannot be read is counted and named in the result, and the rest
// is kept; the error is for a failure of the store.
func (a *App) Ingest(ctx context.Context, in Ingestion) (Ingested, error) {
	if err := a.caller.Needs(UseServerFiles); err != nil {
		return Ingested{}, err
	}
	options := format.Options{Source: in.Source, WithJunk: in.WithJunk, Zone: a.now().Location()}
	return a.ingestParts(ctx, ingestOptions{progress: in.Progress}, partsOf(in.Paths, nil, options))
}

// A File has come from elsewhere, such as a browser.
type File struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// IngestUploads is Ingest for files that have come from a browser.
func (a *App) IngestUploads(ctx context.Context, files []File) (Ingested, error) {
	if err := a.caller.Needs(IngestFiles); err != nil {
		return Ingested{}, err
	}
	return a.ingestParts(ctx, ingestOptions{}, partsOf(nil, files, format.Options{Zone: a.now().Location()}))
}

func (a *App) ingestParts(ctx context.Context, o ingestOptions, parts iter.Seq[format.Part]) (Ingested, error) {
	return a.runIngest(ctx, o, func(yield func(work) bool) {
		for part := range parts {
			if !yield(work{parse: part.Parse, size: part.Size, progress: part.Progress}) {
				return
			}
		}
	})
}

func partsOf(paths []string, files []File, o format.Options) iter.Seq[format.Part] {
	return func(yield func(format.Part) bool) {
		var all []iter.Seq[format.Part]
		for _, path := range paths {
			all = append(all, format.Walk(path, o))
		}
		for _, f := range files {
			all = append(all, format.Bytes(f.Name, f.Content, o))
		}
		for _, parts := range all {
			for part := range parts {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// IngestText stores one item.
func (a *App) IngestText(ctx context.Context, source string, text io.Reader) (Ingested, error) {
	read, err := format.Note(text, format.Options{Source: a.sourceFor(source), Zone: a.now().Location()})
	if err != nil {
		return Ingested{}, err
	}
	return a.runIngest(ctx, ingestOptions{}, func(yield func(work) bool) {
		yield(work{parse: func() format.Result { return read }})
	})
}

// IngestParsed stores items that another machine has read from its files, as
// Ingest would have. whole says that they are all of the input.
func (a *App) IngestParsed(ctx context.Context, items []item.Item, whole bool) (Ingested, error) {
	if err := a.caller.Needs(IngestFiles); err != nil {
		return Ingested{}, err
	}
	for i, it := range items {
		if problem := unfit(it); problem != "" {
			return Ingested{}, fault.Invalid(fmt.Sprintf("nothing was stored: item %d %s", i+1, problem), "send items as `ingest` reads them")
		}
	}
	return a.runIngest(ctx, ingestOptions{streaming: !whole}, func(yield func(work) bool) {
		for _, it := range items {
			it.ID, it.Version, it.Distinction = 0, 0, nil // the store gives these
			if !yield(work{size: len(it.Text), parse: func() format.Result { return format.Result{Items: []item.Item{it}} }}) {
				return
			}
		}
	})
}

func unfit(it item.Item) string {
	const longestHash = 200
	texts := []string{it.Identity, it.Digest, it.ExternalID, it.Source, it.Location, it.Link, it.Title, it.Author, it.Thread, it.Text, it.Via}
	for _, attached := range it.Attachments {
		texts = append(texts, attached.Name, attached.Text)
	}
	switch {
	case it.Identity == "" || it.Digest == "" || it.Source == "":
		return "needs an identity, a digest and a source"
	case max(len(it.Identity), len(it.Digest)) > longestHash:
		return "has an identity or a digest that is no short hash"
	case slices.ContainsFunc(texts, func(s string) bool { return strings.ContainsRune(s, 0) }):
		return "has a NUL character"
	}
	return ""
}

// A Receipt is what batches have stored, with what the report needs beyond its JSON.
type Receipt struct {
	Ingested
	Events []int64 `json:"events,omitempty"` // the items in Tripped that are calendar events
}

// ReceiptFor returns the receipt for one batch.
func ReceiptFor(stored Ingested) Receipt {
	r := Receipt{Ingested: stored}
	for _, ev := range stored.Tripped {
		if ev.OfEvent {
			r.Events = append(r.Events, ev.Item)
		}
	}
	return r
}

// Include counts in a later batch.
func (r *Receipt) Include(later Receipt) {
	later.Tripped = slices.DeleteFunc(later.Tripped, func(ev mind.Evidence) bool {
		return slices.ContainsFunc(r.Tripped, func(told mind.Evidence) bool { return told.Key == ev.Key })
	})
	r.Add(later.Ingested)
	r.Events, r.Queued = append(r.Events, later.Events...), r.Queued+later.Queued
	if later.LastItem != 0 {
		r.LastItem = later.LastItem
	}
}

// Stored returns what one ingest of all the batches would have.
func (r Receipt) Stored() Ingested {
	for i, ev := range r.Tripped {
		r.Tripped[i].OfEvent = slices.Contains(r.Events, ev.Item)
	}
	return r.Ingested
}

// IngestLines stores the JSON Lines that a program has sent, as Ingest does a file of them.
func (a *App) IngestLines(ctx context.Context, lines []byte) (Ingested, error) {
	if err := a.caller.Needs(ChangeMind); err != nil {
		return Ingested{}, err
	}
	options := format.Options{Zone: a.now().Location()}
	if a.caller.Origin.Kind == mind.Agent {
		options.Rename = a.sourceFor // before identities are made, so that it cannot replace another's item
	}
	return a.runIngest(ctx, ingestOptions{streaming: true}, func(yield func(work) bool) {
		for part := range format.Bytes("body.jsonl", lines, options) {
			parse := func() format.Result {
				result := part.Parse()
				for i := range result.Items {
					result.Items[i].Location = "" // no file holds it
				}
				return result
			}
			if !yield(work{parse: parse, size: part.Size}) {
				return
			}
		}
	})
}

// keepApart gives a JSON line an identity of its own if another file has used its id for something else, as files that count from 1 do.
func keepApart(tx *store.Tx, it *item.Item) error {
	const shortestUniqueID = 16
	if it.Location == "" || len(it.ExternalID) >= shortestUniqueID || !format.KnownByID(*it) {
		return nil
	}
	old, err := tx.ItemByIdentity(it.Identity)
	if err != nil || old == nil || old.Location == it.Location || old.Digest == it.Digest {
		return err
	}
	apart := fmt.Sprintf("%.16x", sha256.Sum256([]byte(it.Identity+it.Location)))
	own, err := tx.ItemByIdentity(apart)
	if own != nil || !revises(*it, *old) {
		it.Identity = apart
	}
	return err
}

// revises reports whether a line with another's id looks like a new version of it. An id that only counts says too little for that.
func revises(line, old item.Item) bool {
	if text.DigitRunEnd(line.ExternalID, 0) == len(line.ExternalID) && len(line.ExternalID) < 7 || line.Author != old.Author {
		return false
	}
	before, now := english.Terms(old.Title+" "+old.Text), english.Terms(line.Title+" "+line.Text)
	known := map[string]bool{}
	for _, term := range before {
		known[term] = true
	}
	return 2*len(without(now, func(term string) bool { return !known[term] })) >= min(len(before), len(now))
}
