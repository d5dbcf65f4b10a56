package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
)

// A Put says what storing an item did.
type Put int

// The outcomes of PutItem.
const (
	Known Put = iota
	Added
	Replaced
)

// PutItem stores an item, or a new version of one, under its search terms, and
// sets its ID and Version. What is already known changes nothing.
func (t *Tx) PutItem(it *item.Item, terms Terms) (Put, error) {
	var digest, location string
	it.ID, it.Version = 0, 0
	if it.Digest != it.Identity {
		// Entries that share an id get their identities from their place in a file, which can change.
		err := t.scan("SELECT id, version FROM items WHERE mind_id = $1 AND digest = $2 AND digest <> identity",
			[]any{it.Digest}, &it.ID, &it.Version)
		if err != nil || it.ID != 0 {
			return Known, err
		}
	}
	err := t.scan("SELECT id, version, digest, location FROM items WHERE mind_id = $1 AND identity = $2",
		[]any{it.Identity}, &it.ID, &it.Version, &digest, &location)
	switch {
	case err != nil:
		return Known, err
	case it.ID == 0:
		t.counters.LastItem++
		t.counters.Items++
		t.added++
		it.ID, it.Version = t.counters.LastItem, 1
		return Added, t.insertItem(*it, terms, t.Now)
	case digest == it.Digest:
		return Known, nil
	}
	// An old version is news only from the current version's own file, which
	// has then been changed back. From anywhere else it is a stale copy.
	old, err := one[bool](t, "SELECT TRUE FROM item_versions WHERE mind_id = $1 AND id = $2 AND digest = $3", it.ID, it.Digest)
	if err != nil || (old && (location != it.Location || location == "")) {
		return Known, err
	}
	it.Version++
	return Replaced, t.replaceItem(*it, terms)
}

func (t *Tx) replaceItem(it item.Item, terms Terms) error {
	old, err := t.Item(it.ID)
	if err != nil {
		return err
	}
	body, err := json.Marshal(old)
	if err != nil {
		return err
	}
	err = t.exec("INSERT INTO item_versions (mind_id, id, version, digest, replaced_at, body) VALUES ($1, $2, $3, $4, $5, $6)",
		old.ID, old.Version, old.Digest, t.Now.UnixMicro(), string(body))
	if err != nil {
		return err
	}
	readAt, err := t.deleteItem(it.ID)
	if err != nil {
		return err
	}
	return t.insertItem(it, terms, readAt)
}

func (t *Tx) deleteItem(id int64) (readAt time.Time, err error) {
	t.counters.Rewrites++
	micros, err := one[int64](t, "DELETE FROM items WHERE mind_id = $1 AND id = $2 RETURNING read_at", id)
	if err != nil {
		return readAt, err
	}
	if err := t.dropJudging(id); err != nil {
		return readAt, err
	}
	return t.timeAt(micros), t.unindex(id)
}

func (t *Tx) insertItem(it item.Item, terms Terms, readAt time.Time) error {
	details, err := json.Marshal(itemDetails{it.Attachments, it.Link, it.Event, it.Distinction, it.Meta, it.Standalone, it.Delivery})
	if err != nil {
		return err
	}
	var from, until int64
	if it.Event != nil {
		first, last := it.Event.Span()
		from, until = first.UnixMicro(), last.UnixMicro()
	}
	err = t.exec(`INSERT INTO items (mind_id, `+itemColumns+`, at, read_at, event_from, event_until)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`,
		it.ID, it.Version, it.Identity, it.Digest, it.ExternalID, it.Source, it.Location, it.Title, it.Author,
		it.Thread, it.Time.Format(time.RFC3339Nano), it.Bulk, string(details), it.Text, it.Time.UnixMicro(), readAt.UnixMicro(), from, until)
	if err != nil {
		return err
	}
	if err := t.awaitJudging(it.ID, it.Time); err != nil {
		return err
	}
	return t.index(it.ID, terms, JoinTerms(facets(it)...))
}

