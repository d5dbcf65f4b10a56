package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

// A Writer writes an export. The same lines always give the same bytes.
type Writer struct {
	out   *bufio.Writer
	line  bytes.Buffer
	lines int
}

// NewWriter starts an export, which is whole only after Close.
func NewWriter(w io.Writer) *Writer {
	writer := &Writer{out: bufio.NewWriterSize(w, 64<<10)}
	_ = writer.encode(header{Format}) // it only reaches the buffer
	return writer
}

// Write adds one line.
func (w *Writer) Write(line Line) error {
	w.lines++
	return w.encode(line)
}

// Close writes the closing line.
func (w *Writer) Close() error {
	if err := w.encode(map[string]closing{"end": {w.lines}}); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *Writer) encode(value any) error {
	w.line.Reset()
	encoder := json.NewEncoder(&w.line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON escapes only the first 32 control characters, and a terminal obeys others too.
	for rest := w.line.Bytes(); ; {
		i := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && r <= 0xffff && display.Unsafe(r) })
		if i < 0 {
			_, err := w.out.Write(rest) // bufio repeats an earlier error
			return err
		}
		r, size := utf8.DecodeRune(rest[i:])
		fmt.Fprintf(w.out, `%s\u%04x`, rest[:i], r)
		rest = rest[i+size:]
	}
}
