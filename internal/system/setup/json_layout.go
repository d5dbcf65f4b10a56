package setup

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

func indentOf(object *hujson.Object) string {
	if len(object.Members) == 0 {
		return ""
	}
	before := object.Members[0].Name.BeforeExtra
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	if len(line) == len(before) || len(bytes.Trim(line, blanks)) > 0 {
		return ""
	}
	return string(line)
}

// A slot is the space and comments around one child. In hujson, a last child
// is followed by a comma exactly when its after is not nil.
type slot struct{ before, after *hujson.Extra }

// slots returns those of an object or array, and what precedes its closing bracket.
func (n node) slots() (slots []slot, closing *hujson.Extra) {
	if object, ok := n.content().(*hujson.Object); ok {
		for i := range object.Members {
			slots = append(slots, slot{&object.Members[i].Name.BeforeExtra, &object.Members[i].Value.AfterExtra})
		}
		return slots, &object.AfterExtra
	}
	array := n.content().(*hujson.Array)
	for i := range array.Elements {
		slots = append(slots, slot{&array.Elements[i].BeforeExtra, &array.Elements[i].AfterExtra})
	}
	return slots, &array.AfterExtra
}

// add appends a child on a line of its own, leaving any last comment beside what it described.
func (n node) add(child hujson.ObjectMember) {
	switch parent := n.content().(type) {
	case *hujson.Object:
		parent.Members = append(parent.Members, child)
	case *hujson.Array:
		parent.Elements = append(parent.Elements, child.Value)
	}
	slots, closing := n.slots()
	added, margin := slots[len(slots)-1], n.doc.newline+strings.Repeat(n.doc.indent, n.depth)
	comments := bytes.TrimRight(*closing, blanks)
	*added.before, *closing = slices.Concat(comments, []byte(margin+n.doc.indent)), (*closing)[len(comments):]
	if len(slots) == 1 {
		*closing = []byte(margin)
	} else if *slots[len(slots)-2].after != nil {
		*added.after = hujson.Extra{}
	}
}

// cut removes a child, and keeps the comments around it.
func (n node) cut(i int) {
	slots, closing := n.slots()
	next := closing
	if i+1 < len(slots) {
		next = slots[i+1].before
	}
	*next = keepComments(*slots[i].before, keepComments(*slots[i].after, *next))
	if i > 0 && next == closing {
		if previous := slots[i-1].after; *slots[i].after == nil {
			*closing, *previous = keepComments(*previous, *closing), nil
		} else if *previous == nil {
			*previous = hujson.Extra{}
		}
	}
	if len(slots) == 1 && len(bytes.Trim(*closing, blanks)) == 0 {
		*closing = nil
	}
	switch parent := n.content().(type) {
	case *hujson.Object:
		parent.Members = slices.Delete(parent.Members, i, i+1)
	case *hujson.Array:
		parent.Elements = slices.Delete(parent.Elements, i, i+1)
	}
}

// keepComments puts the comments of from ahead of rest.
func keepComments(from, rest hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(from, blanks)
	if len(comments) > 0 && !bytes.HasPrefix(bytes.TrimLeft(rest, "\r"), []byte("\n")) {
		comments = from // a line comment needs its line break
	}
	return slices.Concat(comments, rest)
}
