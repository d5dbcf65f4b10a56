package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// The names in a .msg, from [MS-OXMSG]. It is a small file system, with a stream for each long property.
const (
	msgStream     = "__substg1.0_"
	msgShortOnes  = "__properties_version1.0"
	msgAttachment = "__attach_version1.0_"
	msgEmbedded   = msgStream + "3701000D"
)

func damagedMSG(err error) error {
	return fault.Failed(fmt.Sprintf("is truncated, damaged or not an Outlook message (%.120s)", oneLine(err.Error())), "save it from Outlook again")
}

func openMSG(data []byte) (_ *outlookObject, err error) {
	defer func() {
		if recover() != nil { // the library trusts some of a file's offsets
			err = damagedMSG(io.ErrUnexpectedEOF)
		}
	}()
	files, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, damagedMSG(err)
	}
	root, room := newOutlookObject(), int64(len(data))
	objects := map[string]*outlookObject{"": root}
	for _, f := range files.File {
		at := strings.Join(f.Path, "/")
		owner, own := objects[at], strings.TrimPrefix(at+"/"+f.Name, "/")
		switch {
		case owner == nil: // in a recipient, or a table of names
		case strings.HasPrefix(f.Name, msgAttachment):
			objects[own] = newOutlookObject()
			owner.attachments = append(owner.attachments, objects[own])
		case f.Name == msgEmbedded:
			objects[own] = newOutlookObject()
			owner.embedded = objects[own]
		case f.Name == msgShortOnes || strings.HasPrefix(f.Name, msgStream):
			if room -= f.Size; f.Size < 0 || room < 0 { // streams can be made to share their sectors
				return nil, damagedMSG(io.ErrUnexpectedEOF)
			}
			value := make([]byte, f.Size)
			if _, err := io.ReadFull(f, value); err != nil {
				return nil, damagedMSG(err)
			}
			owner.addStream(f.Name, value)
		}
	}
	if len(root.properties) == 0 {
		return nil, fault.Failed("is not an Outlook message", "check that it is the right file")
	}
	return root, nil
}

func (o *outlookObject) addStream(name string, value []byte) {
	if tag, err := strconv.ParseUint(strings.TrimPrefix(name, msgStream), 16, 32); err == nil {
		o.properties[uint16(tag>>16)] = property{uint16(tag), value}
		return
	}
	// Each short one has 16 bytes, after a header whose length varies. A header's bytes name no number or time.
	const size, typeNumber, typeTime = 16, 0x0003, 0x0040
	for value = value[len(value)%size:]; name == msgShortOnes && len(value) >= size; value = value[size:] {
		if kind := binary.LittleEndian.Uint16(value); kind == typeNumber || kind == typeTime {
			o.properties[binary.LittleEndian.Uint16(value[2:])] = property{kind, value[8:size]}
		}
	}
}
