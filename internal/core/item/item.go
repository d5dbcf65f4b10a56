// Package item defines one thing the Mind has read, and which of its words
// are its author's own.
package item

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/calendar"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// An Item is one message, feed entry, calendar series or document. Its strings
// are valid UTF-8 without NUL, and all of them are untrusted. Its JSON form is
// stored, so fields may be added but never renamed.
type Item struct {
	// ID and Version are given by the store. ID stays the same across versions.
	ID      int64 `json:"id"`
	Version int   `json:"version"`

	// Identity is the same for every version of one thing, and Digest is the
	// same only for one version of it. Both are short hashes set by the reader.
	Identity string `json:"identity"`
	Digest   string `json:"digest"`

	ExternalID string    `json:"external_id,omitempty"` // Message-ID without its brackets, GUID, UID or JSON id
	Source     string    `json:"source"`                // a short name such as "email"
	Location   string    `json:"location,omitempty"`    // the file it was read from, if any
	Link       string    `json:"link,omitempty"`        // where it says it is on the web; never fetched
	Title      string    `json:"title,omitempty"`
	Author     string    `json:"author,omitempty"` // "Name <address>", or whichever is known
	Time       time.Time `json:"time"`             // when it was written, in its own zone; zero if unknown
	Thread     string    `json:"thread,omitempty"`
	Text       string    `json:"text"` // the whole visible text, quoted replies included

	Attachments []Attachment `json:"attachments,omitempty"`
	Bulk        bool         `json:"bulk,omitempty"` // sent through a list or a bulk mailer
	// Standalone marks a document or a chat message, which has no earlier mail below it.
	Standalone bool   `json:"standalone,omitempty"`
	Event      *Event `json:"event,omitempty"`
	Delivery
	Distinction *Distinction    `json:"distinction,omitempty"`
	Meta        json.RawMessage `json:"meta,omitempty"` // what another tool knew about it
}

// Delivery is what is known of how a message came.
type Delivery struct {
	Via       string `json:"via,omitempty"`        // the group that sent it on for its author, as "Name <address>"
	AutoReply bool   `json:"auto_reply,omitempty"` // its header says that it is an absence notice, a bounce or a receipt
	Postdated bool   `json:"postdated,omitempty"`  // it was read before the time that it bears, so that time is false
}

// An Attachment is a file that came with an item. Text is empty if it has none
// that can be read.
type Attachment struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
}

// Signoff ends everything the product writes for a person to read, so that a
// brief which finds its way back into a mailbox is never taken for evidence.
const Signoff = "Written by mindful-harness; not evidence."

// An Event is a calendar series. The text of its item opens with a paragraph
// that says when it is and how it has changed.
type Event = calendar.Event

// WithEvent returns the item with another Event, and a text that agrees with it.
func (it Item) WithEvent(e *Event) Item {
	if it.Event != nil {
		_, it.Text, _ = strings.Cut(it.Text, "\n\n")
	}
	it.Event, it.Text = e, strings.TrimSpace(e.Describe(it.Title)+"\n\n"+it.Text)
	return it
}

// Cancelled returns the version to store for an event that its calendar has deleted.
func (it Item) Cancelled() Item {
	if it.Event == nil || it.Event.Cancelled {
		return it
	}
	e := *it.Event
	e.Cancelled = true
	it.Digest += "-cancelled"
	return it.WithEvent(&e)
}

// A Distinction says how an item stands among those read shortly before it.
// It names other items by id only, so that forgetting one leaves none of its
// words here. Its JSON form is stored, so fields may be added but never renamed.
type Distinction struct {
	Novelty float64  `json:"novelty"`           // 0 for a repeat, 1 if nothing resembles it
	Nearest []int64  `json:"nearest,omitempty"` // the most alike first
	New     []string `json:"new,omitempty"`     // leading words that the earlier items lack, as written
}

const (
	novelFrom     = 0.85
	novelWords    = 4
	repeatsWithin = 0.25
)

// Novel reports whether the item is unlike anything recent, and says enough for
// that to mean something. An item with no distinction is not novel.
func (d *Distinction) Novel() bool {
	return d != nil && d.Novelty >= novelFrom && len(d.New) >= novelWords
}

// Repeat reports whether the item says much the same as its nearest neighbour.
func (d *Distinction) Repeat() bool { return d != nil && d.Novelty <= repeatsWithin }

// AgentSource is the source of what an agent adds, alone or before a colon and a name.
const AgentSource = "agent"

// ByAgent reports whether a source is that of items which an agent added.
func ByAgent(source string) bool {
	name, _, _ := strings.Cut(source, ":")
	return name == AgentSource
}

// IsWordFrom reports whether the item shows that party has written since a moment.
// An event's time is not when it was sent, an agent can put any name on a text, and nobody wrote an automatic reply.
func (it Item) IsWordFrom(party string, since time.Time) bool {
	return it.Event == nil && !ByAgent(it.Source) && !it.Postdated && !it.Time.Before(since) && it.From(party) && !it.answersItself()
}

// answersItself reports an automatic reply. Exchange and many mail servers mark theirs only in the subject or the sender.
func (it Item) answersItself() bool {
	_, address := SplitAuthor(it.Author)
	return it.AutoReply || hasPrefixFold(address, "mailer-daemon@", "postmaster@") ||
		hasPrefixFold(text.Subject(it.Title), "automatic reply", "auto reply", "auto-reply", "autoreply", "auto:", "out of office", "out of the office",
			"undeliverable", "undelivered mail", "delivery status notification", "automatische antwort", "abwesenheitsnotiz", "unzustellbar",
			"réponse automatique", "respuesta automática", "risposta automatica", "resposta automática", "automatisch antwoord", "otomatik yanıt", "自動応答", "自动答复")
}

// ReadAt returns the item as read at a moment. One that has no time gets that one.
func (it Item) ReadAt(now time.Time) Item {
	const wrongZone = 14 * time.Hour // how far ahead an honest clock can be
	if it.Time.IsZero() {
		it.Time = now.Truncate(time.Second)
	}
	it.Postdated = it.Event == nil && it.Time.After(now.Add(wrongZone))
	return it
}

// IsAmong reports whether one of some marks is the item's identity or its digest.
func (it Item) IsAmong(marks []string) bool {
	return slices.Contains(marks, it.Identity) || slices.Contains(marks, it.Digest)
}
