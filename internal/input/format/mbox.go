package format

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

var (
	errTruncated = fault.Failed("is truncated: the file ends in the middle of it", "copy or export the mailbox again")
	errOpenEnd   = fault.Failed("may be truncated: the file ends in the middle of a line", "it was kept; export the mailbox again if text is missing")
)

var separatorDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\w{3} +\d\d?|\d\d? \w{3} \d{4}) +\d\d?:\d\d(?::\d\d)?(?: +(?:[-+]?\d{4}|[A-Z]{1,5}))*(?: remote from \S+)?$`)
})

// separator reports whether line has the form of an mbox separator, and
// returns its date if it has one.
func separator(line []byte) (date []byte, ok bool) {
	rest, ok := bytes.CutPrefix(line, []byte("From "))
	if !ok || len(rest) > 1000 {
		return nil, false
	}
	rest = bytes.TrimRight(rest, " \t\r\n")
	for i := len(rest) - 5; i >= 0; i-- {
		if rest[i] == ' ' && bytes.IndexByte([]byte("MTWFS"), rest[i+1]) >= 0 && separatorDate().Match(rest[i:]) {
			return rest[i+1:], true
		}
	}
	if bytes.IndexByte(rest, ' ') >= 0 {
		return nil, false
	}
	return nil, bytes.IndexByte(rest, '@') > 0 || string(rest) == "-" || string(rest) == "MAILER-DAEMON"
}

func looksLikeMbox(head []byte) bool {
	line, rest := cutLine(bytes.TrimLeft(head, " \t\r\n"))
	return bytes.HasPrefix(line, []byte("From ")) && looksLikeMessage(rest)
}

// startsMessage tells a separator from a body line by its form and by the
// header field that must follow it.
func (in *input) startsMessage(line []byte, afterBlank bool) bool {
	if !bytes.HasPrefix(line, []byte("From ")) {
		return false
	}
	date, ok := separator(line)
	next, err := in.Peek(2048)
	if !ok {
		// Exporters spell the line in many ways, so a full header also counts.
		return afterBlank && bytes.ContainsRune(line, '@') && bytes.ContainsAny(line, "0123456789") && opensWithMessage(next)
	}
	first, _ := cutLine(next)
	if isField(first) {
		return date != nil || afterBlank && looksLikeMessage(next)
	}
	endsHere := err != nil && len(first) == len(next)
	return date != nil && (endsHere || afterBlank && len(first) > 0 && isBinary(first))
}

func cutMbox(in *input, emit func(Part) bool) {
	splitMbox(in, 0, func([]byte) {}, func(p Part, _ bool) bool { return emit(p) })
}

// splitMbox numbers the messages from n+1. When one is emitted, passed has had
// every line up to its end, and no more.
func splitMbox(in *input, n int, passed func(line []byte), emit func(p Part, last bool) bool) {
	var (
		buf        []byte
		afterBlank = true
		oversize   bool
		junk       = isJunkMbox(in.name)
	)
	flush := func(raw []byte, last bool, readErr error) bool {
		if !oversize && readErr == nil && len(bytes.TrimSpace(raw)) == 0 {
			return true
		}
		n++
		where := in.name + ": message " + strconv.Itoa(n)
		switch {
		case oversize:
			return emit(failed(where, errTooLarge), last)
		case readErr != nil:
			return emit(failed(where, cutShort(readErr)), last)
		}
		raw, o := bytes.Clone(raw), in.options.Filed(junk)
		return emit(Part{Where: where, Size: len(raw), parse: func() Result { return parseMboxMessage(raw, last, o) }}, last)
	}
	for {
		start := len(buf)
		var err error
		buf, err = in.appendLine(buf)
		line := buf[start:]
		blank := len(line) <= 2 && len(bytes.TrimSpace(line)) == 0
		if in.startsMessage(line, afterBlank) {
			if !flush(buf[:start], false, nil) {
				return
			}
			buf, oversize = append(buf[:0], line...), false
			line = buf
		} else if oversize || len(buf) > maxBytes {
			buf, oversize = buf[:0], true
		}
		afterBlank = blank
		passed(line)
		if errors.Is(err, io.EOF) {
			flush(buf, true, nil)
			return
		} else if err != nil {
			flush(buf, true, err)
			return
		}
	}
}

func parseMboxMessage(raw []byte, last bool, o Options) Result {
	raw, delivered, separated := cutSeparator(raw, o)
	m, err := parseMessage(unescapeFrom(raw), o)
	if last && separated && !bytes.HasSuffix(raw, []byte("\n\n")) && !bytes.HasSuffix(raw, []byte("\n\r\n")) {
		headerEnds := bytes.Contains(raw, []byte("\n\n")) || bytes.Contains(raw, []byte("\n\r\n"))
		if !headerEnds || m.unclosed {
			return Result{Err: errTruncated}
		}
		if !bytes.HasSuffix(raw, []byte("\n")) {
			m.warn(errOpenEnd)
		}
	}
	return m.result(delivered, err)
}

// cutSeparator removes a leading "From " line and returns its date.
func cutSeparator(raw []byte, o Options) (rest []byte, delivered time.Time, found bool) {
	raw = bytes.TrimLeft(raw, " \t\r\n")
	line, rest := cutLine(raw)
	if isField(line) || !bytes.HasPrefix(line, []byte("From ")) {
		return raw, time.Time{}, false
	}
	if date, _ := separator(line); date != nil {
		delivered = mailTime(string(date), o.zone())
	}
	return rest, delivered, true
}

// unescapeFrom takes one ">" from each line that is ">"s and then "From ".
func unescapeFrom(raw []byte) []byte {
	if !bytes.Contains(raw, []byte(">From ")) {
		return raw
	}
	out := make([]byte, 0, len(raw))
	for line := range bytes.Lines(raw) {
		if line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")) {
			line = line[1:]
		}
		out = append(out, line...)
	}
	return out
}

// An MboxMark is a place between two messages, with a checksum of all before it.
// It is stored, so its fields are never renamed.
type MboxMark struct {
	Offset   int64  `json:"offset"`
	Messages int    `json:"messages"`
	Sum      uint32 `json:"sum"`
}

func (m *MboxMark) pass(line []byte) {
	m.Offset += int64(len(line))
	// Thunderbird rewrites these in place whenever a message is read or tagged.
	if !bytes.HasPrefix(line, []byte("X-Mozilla-")) {
		m.Sum = crc32.Update(m.Sum, crc32.IEEETable, line)
	}
}

// Holds reports whether an mbox is as it was up to the mark, and has only whole new messages after it.
func (m MboxMark) Holds(mbox io.ReaderAt) bool {
	in := input{Reader: bufio.NewReaderSize(io.NewSectionReader(mbox, 0, m.Offset), 64<<10)}
	found := MboxMark{Messages: m.Messages}
	var line []byte
	for err := error(nil); err == nil; found.pass(line) {
		line, err = in.appendLine(line[:0])
	}
	next := make([]byte, 64)
	n, _ := mbox.ReadAt(next, m.Offset)
	next = bytes.TrimLeft(next[:n], "\r\n")
	return found == m && mayStartSeparator(next)
}

// mayStartSeparator allows for a "From " of which little or nothing is written yet.
func mayStartSeparator(text []byte) bool {
	const word = "From "
	n := min(len(text), len(word))
	return string(text[:n]) == word[:n]
}

// SniffMbox reports whether r is an mbox or empty, and whether it is bare: not
// compressed or re-encoded, so that it can be read from a mark.
func SniffMbox(r io.ReaderAt) (isMbox, bare bool) {
	raw := make([]byte, headBytes)
	n, _ := r.ReadAt(raw, 0)
	start := bytes.TrimLeft(raw[:n], " \t\r\n")
	if looksLikeMbox(start) || mayStartSeparator(start) && !bytes.Contains(bytes.TrimSpace(start), []byte("\r")) {
		return true, true
	}
	unwrapped, err := unwrap(io.NewSectionReader(r, 0, maxBytes))
	if err != nil {
		return false, false
	}
	head, _ := unwrapped.Peek(headBytes)
	return looksLikeMbox(head), false
}

// MboxFrom cuts a bare mbox, which r gives from the mark on, and yields each message with the mark after it.
func MboxFrom(path string, r io.Reader, mark MboxMark, o Options, yield func(p Part, after MboxMark, last bool) bool) {
	in := &input{Reader: bufio.NewReaderSize(r, headBytes), origin: origin{name: path, options: o}}
	splitMbox(in, mark.Messages, mark.pass, func(p Part, last bool) bool {
		mark.Messages++
		p.location = clean(path)
		return yield(p, mark, last)
	})
}
