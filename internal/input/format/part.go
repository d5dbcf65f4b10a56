// Package format turns files into items. Walk cuts a file into parts, in order
// and in bounded memory, and the parts can then be parsed in parallel.
package format

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// maxBytes limits one message, line, note, feed or document, after decompression.
const maxBytes = 64 << 20

// Options say how to read.
type Options struct {
	WithJunk    bool // read spam, trash and drafts too
	Outline     bool // give each document's outline too
	filedAsJunk bool
	attached    bool   // the input is part of a message
	depth       int    // of the zips and attachments around the input
	room        *int64 // the bytes that those may still unpack to

	Source string         // overrides each item's Source
	Zone   *time.Location // for times without a zone; UTC if nil

	Rename func(source string) string // if set, changes the source that a JSON line names
}

func (o Options) sourceOr(fallback string) string {
	if s := oneLine(o.Source); s != "" {
		return s
	}
	return fallback
}

func (o Options) zone() *time.Location {
	if o.Zone == nil {
		return time.UTC
	}
	return o.Zone
}

// A Part is one message, line, feed or document, cut out but not yet parsed.
type Part struct {
	Where    string // such as "inbox.mbox: message 12"
	Size     int    // bytes it holds in memory
	Progress int64  // on-disk bytes of the input it accounts for

	location string
	unknown  bool // a file of no known kind, found in a folder
	parse    func() Result
}

// A Result is what a Part held. Each warning and error is one line that names
// the place, the cause and a remedy.
type Result struct {
	Items    []item.Item
	Warnings []error
	Err      error
	Outline  []item.Block // of a document, if that was asked for
	Junk     bool         // it is spam, trash or a draft, and was left out
	Unread   string       // the identity of the event that Err is about, if it is one
}

// Parse reads the part. It may be called from any goroutine and never panics.
func (p Part) Parse() (r Result) {
	defer func() {
		if cause := recover(); cause != nil {
			r = Result{Err: at(p.Where, readerFault(cause))}
		}
	}()
	if p.parse == nil {
		return Result{}
	}
	r = p.parse()
	for i := range r.Items {
		r.Items[i].Location = p.location
		uncolour(&r.Items[i])
	}
	for i, w := range r.Warnings {
		r.Warnings[i] = at(p.Where, w)
	}
	if r.Err != nil {
		r.Err = at(p.Where, r.Err)
	}
	return r
}

func readerFault(cause any) error {
	return fault.Failed(fmt.Sprint("the reader failed: ", cause), "please report this as a bug")
}

// ready makes a part of an item that needs no more parsing.
func ready(where string, it item.Item) Part {
	return Part{Where: where, Size: len(it.Text), parse: func() Result { return Result{Items: []item.Item{it}} }}
}

// Unknown reports whether the part stands for a file of no known kind.
func (p Part) Unknown() bool { return p.unknown }

func failed(where string, err error) Part {
	return Part{Where: where, parse: func() Result { return Result{Err: err} }}
}

func skipped(where string, why error) Part {
	return Part{Where: where, parse: func() Result { return Result{Warnings: []error{why}} }}
}

// at puts the place before an error, and gives a foreign error a remedy.
func at(where string, err error) error {
	f, ok := errors.AsType[*fault.Error](err)
	switch {
	case ok:
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(where, "://"):
		f = &fault.Error{Code: fault.CodeNotFound, Cause: "is an address, not a file", Remedy: "save it first, or give it to `source add`"}
	case errors.Is(err, fs.ErrNotExist):
		f = &fault.Error{Code: fault.CodeNotFound, Cause: "no such file or folder", Remedy: "check the path"}
	default:
		if p, ok := errors.AsType[*fs.PathError](err); ok {
			err = p.Err
		}
		f = &fault.Error{Code: fault.CodeFailed, Cause: "cannot be read: " + err.Error(), Remedy: "check the file and its permissions"}
	}
	return &fault.Error{Code: f.Code, Cause: printable(where + ": " + f.Cause), Remedy: f.Remedy}
}

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, s)
}

func oneLine(s string) string { return strings.Join(strings.Fields(clean(s)), " ") }

// clean makes s valid UTF-8 without NUL.
func clean(s string) string {
	if !utf8.ValidString(s) { // which is far quicker to ask
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	return strings.ReplaceAll(s, "\x00", "")
}