// itemDetails are the fields that no query looks into.
type itemDetails struct {
	Attachments []item.Attachment `json:"attachments,omitempty"`
	Link        string            `json:"link,omitempty"`
	Event       *item.Event       `json:"event,omitempty"`
	Distinction *item.Distinction `json:"distinction,omitempty"`
	Meta        json.RawMessage   `json:"meta,omitempty"`
	Standalone  bool              `json:"standalone,omitempty"`
	item.Delivery
}

const itemColumns = "id, version, identity, digest, external_id, source, location, title, author, thread, written, bulk, details, body"

func readItem(rows *sql.Rows) (it item.Item, err error) {
	var written, details string
	err = rows.Scan(&it.ID, &it.Version, &it.Identity, &it.Digest, &it.ExternalID, &it.Source, &it.Location,
		&it.Title, &it.Author, &it.Thread, &written, &it.Bulk, &details, &it.Text)
	if it.Time = parseWritten(written); err == nil && details != "{}" {
		var d itemDetails
		err = decode([]byte(details), &d)
		it.Attachments, it.Link, it.Event, it.Distinction, it.Meta, it.Delivery = d.Attachments, d.Link, d.Event, d.Distinction, d.Meta, d.Delivery
		it.Standalone = d.Standalone
	}
	return it, err
}

// parseWritten gives the zero time for evidence that has no item.
func parseWritten(s string) time.Time {
	written, _ := time.Parse(time.RFC3339Nano, s)
	return written
}

const selectItems = "SELECT " + itemColumns + " FROM items WHERE mind_id = $1 "

// Item returns the current version of an item, or nil.
func (t *Tx) Item(id int64) (*item.Item, error) {
	return first(list(t, readItem, selectItems+"AND id = $2", id))
}

// ItemByExternalID returns the first item with that Message-ID, GUID, UID or id, or nil. It scans.
func (t *Tx) ItemByExternalID(id string) (*item.Item, error) {
	return first(list(t, readItem, selectItems+"AND external_id = $2 ORDER BY id LIMIT 1", id))
}

// An ItemFilter selects items. An empty Source or a zero ReadBy means any.
type ItemFilter struct {
	Source string
	ReadBy time.Time
	Offset int
	Limit  int
}

// Items returns items, the latest written first.
func (t *Tx) Items(f ItemFilter) ([]item.Item, error) {
	readBy := int64(math.MaxInt64)
	if !f.ReadBy.IsZero() {
		readBy = f.ReadBy.UnixMicro()
	}
	return list(t, readItem, selectItems+"AND (source = $2 OR $2 = '') AND read_at <= $3 ORDER BY at DESC, id DESC LIMIT $4 OFFSET $5",
		f.Source, readBy, f.Limit, f.Offset)
}

func (t *Tx) tally(readAt time.Time, items int) error {
	if items == 0 {
		return nil
	}
	return t.exec(`INSERT INTO item_tallies (mind_id, minute, items) VALUES ($1, $2, $3)
		ON CONFLICT (mind_id, minute) DO UPDATE SET items = item_tallies.items + $3`, readAt.Unix()/60, items)
}

// CountItemsRead counts the items first read in a period, to the minute.
func (t *Tx) CountItemsRead(from, to time.Time) (int, error) {
	return one[int](t, "SELECT COALESCE(SUM(items), 0) FROM item_tallies WHERE mind_id = $1 AND minute >= $2 AND minute <= $3",
		from.Unix()/60, to.Unix()/60)
}

// ItemByIdentity returns the current version of an item, or nil.
func (t *Tx) ItemByIdentity(identity string) (*item.Item, error) {
	return first(list(t, readItem, selectItems+"AND identity = $2", identity))
}

// EventByIdentity is ItemByIdentity for events only.
func (t *Tx) EventByIdentity(identity string) (*item.Item, error) {
	return first(list(t, readItem, selectItems+"AND identity = $2 AND event_until <> 0", identity))
}

// EventsAround returns the events, read by some time, that may have an occurrence in a period.
func (t *Tx) EventsAround(from, to, readBy time.Time) ([]item.Item, error) {
	return list(t, readItem, selectItems+"AND event_until <> 0 AND event_until >= $2 AND event_from <= $3 AND read_at <= $4",
		from.UnixMicro(), to.UnixMicro(), readBy.UnixMicro())
}

