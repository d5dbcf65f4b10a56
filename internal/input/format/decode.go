package format

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	gomessage "github.com/emersion/go-message"
	"golang.org/x/net/html/charset"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const checkOriginal = "it was kept, but check its text against the original"

var errInvalidBytes = fault.Failed("has bytes that are not valid text", checkOriginal)

// decodeText always returns clean text; the error is a warning. Mail often
// says ASCII of text that is not, so that label counts as none.
func decodeText(data []byte, label string) (text string, warning error) {
	enc, name := charset.Lookup(label)
	if label == "" || strings.HasSuffix(strings.ToLower(label), "ascii") {
		enc = nil
	} else if enc == nil || name == "replacement" {
		enc, warning = nil, fault.Failed(fmt.Sprintf("has the unknown charset %.40q", label), checkOriginal)
	}
	if enc == nil && !utf8.Valid(data) {
		enc, _, _ = charset.DetermineEncoding(data, "")
		warning = fault.Failed("does not name a known charset, so one was assumed", checkOriginal)
	}
	if enc != nil && name != "utf-8" {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil || bytes.Contains(data, []byte("\uFFFD")) {
			warning = errInvalidBytes
		}
	}
	if text = clean(string(data)); text != string(data) {
		warning = errInvalidBytes
	}
	return strings.TrimPrefix(text, byteOrderMark), warning
}

func (m *message) text(data []byte, label string) string {
	text, warning := decodeText(data, label)
	m.warn(warning)
	return text
}

func (m *message) wordDecoder() *mime.WordDecoder {
	return &mime.WordDecoder{CharsetReader: func(label string, r io.Reader) (io.Reader, error) {
		data, err := io.ReadAll(r)
		return strings.NewReader(m.text(data, label)), err
	}}
}

// words decodes a header value with RFC 2047 encoded words.
func (m *message) words(value string) string {
	value, err := m.wordDecoder().DecodeHeader(value)
	m.damaged(err)
	return oneLine(m.text([]byte(value), ""))
}

// decoded undoes a part's transfer encoding.
func (m *message) decoded(h fields, body io.Reader) io.Reader {
	var only gomessage.Header
	only.Set("Content-Transfer-Encoding", h.Get("Content-Transfer-Encoding"))
	e, err := gomessage.New(only, body)
	m.damaged(err)
	return e.Body
}

func (m *message) content(h fields, body io.Reader) []byte {
	var raw bytes.Buffer
	raw.Grow(min(len(m.raw)+bytes.MinRead, ordinaryMessage))
	_, err := io.Copy(&raw, body)
	m.damaged(err)
	if e := h.Get("Content-Transfer-Encoding"); e == "" || e == "7bit" || e == "8bit" {
		return raw.Bytes()
	}
	// The buffer's size is the longest quoted-printable line that can be read.
	data, err := io.ReadAll(m.decoded(h, bufio.NewReaderSize(&raw, raw.Len()+1)))
	m.damaged(err)
	return data
}

func (m *message) damaged(err error) {
	if err != nil {
		m.warn(fault.Failed(fmt.Sprintf("is damaged, and text may be missing (%.120s)", oneLine(err.Error())), checkOriginal))
	}
}

func unixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
