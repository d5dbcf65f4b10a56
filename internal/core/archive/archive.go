// Package archive defines the lines of an export, and reads and writes them as
// a stream. Its JSON is stored, so fields may be added but never renamed.
package archive

import (
	"encoding/json"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Format is the version that this build writes, and the newest that it reads.
const Format = 1

// A Line has exactly one of its fields. Items and revisions come before the
// evidence, acts and records, which refer to them.
type Line struct {
	Setting  *Setting       `json:"setting,omitempty"`
	Item     *Item          `json:"item,omitempty"`
	Revision *mind.Revision `json:"revision,omitempty"`
	Evidence *Evidence      `json:"evidence,omitempty"`
	Act      *Act           `json:"act,omitempty"`
	Record   *Record        `json:"record,omitempty"`
	Counters *Counters      `json:"counters,omitempty"`
}

// A Setting is one that was changed from its default.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// An Item is the current version of an item, with its past.
type Item struct {
	item.Item
	ReadAt  time.Time `json:"read_at"`           // of its first version
	Earlier []Version `json:"earlier,omitempty"` // oldest first
}

// A Version is an item as it was until another replaced it.
type Version struct {
	item.Item
	ReplacedAt time.Time `json:"replaced_at"`
}

// Evidence is a quote, without what its item already says.
type Evidence struct {
	Seq     int64       `json:"seq"`
	Key     string      `json:"key"`
	Label   mind.Label  `json:"label"`
	Quote   string      `json:"quote"`
	Story   string      `json:"story"`
	Item    int64       `json:"item,omitempty"`
	Rule    string      `json:"rule,omitempty"`
	Score   float64     `json:"score"`
	Differs string      `json:"differs,omitempty"`
	Judge   mind.Origin `json:"judge,omitzero"`
	Reason  string      `json:"reason,omitempty"`
	FoundAt time.Time   `json:"found_at"`

	Proposal *mind.Proposal `json:"proposal,omitempty"`
	PointsTo string         `json:"points_to,omitempty"`
}

// EvidenceOf returns the part of ev that is exported.
func EvidenceOf(ev mind.Evidence) Evidence {
	return Evidence{
		Seq: ev.Seq, Key: ev.Key, Label: ev.Label, Quote: ev.Quote, Story: ev.Story, Item: ev.Item, Rule: ev.Rule,
		Score: ev.Score, Differs: ev.Differs, Judge: ev.Judge, Reason: ev.Reason, FoundAt: ev.FoundAt.UTC(), Proposal: ev.Proposal,
		PointsTo: ev.PointsTo,
	}
}

// An Act is an act with its place in history.
type Act struct {
	Seq int64 `json:"seq"`
	mind.Act
}

// A Record is what some feature keeps on a shelf.
type Record struct {
	Seq       int64           `json:"seq"`
	RecordSet string          `json:"shelf"`
	ID        string          `json:"id"`
	State     string          `json:"state,omitempty"`
	Key       string          `json:"key,omitempty"`
	Item      int64           `json:"item,omitempty"`
	Body      json.RawMessage `json:"body"`
}

// Counters are the last numbers given out. Without them, the highest in use stand in.
type Counters struct {
	Seq      int64 `json:"seq"`
	LastItem int64 `json:"last_item"`
}

// Counts says how many lines of each kind there are.
type Counts struct {
	Settings  int `json:"settings"`
	Items     int `json:"items"`
	Entries   int `json:"entries"` // the keys among the revisions
	Revisions int `json:"revisions"`
	Evidence  int `json:"evidence"`
	Acts      int `json:"acts"`
	Records   int `json:"records"`
}

// Add counts one line. It leaves Entries to the caller.
func (c *Counts) Add(line Line) {
	switch {
	case line.Setting != nil:
		c.Settings++
	case line.Item != nil:
		c.Items++
	case line.Revision != nil:
		c.Revisions++
	case line.Evidence != nil:
		c.Evidence++
	case line.Act != nil:
		c.Acts++
	case line.Record != nil:
		c.Records++
	}
}

type header struct {
	Format int `json:"mindful_harness_export"`
}

type closing struct {
	Lines int `json:"lines"` // between the header and this one
}
