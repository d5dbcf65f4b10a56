// Package item defines one thing the Mind has read, and which of its words
// are its author's own.
package item

import (
	"encoding/json"
	"time"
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
	Event       *Event       `json:"event,omitempty"`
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
