package format

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"mime"
	"net/mail"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Outlook keeps a message as numbered properties, in a .msg file or a winmail.dat.
// Both are rewritten as Internet mail, so that one reader does the rest.

// The properties that are read, by their numbers in [MS-OXPROPS].
const (
	propSubject        = 0x0037
	propSubmitTime     = 0x0039
	propOnBehalfName   = 0x0042
	propOnBehalfEmail  = 0x0065
	propHeaders        = 0x007d
	propSenderName     = 0x0c1a
	propSenderEmail    = 0x0c1f
	propDisplayTo      = 0x0e04
	propDeliveryTime   = 0x0e06
	propBody           = 0x1000
	propRTF            = 0x1009
	propHTML           = 0x1013
	propMessageID      = 0x1035
	propReferences     = 0x1039
	propInReplyTo      = 0x1042
	propCreationTime   = 0x3007
	propAttachData     = 0x3701
	propAttachName     = 0x3704
	propAttachLongName = 0x3707
	propAttachType     = 0x370e
	propInternetPage   = 0x3fde
	propCodePage       = 0x3ffd
	propSenderSMTP     = 0x5d01
	propOnBehalfSMTP   = 0x5d02

	typeObject  = 0x000d
	typeString  = 0x001e
	typeUnicode = 0x001f
	typeBinary  = 0x0102
)

type property struct {
	kind  uint16
	value []byte
}

// An outlookObject is a message or one of its attachments.
type outlookObject struct {
	properties  map[uint16]property
	attachments []*outlookObject
	embedded    *outlookObject // the message that an attachment is
}

func newOutlookObject() *outlookObject { return &outlookObject{properties: map[uint16]property{}} }

func (o *outlookObject) number(id uint16) int {
	if value := o.properties[id].value; len(value) >= 4 {
		return int(binary.LittleEndian.Uint32(value))
	}
	return 0
}

func (o *outlookObject) time(id uint16) time.Time {
	const ticksPerSecond, secondsBeforeUnix = 10_000_000, 11_644_473_600
	if value := o.properties[id].value; len(value) >= 8 {
		if t := time.Unix(int64(binary.LittleEndian.Uint64(value)/ticksPerSecond)-secondsBeforeUnix, 0).UTC(); t.Year() > 1970 && t.Year() < 4000 {
			return t
		}
	}
	return time.Time{}
}

// charset is that of the message's 8-bit strings. The Internet's code page stands in, as the Windows one of its script.
func (o *outlookObject) charset() string {
	page := o.number(propInternetPage)
	page = cmp.Or(o.number(propCodePage), map[int]int{20866: 1251, 21866: 1251, 28592: 1250, 50220: 932, 51932: 932}[page], page)
	if page == 65001 {
		return ""
	}
	return codePageName(page)
}

// text returns the first of some properties that has any.
func (o *outlookObject) text(charset string, ids ...uint16) string {
	for _, id := range ids {
		p, label := o.properties[id], charset
		if p.kind == typeUnicode {
			p.value, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(p.value) // it replaces what is bad
			label = "utf-8"
		}
		if words, _ := decodeText(bytes.TrimRight(p.value, "\x00"), label); strings.TrimSpace(words) != "" {
			return words
		}
	}
	return ""
}

// asMail writes the message as Internet mail.
func (o *outlookObject) asMail(depth int) ([]byte, error) {
	var out bytes.Buffer
	header := o.header()
	for f := header.Fields(); f.Next(); {
		if key := strings.ToLower(f.Key()); !strings.HasPrefix(key, "content-") && key != "mime-version" {
			fmt.Fprintf(&out, "%s: %s\r\n", f.Key(), oneLine(f.Value()))
		}
	}
	out.WriteString("MIME-Version: 1.0\r\n")
	err := o.writeContent(&out, depth)
	return out.Bytes(), err
}

// header is the one that the message arrived with, if it has that, and what its properties add.
func (o *outlookObject) header() *header {
	charset := o.charset()
	received := strings.TrimSpace(o.text(charset, propHeaders))
	if strings.HasPrefix(received, "Microsoft Mail Internet Headers") {
		_, received, _ = strings.Cut(received, "\n")
	}
	h, _, _ := openMessage(strings.NewReader(received + "\r\n\r\n")) // the properties stand in for what is damaged
	var from, date string
	name, address := o.text(charset, propOnBehalfName, propSenderName), ""
	for _, id := range []uint16{propOnBehalfSMTP, propOnBehalfEmail, propSenderSMTP, propSenderEmail} {
		if found := oneLine(o.text(charset, id)); address == "" && strings.Contains(found, "@") { // Exchange's own addresses have none
			address = found
		}
	}
	if from = mime.BEncoding.Encode("utf-8", oneLine(name)); address != "" {
		from = (&mail.Address{Name: oneLine(name), Address: address}).String()
	}
	if t := cmp.Or(o.time(propSubmitTime), o.time(propDeliveryTime), o.time(propCreationTime)); !t.IsZero() {
		date = t.Format(time.RFC1123Z)
	}
	for _, field := range [...][2]string{
		{"From", from}, {"Date", date}, {"Subject", mime.BEncoding.Encode("utf-8", oneLine(o.text(charset, propSubject)))}, {"To", o.text(charset, propDisplayTo)},
		{"Message-Id", o.text(charset, propMessageID)}, {"References", o.text(charset, propReferences)}, {"In-Reply-To", o.text(charset, propInReplyTo)},
	} {
		if field[1] != "" && h.Get(field[0]) == "" {
			h.Set(field[0], field[1])
		}
	}
	return h
}