// facets are the index terms for an item's source and date. Each starts with a
// sign that no word has.
func facets(it item.Item) []string {
	return append(rank.DayOf(it.Time).Terms(), sourceFacet(it.Source))
}

func sourceFacet(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "§s" + hex.EncodeToString(sum[:8])
}

// Sources returns the sources that have items, in order, at one look-up each.
func (t *Tx) Sources() ([]string, error) {
	var sources []string
	for last := ""; ; sources = append(sources, last) {
		next, err := first(list(t, column[string], "SELECT source FROM items WHERE mind_id = $1 AND source > $2 ORDER BY short(source) LIMIT 1", last))
		if next == nil {
			slices.Sort(sources)
			return sources, err
		}
		last = *next
	}
}

// Around returns the ids of a stretch of an item's thread, in the order of
// writing: the item, and up to reach on each side of it. Unless sources is nil, they come from one of those.
func (t *Tx) Around(it item.Item, reach int, sources []string) ([]int64, error) {
	only, args := t.oneOf("source || ''", sources, "$6", it.Thread, it.Time.UnixMicro(), it.ID, reach) // the thread's index is the one to use
	inThread := "SELECT id FROM items WHERE mind_id = $1 AND thread = $2 AND thread <> ''" + only + " AND "
	before, err := list(t, column[int64], inThread+"(at, id) < ($3, $4) ORDER BY at DESC, id DESC LIMIT $5 + 0", args...)
	if err != nil {
		return nil, err
	}
	slices.Reverse(before)
	after, err := list(t, column[int64], inThread+"(at, id) > ($3, $4) ORDER BY at, id LIMIT $5 + 0", args...)
	return slices.Concat(before, []int64{it.ID}, after), err
}

// LastItemRead returns the highest id among the items read by a moment, or 0. It scans.
func (t *Tx) LastItemRead(by time.Time) (int64, error) {
	return one[int64](t, "SELECT id FROM items WHERE mind_id = $1 AND read_at <= $2 ORDER BY id DESC LIMIT 1", by.UnixMicro())
}

// A Heading is the little of an item that lists and filters need.
type Heading struct {
	ID, At              int64 // At in microseconds
	Author, Via, Source string
}

// EachHeading calls do for the items after an id, in order.
func (t *Tx) EachHeading(after int64, do func(Heading) error) error {
	return each(t, func(rows *sql.Rows) (h Heading, err error) {
		var details sql.RawBytes // only of the few items that may have come through a group
		var delivery item.Delivery
		if err = rows.Scan(&h.ID, &h.At, &h.Author, &h.Source, &details); err == nil && len(details) > 0 {
			err = decode(details, &delivery)
		}
		h.Via = delivery.Via
		return h, err
	}, do, `SELECT id, at, author, source, CASE WHEN details LIKE '%"via":%' THEN details ELSE '' END
		FROM items WHERE mind_id = $1 AND id > $2 ORDER BY id`, after)
}

// ItemsFrom returns the ids of a source's items.
func (t *Tx) ItemsFrom(source string) ([]int64, error) {
	return list(t, column[int64], "SELECT id FROM items WHERE mind_id = $1 AND source = $2 ORDER BY id", source)
}

// RenameSource files a source's items under another name. The index knows each item's source, so it needs their terms again.
func (t *Tx) RenameSource(from, to string, termsOf func(item.Item) Terms) error {
	ids, err := t.ItemsFrom(from)
	if err != nil {
		return err
	}
	t.counters.Rewrites++
	if err := t.exec("UPDATE items SET source = $3 WHERE mind_id = $1 AND source = $2", from, to); err != nil {
		return err
	}
	for _, id := range ids {
		it, err := t.Item(id)
		if err == nil {
			err = t.unindex(id)
		}
		if err == nil {
			err = t.index(id, termsOf(*it), JoinTerms(facets(*it)...))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
