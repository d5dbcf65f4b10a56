package mindful

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Evidence is a verbatim quote that bears on an entry. It is untrusted text.
type Evidence struct {
	Key        string // of the entry
	Label      string // "tripped", "related", "challenged" or "supported"
	Quote      string
	ExternalID string // the item's Message-ID, GUID, UID or JSON id
	Author     string
	Time       time.Time
}

func evidenceOf(ev mind.Evidence) Evidence {
	return Evidence{Key: ev.Key, Label: string(ev.Label), Quote: ev.Quote, ExternalID: ev.ExternalID, Author: ev.Author, Time: ev.When()}
}

// Ingested says what reading did.
type Ingested struct {
	Added      int
	Updated    int // new versions of known items
	Known      int
	Tripped    []Evidence // the first new trip of each entry
	Challenged []Evidence // the same from the local judge, if it is on
}

// Ingest reads files and folders, in any format that the command reads. The
// error names what could not be read; the rest is kept, and counted in the result.
func (m *Mind) Ingest(ctx context.Context, paths ...string) (Ingested, error) {
	in, err := m.app.Ingest(ctx, app.Ingestion{Paths: paths})
	return m.ingested(ctx, in, err)
}

// IngestText reads one item. source is a short name for where it came from, such as "chat".
func (m *Mind) IngestText(ctx context.Context, source, text string) (Ingested, error) {
	in, err := m.app.IngestText(ctx, source, strings.NewReader(text))
	return m.ingested(ctx, in, err)
}

func (m *Mind) ingested(ctx context.Context, in app.Ingested, err error) (Ingested, error) {
	var judged app.Noticed
	if m.judges && err == nil {
		judged, err = m.app.Notice(ctx, app.Noticing{})
	}
	return Ingested{Added: in.Added, Updated: in.Updated, Known: in.Known, Tripped: each(in.Tripped, evidenceOf), Challenged: each(judged.Alerts, evidenceOf)},
		errors.Join(append(each(slices.Concat(in.Errors, judged.Errors), errors.New), err)...)
}
