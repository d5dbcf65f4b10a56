package format

import (
	"bytes"
	"mime"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// A header is a block of mail fields. It points into the message and, unlike
// the libraries' strict readers, passes over a malformed line.
type header []field

type field struct{ name, value []byte }

// parseHeader also reports whether it found where the header ends.
func parseHeader(raw []byte) (h header, body []byte, ended bool) {
	h = make(header, 0, 16)
	for len(raw) > 0 {
		line, rest := cutLine(raw)
		if len(line) == 0 {
			return h, rest, true
		}
		name, value, ok := cutField(line)
		if !ok {
			next, _ := cutLine(rest)
			if _, _, resumes := cutField(next); len(h) == 0 || !resumes {
				return h, raw, len(rest) > 0 // the blank line is missing
			}
			raw = rest
			continue
		}
		start, end := len(line)-len(value), len(line)
		for len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t') {
			_, rest = cutLine(rest)
			end = len(raw) - len(rest)
		}
		h, raw = append(h, field{name, raw[start:end]}), rest
	}
	return h, nil, false
}

func cutLine(data []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(data, []byte("\n"))
	return bytes.TrimRight(line, "\r"), rest
}

func cutField(line []byte) (name, value []byte, ok bool) {
	name, value, ok = bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	for _, c := range name {
		if c <= ' ' || c > '~' || c == '"' || c == '{' {
			return nil, nil, false
		}
	}
	return name, value, ok && len(name) > 0
}

// get returns the first field of that name, unfolded.
func (h header) get(name string) string {
	for _, f := range h {
		if len(f.name) == len(name) && strings.EqualFold(string(f.name), name) {
			value := bytes.TrimSpace(f.value)
			if bytes.IndexByte(value, '\n') >= 0 {
				value = bytes.Join(bytes.Fields(value), []byte(" "))
			}
			return string(value)
		}
	}
	return ""
}

func (h header) count(names ...string) (n int) {
	for _, name := range names {
		if h.get(name) != "" {
			n++
		}
	}
	return n
}

func (h header) isMail() bool {
	return h.count("From", "Message-ID", "Received", "Return-Path", "Delivered-To", "Subject", "MIME-Version") > 0
}

func (h header) isBulk() bool {
	switch strings.ToLower(h.get("Precedence")) {
	case "bulk", "list", "junk":
		return true
	}
	for _, f := range h {
		if len(f.name) > 5 && bytes.EqualFold(f.name[:5], []byte("List-")) {
			return true
		}
	}
	return h.get("Mailing-List") != ""
}

func looksLikeMessage(head []byte) bool {
	h, _, _ := parseHeader(bytes.TrimLeft(head, " \t\r\n"))
	return h.isMail() && h.count("From", "To", "Date", "Subject", "Message-ID", "Received", "Return-Path", "Delivered-To") >= 2
}

// opensWithMessage is the stricter test for text that is usually not mail.
func opensWithMessage(text []byte) bool {
	h, _, _ := parseHeader(text)
	return h.get("From") != "" && h.count("Subject", "Date") > 0
}

var looseParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w-]+)(\*\d+)?(\*)?\s*=\s*(?:"([^"]*)"?|([^;]*))`)
})

// typed splits a field such as Content-Type into its value and parameters.
func (h header) typed(name string) (string, map[string]string) {
	v := h.get(name)
	kind, rest, _ := strings.Cut(v, ";")
	kind = strings.ToLower(strings.TrimSpace(kind))
	if rest == "" {
		return kind, nil
	}
	if _, params, err := mime.ParseMediaType(v); err == nil && !strings.Contains(rest, "*=") {
		return kind, params
	}
	// The standard reader gives up on unquoted spaces and on charsets but UTF-8.
	params, charsets := map[string]string{}, map[string]string{}
	for _, m := range looseParameter().FindAllStringSubmatch(rest, 200) {
		key, value := strings.ToLower(m[1]), m[4]+strings.TrimSpace(m[5])
		if m[3] != "" {
			if p := strings.SplitN(value, "'", 3); len(p) == 3 {
				charsets[key], value = p[0], p[2]
			}
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = unescaped
			}
		}
		if m[2] != "" && m[2] != "*0" {
			value = params[key] + value
		}
		params[key] = value
	}
	for key, label := range charsets {
		params[key], _ = decodeText([]byte(params[key]), label)
	}
	return kind, params
}
