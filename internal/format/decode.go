package format

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

const checkOriginal = "it was kept, but check its text against the original"

var errInvalidBytes = fault.Failed("has bytes that are not valid text", checkOriginal)

// decodeText always returns clean text; the error is a warning. Undeclared
// text that is not UTF-8 is read as Windows-1252, as mail programs do.
func decodeText(data []byte, label string) (text string, warning error) {
	switch label = strings.ToLower(label); label {
	case "utf-8", "utf8":
	case "", "us-ascii", "ascii":
		if !utf8.Valid(data) {
			warning = errInvalidBytes
			data = rescueBytes(data)
		}
	default:
		if enc, name := charset.Lookup(label); enc == nil || name == "replacement" {
			warning = fault.Failed(fmt.Sprintf("has the unknown charset %.40q", label), checkOriginal)
			data = rescueBytes(data)
		} else if decoded, err := enc.NewDecoder().Bytes(data); err == nil {
			if data = decoded; bytes.Contains(data, []byte("\uFFFD")) {
				warning = errInvalidBytes
			}
		}
	}
	text = string(data)
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		text, warning = clean(text), errInvalidBytes
	}
	return strings.TrimPrefix(text, byteOrderMark), warning
}

// rescueBytes keeps what is UTF-8 and reads each other byte as Windows-1252.
func rescueBytes(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for len(data) > 0 {
		r, n := utf8.DecodeRune(data)
		if r == utf8.RuneError && n == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		out, data = utf8.AppendRune(out, r), data[n:]
	}
	return out
}

// words decodes a header value with RFC 2047 encoded words.
func (m *message) words(value string) string {
	if strings.Contains(value, "=?") {
		d := mime.WordDecoder{CharsetReader: func(label string, r io.Reader) (io.Reader, error) {
			data, err := io.ReadAll(r)
			return strings.NewReader(m.text(data, label)), err
		}}
		if decoded, err := d.DecodeHeader(value); err == nil {
			value = decoded
		}
	}
	return oneLine(m.text([]byte(value), ""))
}

func (m *message) text(data []byte, label string) string {
	text, warning := decodeText(data, label)
	m.warn(warning)
	return text
}

// untransfer undoes a transfer encoding. The standard readers stop at the first
// stray byte or overlong line, which would lose the rest of the text.
func untransfer(body []byte, encoding string) []byte {
	switch strings.ToLower(encoding) {
	case "base64":
		return decodeBase64(body)
	case "quoted-printable":
		return decodeQuotedPrintable(body)
	}
	return body
}

func decodeBase64(body []byte) []byte {
	if out, err := base64.StdEncoding.AppendDecode(nil, body); err == nil {
		return out
	}
	var out, run []byte
	flush := func() {
		out, _ = base64.RawStdEncoding.AppendDecode(out, run) // keeps what precedes a fault
		run = run[:0]
	}
	for line := range bytes.Lines(body) {
		if bytes.HasPrefix(line, []byte("--")) || bytes.HasPrefix(line, []byte("__")) {
			break // a list's footer, added without encoding
		}
		for _, c := range line {
			if c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '+' || c == '/' {
				run = append(run, c)
			} else if c == '=' {
				flush()
			}
		}
	}
	flush()
	return out
}

func decodeQuotedPrintable(body []byte) []byte {
	out := make([]byte, 0, len(body))
	for {
		plain, rest, found := bytes.Cut(body, []byte("="))
		if out = append(out, plain...); !found {
			return out
		}
		var b [1]byte
		if n, _ := hex.Decode(b[:], rest[:min(2, len(rest))]); n == 1 {
			out, body = append(out, b[0]), rest[2:]
		} else if next := bytes.TrimLeft(rest, " \t\r"); len(next) == 0 || next[0] == '\n' {
			body = next[min(1, len(next)):]
		} else {
			out, body = append(out, '='), rest
		}
	}
}

func unixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// unflow joins the soft-wrapped lines of format=flowed text (RFC 3676).
func unflow(text string, deleteSpace bool) string {
	var b strings.Builder
	open := -1 // the quote depth of the line being continued
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = strings.TrimPrefix(content, " ")
		if open >= 0 && (open != depth || content == "-- ") {
			b.WriteByte('\n')
			open = -1
		}
		if open < 0 && depth > 0 {
			b.WriteString(line[:depth] + " ")
		}
		if strings.HasSuffix(content, " ") && content != "-- " {
			if open = depth; deleteSpace {
				content = content[:len(content)-1]
			}
			b.WriteString(content)
			continue
		}
		open = -1
		b.WriteString(content)
		b.WriteByte('\n')
	}
	return b.String()
}
