package format

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/item"
)

const maxNesting = 50

var (
	errTooDeep  = fault.TooLarge("its MIME nesting is deeper than the limit of 50", "save the inner message as its own file")
	errUnclosed = fault.Failed("may be truncated: its last MIME part is not closed", checkOriginal)
)

// entity returns the readable text of one MIME part, which lies inside depth others.
func (m *message) entity(h header, body []byte, defaultType string, depth int) (string, error) {
	if depth > maxNesting {
		return "", errTooDeep
	}
	mediaType, params := h.typed("Content-Type")
	if !strings.Contains(mediaType, "/") {
		mediaType = defaultType
	}
	if subtype, ok := strings.CutPrefix(mediaType, "multipart/"); ok {
		if parts, closed := splitMultipart(body, params["boundary"]); len(parts) > 0 {
			text, err := m.multipart(subtype, parts, depth+1)
			if !closed {
				m.unclosed = true
				m.warn(errUnclosed)
			}
			return text, err
		}
		mediaType = "text/plain"
	}
	disposition, dispositionParams := h.typed("Content-Disposition")
	name := m.words(cmp.Or(dispositionParams["filename"], params["name"]))
	body = untransfer(body, h.get("Content-Transfer-Encoding"))
	inline := disposition != "attachment" && (name == "" || depth == 0)
	switch {
	case mediaType == "message/rfc822" || mediaType == "message/global":
		if name != "" {
			m.attach(name, nil)
		}
		return m.forwarded(body, depth+1)
	case inline && mediaType == "text/html":
		return htmlText(m.text(body, cmp.Or(params["charset"], metaCharset(body))))
	case inline && mediaType == "text/plain":
		text := unixLines(m.text(body, params["charset"]))
		if strings.EqualFold(params["format"], "flowed") {
			text = unflow(text, strings.EqualFold(params["delsp"], "yes"))
		}
		return text, nil
	case name != "" || disposition == "attachment":
		m.attach(cmp.Or(name, "unnamed"), body)
	}
	return "", nil
}

// attach is where an attachment's content is at hand, decoded.
func (m *message) attach(name string, content []byte) {
	m.item.Attachments = append(m.item.Attachments, item.Attachment{Name: name})
	m.attachments = append(m.attachments, digest(name, withoutSpace(content)))
}

func (m *message) multipart(subtype string, parts [][]byte, depth int) (string, error) {
	defaultType := "text/plain"
	if subtype == "digest" {
		defaultType = "message/rfc822"
	}
	var texts []string
	for _, part := range parts {
		h, body, _ := parseHeader(part)
		settled := subtype == "alternative" && len(texts) > 0 && !isPlaceholder(texts[0])
		if mediaType, _ := h.typed("Content-Type"); settled && mediaType == "text/html" {
			continue
		}
		text, err := m.entity(h, body, defaultType, depth)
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
	return strings.Join(texts, "\n\n"), nil
}

// isPlaceholder reports a plain alternative that only points to the HTML one.
func isPlaceholder(text string) bool {
	if len(text) > 300 {
		return false
	}
	lower := strings.ToLower(text)
	return slices.ContainsFunc([]string{"html", "browser"}, func(w string) bool { return strings.Contains(lower, w) })
}

func (m *message) forwarded(raw []byte, depth int) (string, error) {
	raw, _, _ = cutSeparator(raw, Options{})
	h, body, _ := parseHeader(raw)
	text, err := m.entity(h, body, "text/plain", depth)
	lines := []string{item.ForwardMark}
	for _, name := range []string{"From", "Date", "Subject"} {
		if value := m.words(h.get(name)); value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	return strings.Join(append(lines, "", trimBlankLines(text)), "\n"), err
}

// splitMultipart cuts without copying, and keeps a last part that never closes.
func splitMultipart(body []byte, boundary string) (parts [][]byte, closed bool) {
	if boundary == "" {
		return nil, false
	}
	mark, start := []byte("--"+boundary), -1
	for from := 0; ; {
		i := bytes.Index(body[from:], mark)
		if i < 0 {
			break
		}
		i += from
		tail, rest := cutLine(body[i+len(mark):])
		tail, from = bytes.TrimSpace(tail), len(body)-len(rest)
		if i > 0 && body[i-1] != '\n' || len(tail) > 0 && string(tail) != "--" {
			continue
		}
		if start >= 0 {
			parts = append(parts, bytes.TrimSuffix(bytes.TrimSuffix(body[start:i], []byte("\n")), []byte("\r")))
		}
		if len(tail) > 0 {
			return parts, true
		}
		start = from
	}
	if start >= 0 {
		parts = append(parts, body[start:])
	}
	return parts, false
}
