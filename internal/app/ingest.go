package app

import (
	"context"
	"io"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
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
	if err := a.needs(Operator, "read the server's files"); err != nil {
		return Ingested{}, err
	}
	options := format.Options{Source: in.Source, WithJunk: in.WithJunk, Zone: a.now().Location()}
	return a.runIngest(ctx, in.Progress, func(yield func(work) bool) {
		for _, path := range in.Paths {
			for part := range format.Walk(path, options) {
				if !yield(work{parse: part.Parse, size: part.Size, progress: part.Progress}) {
					return
				}
			}
		}
	})
}

// IngestText stores one item.
func (a *App) IngestText(ctx context.Context, source string, text io.Reader) (Ingested, error) {
	read, err := format.Note(text, format.Options{Source: a.sourceFor(source), Zone: a.now().Location()})
	if err != nil {
		return Ingested{}, err
	}
	return a.runIngest(ctx, nil, func(yield func(work) bool) {
		yield(work{parse: func() format.Result { return read }})
	})
}
