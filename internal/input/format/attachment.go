package format

import (
	"bytes"
	"fmt"
	"slices"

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
		d = document{warning: err}
	}
	if d.warning != nil {
		m.unread = append(m.unread, at(fmt.Sprintf("attachment %.100q", name), d.warning))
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
	read := m.attachmentReader(extension(name), mediaType)
	if read == nil || len(content) == 0 {
		return d, nil
	}
	if m.attachedBytes > maxBytes {
		return d, errUnpacked
	}
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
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
	return read(content, charset)
}

// attachmentReader goes by the name first, as mail programs often give a vague type.
func (m *message) attachmentReader(ext, mediaType string) documentReader {
	readCalendar := func(data []byte, _ string) (document, error) {
		text, err := m.readCalendar(data)
		return document{text: text}, err
	}
	var byType documentReader
	for _, k := range []struct {
		extensions []string
		mediaType  string
		read       documentReader
	}{
		{calendarExtensions, "text/calendar", readCalendar},
		{pdfExtensions, "application/pdf", readPDF},
		{docxExtensions, "application/vnd.openxmlformats-officedocument.wordprocessingml.document", readDOCX},
		{pageExtensions, "text/html", readPage},
		{markdownExtensions, "text/markdown", readMarkdown},
		{textExtensions, "text/plain", readText},
	} {
		if slices.Contains(k.extensions, ext) {
			return k.read
		}
		if k.mediaType == mediaType {
			byType = k.read
		}
	}
	return byType
}
