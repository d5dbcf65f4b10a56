package format

import (
	"bytes"

	"github.com/smallstep/pkcs7"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// S/MIME and winmail.dat each wrap a message's real content in one attachment.

var errEncryptedMail = fault.Failed("is encrypted, or its signed content is damaged, so its text was not read", "save it from your mail program without encryption")

// signed returns the text inside an opaque signature, which is not checked.
func (m *message) signed(content []byte, depth int) (string, error) {
	opened, err := pkcs7.Parse(content)
	if err != nil || len(opened.Content) == 0 {
		m.unread = append(m.unread, errEncryptedMail)
		return "", nil //nolint:nilerr // the header is still worth keeping
	}
	return m.inner(opened.Content, depth)
}

// winmail returns the text of a winmail.dat, and adds its attachments to the message.
func (m *message) winmail(content []byte, depth int) (string, error) {
	var entity bytes.Buffer
	o, err := openTNEF(content)
	if err == nil {
		err = o.writeContent(&entity, 0)
	}
	if err != nil {
		m.unread = append(m.unread, at(`attachment "winmail.dat"`, err))
		return "", nil
	}
	return m.inner(entity.Bytes(), depth)
}

// inner reads a MIME entity that was wrapped. Some programs put the subject only there.
func (m *message) inner(entity []byte, depth int) (string, error) {
	h, body, err := openMessage(bytes.NewReader(entity))
	m.warn(err)
	m.innerSubject = h.Get("Subject")
	return m.entity(h, body, "text/plain", depth+1)
}
