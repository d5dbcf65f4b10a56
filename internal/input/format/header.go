package format

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-message/textproto"
	"github.com/jhillyerd/enmime/v2/mediatype"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// fields are the header of a message or of one MIME part.
type fields interface{ Get(name string) string }

type header struct{ textproto.Header }

// maxHeader is far above what mail servers pass on. A field takes a hundred times its size in memory.
const maxHeader = 1 << 20

var errLongHeader = fault.TooLarge("its header is larger than the limit of 1 MiB", "put a blank line between the header and the text")

// openMessage reads a message's header, and returns the body after it.
func openMessage(message io.Reader) (*header, *bufio.Reader, error) {
	limited := &io.LimitedReader{R: message, N: maxHeader + 1}
	body := bufio.NewReaderSize(limited, 1024)
	h, err := readHeader(body)
	if limited.N == 0 && body.Buffered() == 0 {
		err = errLongHeader
	}
	limited.N = math.MaxInt64
	return h, body, err
}

// readHeader returns the fields before a malformed line along with its fault.
func readHeader(r *bufio.Reader) (*header, error) {
	h, err := textproto.ReadHeader(r)
	if err != nil {
		err = fault.Failed(fmt.Sprintf("its header cannot be read (%.120s)", oneLine(err.Error())),
			"mend that line, or put a blank line before it if it starts the text")
	}
	return &header{h}, err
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

// isAutoReply tells an absence notice, a bounce or a receipt from mail that a program sends on purpose, such as an invoice.
func (h *header) isAutoReply() bool {
	has := func(field, word string) bool { return strings.Contains(strings.ToLower(h.Get(field)), word) }
	return has("Auto-Submitted", "auto-replied") || has("Precedence", "auto_reply") || has("Content-Type", "multipart/report") ||
		h.count("X-Autoreply", "X-Autorespond", "X-Failed-Recipients") > 0 || has("X-MS-Exchange-Generated-Message-Source", "mailbox rules")
}

func looksLikeMessage(head []byte) bool {
	h, _ := readHeader(bufio.NewReader(bytes.NewReader(bytes.TrimLeft(head, " \t\r\n"))))
	return h.isMail() && h.count("From", "To", "Date", "Subject", "Message-Id", "Received", "Return-Path", "Delivered-To") >= 2
}

// opensWithMessage is the stricter test for text that is usually not mail.
func opensWithMessage(text []byte) bool {
	h, _ := readHeader(bufio.NewReader(bytes.NewReader(text)))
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
	var labelled []string
	if strings.Contains(value, "*=") {
		labelled = nameCharset().FindStringSubmatch(value)
	}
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
