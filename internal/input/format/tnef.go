package format

import (
	"bytes"
	"encoding/binary"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A winmail.dat is in TNEF, from [MS-OXTNEF]: a list of attributes, two of which are lists of properties.
const (
	tnefMagic = "\x78\x9f\x3e\x22"

	tnefSubject          = 0x8004
	tnefBody             = 0x800c
	tnefAttachData       = 0x800f
	tnefAttachName       = 0x8010
	tnefAttachStart      = 0x9002
	tnefProperties       = 0x9003
	tnefAttachProperties = 0x9005
	tnefCodePage         = 0x9007
)

var errDamagedTNEF = fault.Failed("is a winmail.dat that is truncated or damaged", "ask the sender to send it again")

func looksLikeTNEF(head []byte) bool { return bytes.HasPrefix(head, []byte(tnefMagic)) }

// A tnefReader gives zeros once it has run past its end, and remembers that it has.
type tnefReader struct {
	rest  []byte
	short bool
}

func (r *tnefReader) take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.rest, r.short = nil, true
		return make([]byte, 4)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *tnefReader) short16() uint16 { return binary.LittleEndian.Uint16(r.take(2)) }
func (r *tnefReader) count() int      { return int(binary.LittleEndian.Uint32(r.take(4))) }

// padded takes a value that starts with its length, and is filled to a multiple of four bytes.
func (r *tnefReader) padded() []byte {
	n := r.count()
	value := r.take(n)
	r.take(min(-n&3, len(r.rest)))
	return value
}

func openTNEF(data []byte) (*outlookObject, error) { return openNestedTNEF(data, 0) }

func openNestedTNEF(data []byte, depth int) (*outlookObject, error) {
	if depth > mostNested {
		return nil, errNested
	}
	r, message := tnefReader{rest: data}, newOutlookObject()
	attachment := newOutlookObject()
	if string(r.take(4)) != tnefMagic {
		return nil, errDamagedTNEF
	}
	const smallestAttribute = 11 // some programs add a line's end after the last
	for r.take(2); len(r.rest) >= smallestAttribute; {
		r.take(1)
		id, _ := r.short16(), r.short16()
		value := r.take(r.count())
		r.take(2)
		var err error
		switch id {
		case tnefSubject:
			message.properties[propSubject] = property{typeString, value}
		case tnefBody:
			message.properties[propBody] = property{typeString, value}
		case tnefCodePage:
			message.properties[propCodePage] = property{value: value}
		case tnefAttachStart:
			attachment = newOutlookObject()
			message.attachments = append(message.attachments, attachment)
		case tnefAttachData:
			attachment.properties[propAttachData] = property{typeBinary, value}
		case tnefAttachName:
			attachment.properties[propAttachName] = property{typeString, value}
		case tnefProperties:
			err = message.addProperties(value, depth)
		case tnefAttachProperties:
			err = attachment.addProperties(value, depth)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.short || len(bytes.Trim(r.rest, "\r\n\x00")) > 0 || len(message.properties)+len(message.attachments) == 0 {
		return nil, errDamagedTNEF
	}
	return message, nil
}

func (o *outlookObject) addProperties(list []byte, depth int) (err error) {
	const manyValued, firstNamed, guidBytes = 0x1000, 0x8000, 16
	r := tnefReader{rest: list}
	for left := r.count(); left > 0 && !r.short && err == nil; left-- {
		kind, id := r.short16(), r.short16()
		if id >= firstNamed {
			if r.take(guidBytes); r.count() == 0 {
				r.count()
			} else {
				r.padded()
			}
		}
		size, values := tnefSize(kind&^manyValued), 1
		if size == 0 || kind&manyValued != 0 {
			values = r.count()
		}
		for ; values > 0 && !r.short; values-- {
			if size == 0 {
				o.properties[id] = property{kind, r.padded()}
			} else {
				o.properties[id] = property{kind, r.take(size)}
			}
		}
		if value := o.properties[id].value; kind == typeObject && len(value) > guidBytes && looksLikeTNEF(value[guidBytes:]) {
			o.embedded, err = openNestedTNEF(value[guidBytes:], depth+1)
		}
	}
	if r.short {
		return errDamagedTNEF
	}
	return err
}

// tnefSize is the length of a type's values, or 0 if each gives its own.
func tnefSize(kind uint16) int {
	switch kind {
	case typeObject, typeString, typeUnicode, typeBinary:
		return 0
	case 0x0005, 0x0006, 0x0007, 0x0014, 0x0040: // long numbers and times
		return 8
	case 0x0048: // a GUID
		return 16
	}
	return 4
}
