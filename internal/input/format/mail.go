package format

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

var errNotMail = fault.Failed("is not a mail message: it has no mail header", "check that it is the right file, saved as .eml or mbox")

// A message is one mail being read.
type message struct {
	raw         []byte
	item        item.Item
	attachments []string // a digest of each one's content
	warning     error    // the first only
	junk        bool
	unclosed    bool // a multipart had no closing boundary

	invitation    []byte      // a calendar part that has no name
	events        []item.Item // that it invites to, moves or cancels
	fresh         bool        // it answers nothing, so a plain block quote in it is no earlier message
	options       Options
	attachedBytes int     // of text read from attachments
	unread        []error // a warning for each attachment that needs one
}

func (m *message) warn(err error) {
	if m.warning == nil {
		m.warning = err
	}
}

// result takes the time to use if the message gives none.
func (m *message) result(delivered time.Time, err error) Result {
	if err != nil || m.junk {
		return Result{Err: err, Junk: m.junk}
	}
	if m.item.Time.IsZero() {
		m.item.Time = delivered
	}
	r := Result{Items: append([]item.Item{m.item}, m.events...)}
	if m.warning != nil {
		r.Warnings = []error{m.warning}
	}
	r.Warnings = append(r.Warnings, m.unread...)
	return r
}

func cutMessage(in *input, emit func(Part) bool) {
	raw, err := readAll(in)
	if err != nil {
		emit(failed(in.name, err))
		return
	}
	emit(Message(in.name, raw, in.options.Filed(FiledAsJunk(in.location))))
}

// Message is the part for one mail message, whose size the caller has checked.
func Message(name string, raw []byte, o Options) Part {
	return Part{Where: name, Size: len(raw), Progress: int64(len(raw)), location: clean(name), parse: func() Result {
		raw, delivered, _ := cutSeparator(raw, o)
		m, err := parseMessage(raw, o)
		return m.result(delivered, err)
	}}
}

func parseMessage(raw []byte, o Options) (*message, error) {
	m := &message{raw: raw, options: o}
	h, body, err := openMessage(bytes.NewReader(raw))
	switch {
	case h.isMail() && err != nil:
		return m, err
	case h.isMail():
	case len(bytes.TrimSpace(raw)) == 0:
		return m, errEmpty
	case isBinary(raw):
		return m, errBinary
	default:
		return m, errNotMail
	}
	if m.junk = !o.WithJunk && (o.filedAsJunk || h.isJunk()); m.junk {
		return m, nil
	}
	m.fresh = h.count("In-Reply-To", "References") == 0 && !item.Answers(m.words(h.Get("Subject")))
	text, err := m.entity(h, body, "text/plain", 0)
	if err != nil {
		return m, err
	}
	m.attachInvitation()
	it := &m.item
	it.Text = trimBlankLines(text)
	it.Source = o.sourceOr("email")
	it.Title = m.words(h.Get("Subject"))
	it.Author = m.author(cmp.Or(h.Get("From"), h.Get("Sender")))
	it.ExternalID = firstID(h.Get("Message-Id"), true)
	it.Thread = cmp.Or(firstID(h.Get("References"), true), firstID(h.Get("In-Reply-To"), false), it.ExternalID)
	it.Bulk = h.isBulk()
	it.Digest = m.digest(h)
	it.Identity = it.Digest // mail has no versions
	it.AutoReply = h.isAutoReply()
	if author, ok := m.authorBehindGroup(h); ok {
		it.Author, it.Via = author, it.Author
	}
	if it.Time = mailTime(h.Get("Date"), o.zone()); it.Time.IsZero() {
		received := h.Get("Received")
		it.Time = mailTime(received[strings.LastIndexByte(received, ';')+1:], o.zone())
	}
	return m, nil
}

// digest covers what the sender wrote, and nothing that a list, a relay or a
// mailbox format adds on the way.
func (m *message) digest(h *header) string {
	it := m.item
	name, address := item.SplitAuthor(it.Author)
	id, subject := it.ExternalID, it.Title
	if id == "" {
		id = "to " + oneLine(h.Get("To"))
	} else {
		subject = withoutListTag(subject)
	}
	written := strconv.FormatInt(mailTime(h.Get("Date"), time.UTC).Unix(), 10)
	// An mbox cannot tell an escaped "From " line from one that began ">From ".
	body := item.WithoutFooter(it.Text)
	if strings.Contains(body, ">From ") {
		for range 10 {
			body = strings.ReplaceAll(body, ">From ", "From ")
		}
	}
	return digest("mail", id, strings.ToLower(cmp.Or(address, name)), subject, written,
		withoutSpace(body), strings.Join(m.attachments, ""))
}

func withoutListTag(subject string) string {
	for kept := ""; ; {
		before, rest, _ := strings.Cut(subject, "[")
		_, after, ok := strings.Cut(rest, "] ")
		if !ok || len(kept)+len(before) > len("Fwd: ") {
			return kept + subject
		}
		kept, subject = kept+before, after
	}
}

// firstID returns the first <id> of a field, or if bare is set its first word.
func firstID(value string, bare bool) string {
	if _, rest, ok := strings.Cut(value, "<"); ok {
		value, _, _ = strings.Cut(rest, ">")
	} else if bare || !strings.Contains(value, " ") {
		value, _, _ = strings.Cut(value, " ")
	} else {
		return ""
	}
	return clean(strings.TrimSpace(value))
}

func trimBlankLines(s string) string {
	s = strings.TrimRight(s, " \t\n")
	return s[strings.LastIndexByte(s[:len(s)-len(strings.TrimLeft(s, " \t\n"))], '\n')+1:]
}
