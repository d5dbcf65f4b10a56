package format

import (
	"bufio"
	"bytes"
	"hash/crc32"
	"io"
)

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
	in := &input{bufio.NewReaderSize(r, headBytes), origin{name: path, options: o}}
	splitMbox(in, mark.Messages, mark.pass, func(p Part, last bool) bool {
		mark.Messages++
		p.location = clean(path)
		return yield(p, mark, last)
	})
}
