package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// maxLineBytes leaves room for the largest item, escaped, with earlier versions.
const maxLineBytes = 512 << 20

// Begins reports whether the first bytes of a file are those of an export.
func Begins(head []byte) bool { return formatOf(head) != 0 }

func formatOf(head []byte) int {
	var h header
	_ = json.NewDecoder(bytes.NewReader(head)).Decode(&h) // anything else has no format
	return h.Format
}

// Bad is the fault for a line that cannot be taken.
func Bad(number int, cause string) error {
	return fault.Failed(fmt.Sprintf("line %d: %s", number, cause), "nothing was imported; mend that line, or export again")
}

// Read passes each checked line of an export to take, with its number. Only a
// nil result says that the export was whole.
func Read(r io.Reader, take func(number int, line Line) error) error {
	in := bufio.NewReaderSize(r, 64<<10)
	reading := reading{take: take, seqs: map[int64]bool{}, items: map[int64]bool{}, keys: map[string]bool{}}
	for number := 1; ; number++ {
		line, err := readLine(in, maxLineBytes)
		switch {
		case errors.Is(err, bufio.ErrTooLong):
			return fault.TooLarge(fmt.Sprintf("line %d is over the limit of 512 MiB", number), "nothing was imported")
		case err != nil && !errors.Is(err, io.EOF):
			return cutShort(number, err.Error())
		case len(line) == 0 && reading.ended:
			return nil
		case len(line) == 0:
			return cutShort(number-1, "it has no closing line")
		}
		if text := bytes.TrimSpace(line); len(text) > 0 {
			if err := reading.next(number, text); err != nil {
				return err
			}
		}
	}
}

// readLine returns a line with its end, which is valid until the next read.
// A long one is held in pieces until it is known to fit.
func readLine(in *bufio.Reader, most int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := in.ReadSlice('\n')
		switch size += len(piece); {
		case size > most:
			return nil, bufio.ErrTooLong
		case errors.Is(err, bufio.ErrBufferFull):
			pieces = append(pieces, bytes.Clone(piece))
		case pieces == nil:
			return piece, err
		default:
			return bytes.Join(append(pieces, piece), nil), err
		}
	}
}

func cutShort(number int, why string) error {
	return fault.Failed(fmt.Sprintf("the export is truncated or damaged at line %d (%s)", number, why), "nothing was imported; copy or export it again")
}

// A reading is what the lines so far have established.
type reading struct {
	take         func(int, Line) error
	begun, ended bool
	referring    bool // the items and revisions are over
	lines        int
	seqs, items  map[int64]bool
	keys         map[string]bool
}

func (r *reading) next(number int, text []byte) error {
	switch {
	case !r.begun:
		r.begun = true
		return checkHeader(text)
	case r.ended:
		return Bad(number, "there is more after the closing line")
	case !utf8.Valid(text):
		return Bad(number, "it is not UTF-8")
	}
	var line struct {
		Line
		End *closing `json:"end"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // dropping one would lose it
	switch err := decoder.Decode(&line); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutShort(number, "the line stops short")
	case err != nil:
		return Bad(number, strings.TrimPrefix(err.Error(), "json: "))
	case decoder.InputOffset() < int64(len(text)):
		return Bad(number, "there is more after its object")
	case line.End != nil && line.Line == Line{}:
		if r.ended = true; line.End.Lines != r.lines {
			return fault.Failed(fmt.Sprintf("line %d: the export should have %d lines before its closing one, and has %d", number, line.End.Lines, r.lines),
				"nothing was imported; if you added or removed lines, correct that number")
		}
		return nil
	}
	if problem := r.check(line.Line); problem != "" {
		return Bad(number, problem)
	}
	r.lines++
	return r.take(number, line.Line)
}

func checkHeader(text []byte) error {
	switch format := formatOf(text); {
	case format < 1:
		return fault.Failed("this is not an export of a Mind", "`ingest` reads mail, documents and other JSON Lines")
	case format > Format:
		return fault.Failed(fmt.Sprintf("this export was written by a newer mindful-harness (format %d; this one reads up to %d)", format, Format),
			"upgrade mindful-harness")
	}
	return nil
}
