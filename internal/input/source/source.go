// Package source reads live sources: a cursor goes in, and parts come out. It
// never writes to a source, and fetches only the addresses that it is given.
package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A Kind is a way to read.
type Kind string

// The kinds of source.
const (
	IMAP     Kind = "imap"
	Maildir  Kind = "maildir"
	Mbox     Kind = "mbox"
	Folder   Kind = "folder"
	Feed     Kind = "feed"
	Calendar Kind = "calendar"
	Page     Kind = "page"
	Git      Kind = "git"
)

// Kinds lists them all.
var Kinds = []string{string(IMAP), string(Maildir), string(Mbox), string(Folder), string(Feed), string(Calendar), string(Page), string(Git)}

// KindsAndProviders lists all that can be typed as a kind.
func KindsAndProviders() (names []string) {
	for _, p := range Providers {
		names = append(names, p.Name)
	}
	return append(names, Kinds...)
}

// A Spec says what to read. It is stored, so it holds no password, and its fields are never renamed.
type Spec struct {
	Name     string `json:"name"` // becomes each item's source
	Kind     Kind   `json:"kind"`
	Location string `json:"location"`

	User     string            `json:"user,omitempty"`
	Password credential.Ref    `json:"password_from,omitzero"`
	OAuth    bool              `json:"oauth,omitempty"`   // the password is a bearer token
	Client   credential.Client `json:"client,omitzero"`   // if set, Password keeps a sign-in that gives such tokens
	CAFile   string            `json:"ca_file,omitempty"` // certificates to trust beside the system's

	Mailboxes []string  `json:"mailboxes,omitempty"`
	WithJunk  bool      `json:"with_junk,omitempty"`
	Ignore    []string  `json:"ignore,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	// ReceivedSince is the usual window of a mailbox that was given no Since.
	ReceivedSince time.Time `json:"received_since,omitzero"`
	AllMail       bool      `json:"all_mail,omitempty"` // it has neither
	Select        string    `json:"select,omitempty"`   // the part of a page to watch, in CSS

	UsualName string `json:"-"` // if it is given none

	// PublicOnly confines the source to public web addresses, whoever reads it.
	PublicOnly bool `json:"public_only,omitempty"`
}

// Surroundings are what a reader needs besides its Spec.
type Surroundings struct {
	Now func() time.Time
	// Transport carries HTTP requests, or is nil for the usual one.
	Transport http.RoundTripper
}

// ReadsFiles reports whether the source is a folder or a mailbox on this machine.
func (s Spec) ReadsFiles() bool { return s.Kind == Folder || s.Kind == Maildir || s.Kind == Mbox }

// IsFetched reports whether the source is one document, which anyone may be able to fetch.
func (s Spec) IsFetched() bool { return s.Kind == Feed || s.Kind == Calendar || s.Kind == Page }

func (s Spec) formatOptions(around Surroundings) format.Options {
	return format.Options{Source: s.Name, WithJunk: s.WithJunk, Zone: around.Now().Location()}
}

// A Step is one advance in a read. Any of its fields may be set, and all are stored in one transaction.
type Step struct {
	Part *format.Part
	// File is the file or message that Part comes from, if the cursor will pass it over even though it cannot be read.
	File string
	// Backlog, if set, is how many older messages are still to be read.
	Backlog *int
	// Cursor covers this step and all before it.
	Cursor json.RawMessage
	// Whole says that this read has given every event that the calendar has, so the others were deleted.
	Whole bool
	// Moved is the address at which the source now is, for good.
	Moved string
}

// A Reader reads one source.
type Reader interface {
	// Read yields what is new since the cursor, which is nil at first, until yield returns false.
	Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error
	// Test reaches the source and says in a line what is there.
	Test(ctx context.Context) (string, error)
}

// A Watcher is a Reader that can say when there may be something new.
type Watcher interface {
	// Watch calls changed once it is watching, and then on each change, until ctx ends or it fails.
	Watch(ctx context.Context, changed func()) error
}

// A Delay is a failure after which the server asked not to be tried for a time, or ever.
type Delay struct {
	error
	For  time.Duration
	Gone bool
}

func (d Delay) Unwrap() error { return d.error }

// A kindOfSource checks a Spec, puts its location in a lasting form, and opens a Reader. Neither touches the network.
type kindOfSource struct {
	settle func(Spec) (Spec, error)
	open   func(Spec, Surroundings) Reader
}

func kindOf(k Kind) (kindOfSource, error) {
	switch k {
	case IMAP:
		return kindOfSource{settleIMAP, openIMAP}, nil
	case Maildir, Mbox, Folder:
		return kindOfSource{settleFiles, openFiles}, nil
	case Feed:
		return kindOfSource{settleFeed, openFeed}, nil
	case Calendar:
		return kindOfSource{settleCalendar, openCalendar}, nil
	case Page:
		return kindOfSource{settlePage, openPage}, nil
	case Git:
		return kindOfSource{settleGit, openGit}, nil
	}
	return kindOfSource{}, fault.Invalid(fmt.Sprintf("%q is not a kind of source", k), "use one of "+strings.Join(KindsAndProviders(), ", "))
}

// Settle checks a Spec as it was typed, and returns the form to store. It gives one with no name a likely name.
func Settle(s Spec) (Spec, error) {
	k, err := kindOf(s.Kind)
	if err = cmp.Or(err, s.CheckReach()); err != nil {
		return s, err
	}
	if s.Select != "" && s.Kind != Page {
		return s, fault.Invalid("only a page has parts to select", "leave out --select")
	}
	return k.settle(s)
}

// Open returns the Reader for a settled Spec.
func Open(s Spec, around Surroundings) (Reader, error) {
	k, err := kindOf(s.Kind)
	if err = cmp.Or(err, s.CheckReach()); err != nil {
		return nil, err
	}
	return k.open(s, around), nil
}

var errNotPublic = fault.Refused("only the server's operator can add a source at a loopback or private address", "give a public address, or ask them to add it")

// CheckReach refuses a PublicOnly source that plainly reaches further. It touches no file and no network.
func (s Spec) CheckReach() error {
	if !s.PublicOnly {
		return nil
	}
	if _, err := kindOf(s.Kind); err != nil {
		return err
	}
	switch {
	case s.Kind == IMAP || s.Password != (credential.Ref{}) || s.User != "" || s.OAuth || s.CAFile != "":
		return fault.Refused("only the server's operator can add a source that needs a password or a certificate file", "ask them to")
	case !s.IsFetched() || !isAddress(s.Location):
		return fault.Refused("only the server's operator can add a source that reads the server's files", "give a feed's or a calendar's https:// address, or ask them to add it")
	}
	u, err := webAddress(s.Location)
	if err == nil && netaddr.PrivateHost(u.Hostname()) {
		return errNotPublic
	}
	return err
}
