package format

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-message/textproto"
	"github.com/jhillyerd/enmime/v2/mediatype"
)

// fields are the header of a message or of one MIME part.
type fields interface{ Get(name string) string }

type header struct{ textproto.Header }

// parseHeader passes over a malformed line that has fields after it, and
// returns that fault. At any other it takes the text to have begun.
func parseHeader(raw []byte) (h *header, body []byte, malformed error) {
	h = &header{}
	for {
		source := bytes.NewReader(raw)
		r := bufio.NewReaderSize(source, 512)
		read, err := textproto.ReadHeader(r)
		if h.Len() == 0 {
			h.Header = read
		} else {
			for f := read.Fields(); f.Next(); {
				if !h.Has(f.Key()) {
					h.Set(f.Key(), f.Value())
				}
			}
		}
		end := len(raw) - source.Len() - r.Buffered()
		if err == nil {
			return h, raw[end:], malformed
		}
		if next, _ := cutLine(raw[end:]); h.Len() == 0 || !isField(next) {
			return h, raw[lastUnfoldedLine(raw[:end]):], malformed
		}
		raw, malformed = raw[end:], err
	}
}

func lastUnfoldedLine(text []byte) (start int) {
	at := 0
	for line := range bytes.Lines(text) {
		if line[0] != ' ' && line[0] != '\t' {
			start = at
		}
		at += len(line)
	}
	return start
}

func cutLine(data []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(data, []byte("\n"))
	return bytes.TrimRight(line, "\r"), rest
}

func isField(line []byte) bool {
	name, _, ok := bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	return ok && len(name) > 0 && !slices.ContainsFunc(name, func(c byte) bool { return c <= ' ' || c > '~' || c == '"' })
}

func (h *header) count(names ...string) (n int) {
	for _, name := range names {
		if h.Get(name) != "" {
			n++
		}
	}
	return n
}

func (h *header) isMail() bool {
	return h.count("From", "Message-Id", "Received", "Return-Path", "Delivered-To", "Subject", "Mime-Version") > 0
}

func (h *header) isBulk() bool {
	for f := h.Fields(); f.Next(); {
		if strings.HasPrefix(f.Key(), "List-") {
			return true
		}
	}
	return h.Has("Mailing-List") || slices.Contains([]string{"bulk", "list", "junk"}, strings.ToLower(h.Get("Precedence")))
}

func looksLikeMessage(head []byte) bool {
	h, _, _ := parseHeader(bytes.TrimLeft(head, " \t\r\n"))
	return h.isMail() && h.count("From", "To", "Date", "Subject", "Message-Id", "Received", "Return-Path", "Delivered-To") >= 2
}

// opensWithMessage is the stricter test for text that is usually not mail.
func opensWithMessage(text []byte) bool {
	h, _, _ := parseHeader(text)
	return h.Get("From") != "" && h.count("Subject", "Date") > 0
}

var nameCharset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(name(?:\*0)?\*="?)([\w-]*)'`) })

// typed splits a field such as Content-Type into its value and parameters.
func (m *message) typed(value string) (string, map[string]string) {
	const longest = 8 << 10 // mending a value takes time by the square of its length
	if !strings.Contains(value, ";") {
		return strings.ToLower(value), nil
	}
	value = value[:min(len(value), longest)]
	// Go drops an RFC 2231 file name unless it is labelled UTF-8.
	labelled := nameCharset().FindStringSubmatch(value)
	if labelled != nil {
		value = nameCharset().ReplaceAllString(value, "${1}utf-8'")
	}
	kind, params, _, err := mediatype.Parse(value)
	if err != nil {
		m.damaged(err)
		kind, _, _ = strings.Cut(strings.ToLower(value), ";")
	}
	for _, key := range []string{"name", "filename"} {
		if labelled != nil && params[key] != "" {
			params[key], _ = decodeText([]byte(params[key]), labelled[2]) // a bad byte shows in the name
		}
	}
	return kind, params
}
