package format

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

const maxNesting = 50

var (
	errTooDeep  = fault.TooLarge("its MIME nesting is deeper than the limit of 50", "save the inner message as its own file")
	errUnclosed = fault.Failed("may be truncated: its last MIME part is not closed", checkOriginal)
)

// entity returns the readable text of one MIME part, which lies inside depth others.
func (m *message) entity(h fields, body io.Reader, defaultType string, depth int) (string, error) {
	if depth > maxNesting {
		return "", errTooDeep
	}
	mediaType, params := m.typed(h.Get("Content-Type"))
	if !strings.Contains(mediaType, "/") {
		mediaType = defaultType
	}
	if subtype, ok := strings.CutPrefix(mediaType, "multipart/"); ok {
		mark := "--" + params["boundary"]
		// Some archives flatten a message to text and leave its header as it was.
		if mark != "--" && (depth > 0 || bytes.Contains(m.raw, []byte(mark))) {
			if depth == 0 && !bytes.Contains(m.raw, []byte(mark+"--")) {
				m.unclosed = true
				m.warn(errUnclosed)
			}
			return m.multipart(subtype, multipart.NewReader(body, params["boundary"]), depth+1)
		}
		mediaType = "text/plain"
	}
	disposition, dispositionParams := m.typed(h.Get("Content-Disposition"))
	name := m.words(cmp.Or(dispositionParams["filename"], params["name"]))
	inline := disposition != "attachment" && (name == "" || depth == 0)
	switch {
	case mediaType == "message/rfc822" || mediaType == "message/global":
		if name != "" {
			m.attach(name, mediaType, "", nil)
		}
		return m.forwarded(m.decoded(h, body), depth+1)
	case inline && mediaType == "text/html":
		page := m.content(h, body)
		r := renderer{fresh: m.fresh}
		d, err := r.read(m.text(page, pageCharset(page, params["charset"])))
		if r.tables != nil {
			m.withTables = append(m.withTables, d)
		}
		return d.text, err
	case strings.HasSuffix(mediaType, "pkcs7-mime") || strings.EqualFold(name, "smime.p7m"):
		return m.signed(m.content(h, body), depth)
	case strings.HasSuffix(mediaType, "ms-tnef") || strings.EqualFold(name, "winmail.dat"):
		return m.winmail(m.content(h, body), depth)
	case name != "" && h.Get("X-Apple-Content-Length") != "":
		if _, readable := attachmentKind(name, mediaType); readable {
			m.unread = append(m.unread, fault.Failed(fmt.Sprintf("Apple Mail keeps its attachment %.100q in another file", name), "read the whole mailbox folder, which has it"))
		}
		m.attach(name, mediaType, "", nil)
	case inline && mediaType == "text/plain":
		text := unixLines(m.text(m.content(h, body), params["charset"]))
		if strings.EqualFold(params["format"], "flowed") {
			text = unflow(text, strings.EqualFold(params["delsp"], "yes"))
		}
		return text, nil
	case inline && name == "" && mediaType == "text/calendar":
		m.invitation = m.content(h, body)
	case name != "" || disposition == "attachment":
		m.attach(cmp.Or(name, "unnamed"), mediaType, params["charset"], m.content(h, body))
	}
	return "", nil
}

func (m *message) multipart(subtype string, parts *multipart.Reader, depth int) (string, error) {
	defaultType := "text/plain"
	if subtype == "digest" {
		defaultType = "message/rfc822"
	}
	var texts []string
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			readFault := errors.Unwrap(err)
			if readFault != nil || !errors.Is(err, io.EOF) { // a bare EOF is the closing boundary
				m.damaged(err)
			}
			if readFault != nil && !errors.Is(err, bufio.ErrBufferFull) || errors.Is(err, io.EOF) {
				return strings.Join(texts, "\n\n"), nil
			}
			continue // to the parts after a malformed one
		}
		h := part.Header
		settled := subtype == "alternative" && len(texts) > 0 && !isPlaceholder(texts[0])
		if mediaType, _ := m.typed(h.Get("Content-Type")); settled && mediaType == "text/html" {
			continue
		}
		text, err := m.entity(h, part, defaultType, depth)
		if err != nil {
			return "", err
		}
		if settled || strings.TrimSpace(text) == "" {
			continue
		}
		if subtype == "alternative" {
			texts = nil
		}
		texts = append(texts, trimBlankLines(text))
	}
}

// isPlaceholder reports a plain alternative that only points to the HTML one.
func isPlaceholder(text string) bool {
	if len(text) > 300 {
		return false
	}
	lower := strings.ToLower(text)
	return slices.ContainsFunc([]string{"html", "browser"}, func(w string) bool { return strings.Contains(lower, w) })
}

func (m *message) forwarded(body io.Reader, depth int) (string, error) {
	r := bufio.NewReader(body)
	if start, _ := r.Peek(len("From ")); string(start) == "From " {
		_, _ = r.ReadString('\n') // an mbox separator
	}
	h, r, err := openMessage(r)
	if errors.Is(err, errLongHeader) {
		return "", err
	}
	m.warn(err)
	lines := []string{item.ForwardMark}
	for _, name := range []string{"From", "Date", "Subject"} {
		if value := m.words(h.Get(name)); value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	m.fresh = m.fresh && h.count("In-Reply-To", "References") == 0
	text, err := m.entity(h, r, "text/plain", depth)
	return strings.Join(append(lines, "", trimBlankLines(text)), "\n"), err
}
