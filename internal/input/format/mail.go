package format

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	gomessage "github.com/emersion/go-message"
	"golang.org/x/net/html/charset"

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
	withTables    []document // its HTML parts that have any
	innerSubject  string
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
	if !o.attached {
		m.options.room = nil // messages are parsed side by side, so each has its own
	}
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
	it.Title = m.words(cmp.Or(h.Get("Subject"), m.innerSubject))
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
	body := it.Text
	for _, d := range m.withTables { // whose headings we repeated
		body = strings.Replace(body, trimBlankLines(d.text), d.tight, 1)
	}
	body = item.WithoutFooter(body)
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

// author turns a From field into "Name <address>". The address is found before
// anything is decoded, so that an encoded name cannot supply one.
func (m *message) author(from string) string {
	var name, address string
	if list, err := (&mail.AddressParser{WordDecoder: m.wordDecoder()}).ParseList(from); err == nil && len(list) > 0 {
		name, address = list[0].Name, list[0].Address
	} else {
		name, address = archivedAuthor(from)
	}
	name, address = m.words(name), oneLine(address)
	switch {
	case address == "" && strings.Contains(name, "@"):
		return name + " <>" // so that the name is not taken for an address
	case address == "":
		return name
	case name == "" || name == address:
		return address
	}
	return name + " <" + address + ">"
}

// archivedAuthor reads a field that holds no valid address. List archives
// scramble them on purpose, as in "ann at a.example (Ann)".
func archivedAuthor(from string) (name, address string) {
	if open := strings.LastIndexByte(from, '<'); open >= 0 && strings.HasSuffix(from, ">") {
		name, address = from[:open], from[open+1:len(from)-1]
	} else if address, name, _ = strings.Cut(strings.TrimSuffix(from, ")"), " ("); strings.ContainsAny(address, `"?`) ||
		!strings.Contains(address, "@") && !strings.Contains(address, " at ") {
		name, address = from, ""
	}
	if strings.Count(address, " ") == 2 {
		address = strings.Replace(address, " at ", "@", 1)
	}
	return strings.Trim(name, `" `), address
}

// authorBehindGroup undoes the "Ann via Group <group@…>" that a list writes in From. The group's
// address stays in the name, since only the group vouches for the author's.
func (m *message) authorBehindGroup(h *header) (string, bool) {
	shown, group := item.SplitAuthor(m.item.Author)
	name, _, rewritten := strings.Cut(strings.Replace(shown, " (via ", " via ", 1), " via ")
	if name = strings.Trim(name, `'" `); !rewritten || group == "" || !h.isBulk() {
		return "", false
	}
	for _, field := range []string{"X-Original-From", "X-Original-Sender", "X-MailFrom", "Reply-To", "Cc"} {
		people, _ := (&mail.AddressParser{WordDecoder: m.wordDecoder()}).ParseList(h.Get(field))
		for _, p := range people {
			if !strings.EqualFold(p.Address, group) && (field[0] == 'X' || p.Name == name) {
				return name + " via " + group + " <" + oneLine(p.Address) + ">", true
			}
		}
	}
	return "", false
}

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
