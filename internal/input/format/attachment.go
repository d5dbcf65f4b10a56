package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// attach adds an attachment, with its text if it is of a kind that has any.
func (m *message) attach(name, mediaType, charset string, content []byte) {
	m.attachments = append(m.attachments, digest(name, withoutSpace(content)))
	d, err := m.readAttachment(name, mediaType, charset, content)
	if m.attachedBytes += len(d.text); m.attachedBytes > maxBytes {
		err = errUnpacked
	}
	if err != nil {
		d = document{warnings: []error{err}}
	}
	for _, warning := range d.warnings {
		m.unread = append(m.unread, at(fmt.Sprintf("attachment %.100q", name), warning))
	}
	m.item.Attachments = append(m.item.Attachments, item.Attachment{Name: name, Text: trimBlankLines(d.text)})
}

// attachInvitation passes over an invitation that also came as a file.
func (m *message) attachInvitation() {
	isCalendar := func(a item.Attachment) bool { return slices.Contains(calendarExtensions, extension(a.Name)) }
	if len(m.invitation) > 0 && !slices.ContainsFunc(m.item.Attachments, isCalendar) {
		m.attach("invitation", "text/calendar", "", m.invitation)
	}
}

func (m *message) readAttachment(name, mediaType, charset string, content []byte) (d document, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the message is still worth keeping
			err = readerFault(cause)
		}
	}()
	k, known := attachmentKind(name, mediaType)
	switch {
	case !known || len(content) == 0:
		return d, nil
	case m.attachedBytes > maxBytes:
		return d, errUnpacked
	case bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")):
		charset = "" // unwrap decodes it
	}
	r, err := unwrap(bytes.NewReader(content))
	if err != nil {
		return d, cutShort(err)
	}
	if content, err = readAll(r); fault.CodeOf(err) == fault.CodeTooLarge {
		return d, errUnpacked
	} else if err != nil {
		return d, err
	}
	if m.options.room == nil {
		m.options.room = new(int64(zipFloor))
	}
	switch {
	case k.mediaType == "text/calendar":
		d.text, err = m.readCalendar(content)
	case k.read == nil:
		return m.gather(k, content)
	default:
		if err = m.options.spendOn(content); err == nil {
			d, err = k.read(content, charset)
		}
	}
	return d, err
}

// gather reads an attachment that holds items of its own, such as a zip or a saved message, as one text.
func (m *message) gather(k kind, content []byte) (d document, err error) {
	o := m.options
	if o.attached, o.depth = true, o.depth+1; o.depth > mostNested {
		return d, errNested
	}
	var p prose
	origin{name: "in it", options: o}.cutAs(k, content, func(part Part) bool {
		r := part.Parse()
		if d.warn(r.Warnings...); !part.unknown {
			d.warn(r.Err)
		}
		for _, it := range r.Items {
			p.paragraph(strings.Join(it.Own(), "\n\n"))
		}
		return p.out.Len() <= maxBytes
	})
	d.text = p.out.String()
	return d, nil
}