// writeContent writes the body and the attachments as one MIME entity.
func (o *outlookObject) writeContent(out *bytes.Buffer, depth int) error {
	if depth > mostNested {
		return errNested
	}
	boundary := fmt.Sprint("=_outlook_", depth) // which base64 cannot spell
	fmt.Fprintf(out, "Content-Type: multipart/mixed; boundary=%q\r\n\r\n", boundary)
	part := func(mediaType string, params map[string]string, content []byte) {
		fmt.Fprintf(out, "--%s\r\nContent-Type: %s\r\nContent-Transfer-Encoding: base64\r\n\r\n%s\r\n", boundary,
			cmp.Or(mime.FormatMediaType(mediaType, params), mime.FormatMediaType("application/octet-stream", params)), base64.StdEncoding.EncodeToString(content))
	}
	mediaType, charset, body, err := o.body()
	if err != nil {
		return err
	}
	part(mediaType, map[string]string{"charset": charset}, body)
	for _, a := range o.attachments {
		content, mediaType := a.properties[propAttachData].value, oneLine(a.text("", propAttachType))
		switch {
		case a.embedded != nil:
			if content, err = a.embedded.asMail(depth + 1); err != nil {
				return err
			}
			mediaType = "message/rfc822"
		case strings.EqualFold(mediaType, "multipart/signed"): // the whole of a signed message
			mediaType = "message/rfc822"
		}
		part(mediaType, map[string]string{"name": cmp.Or(oneLine(a.text(o.charset(), propAttachLongName, propAttachName)), "unnamed")}, content)
	}
	fmt.Fprintf(out, "--%s--\r\n", boundary)
	return nil
}

// body prefers HTML, which alone shows what is hidden or struck out, and which cells make a row.
func (o *outlookObject) body() (mediaType, charset string, content []byte, err error) {
	plain := o.text(o.charset(), propBody)
	switch page := o.properties[propHTML]; {
	case page.kind == typeBinary && len(page.value) > 0:
		return "text/html", codePageName(o.number(propInternetPage)), page.value, nil
	case len(page.value) > 0:
		return "text/html", "utf-8", []byte(o.text(o.charset(), propHTML)), nil
	case plain != "" || len(o.properties[propRTF].value) == 0:
		return "text/plain", "utf-8", []byte(plain), nil
	}
	rtf, err := uncompressRTF(o.properties[propRTF].value)
	if err != nil {
		return "", "", nil, err
	}
	d, err := readRTF(rtf, "")
	return "text/plain", "utf-8", []byte(d.text), err
}

// rtfDictionary is what [MS-OXRTFCP] primes its window with.
const rtfDictionary = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans SerifSymbolArialTimes New RomanCourier` +
	`{\colortbl\red0\green0\blue0` + "\r\n" + `\par \pard\plain\f0\fs20\b\i\u\tab\tx`

// uncompressRTF undoes Outlook's LZ77: a byte of flags, and for each flag a byte or a reference into the last 4,096.
func uncompressRTF(data []byte) ([]byte, error) {
	const headerBytes, window = 16, 4096
	if len(data) < headerBytes {
		return nil, fault.Failed("its text is truncated or damaged", "save it from Outlook again")
	}
	if string(data[8:12]) == "MELA" {
		return data[headerBytes:], nil
	}
	out := []byte(rtfDictionary)
	for data = data[headerBytes:]; len(data) > 0 && len(out) <= maxBytes; {
		flags := data[0]
		data = data[1:]
		for bit := 0; bit < 8 && len(data) > 0; bit++ {
			if flags>>bit&1 == 0 || len(data) < 2 {
				out, data = append(out, data[0]), data[1:]
				continue
			}
			reference := int(binary.BigEndian.Uint16(data))
			back := (len(out) - reference>>4 + window) % window
			if data = data[2:]; back == 0 || back > len(out) {
				return out[len(rtfDictionary):], nil
			}
			for range reference&15 + 2 {
				out = append(out, out[len(out)-back])
			}
		}
	}
	if len(out) > maxBytes {
		return nil, errUnpacked
	}
	return out[len(rtfDictionary):], nil
}

// cutOutlook makes the cut of a file that holds one message in Outlook's form.
func cutOutlook(open func([]byte) (*outlookObject, error)) func(*input, func(Part) bool) {
	return cutWhole(func(data []byte, from origin) Result {
		o, err := open(data)
		if err != nil {
			return Result{Err: err}
		}
		raw, err := o.asMail(0)
		if err != nil {
			return Result{Err: err}
		}
		m, err := parseMessage(raw, from.options.Filed(FiledAsJunk(from.location)))
		return m.result(from.modified, err)
	})
}
