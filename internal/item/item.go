// Package item defines one thing the Mind has read, and which of its words
// are its author's own.
package item

import "time"

// An Item is one message, feed entry, calendar series or document. Its strings
// are valid UTF-8 without NUL, and all of them are untrusted.
type Item struct {
	// ID and Version are given by the store. ID stays the same across versions.
	ID      int64
	Version int

	// Identity is the same for every version of one thing, and Digest is the
	// same only for one version of it. Both are short hashes set by the reader.
	Identity string
	Digest   string

	ExternalID string // Message-ID without its brackets, GUID, UID or JSON id
	Source     string // a short name such as "email"
	Location   string // the file it was read from, if any
	Title      string
	Author     string    // "Name <address>", or whichever is known
	Time       time.Time // when it was written, in its own zone; zero if unknown
	Thread     string
	Text       string // the whole visible text, quoted replies included

	Attachments []Attachment
	Bulk        bool // sent through a list or a bulk mailer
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
