package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A document is a JSON file being edited. All that an edit does not touch stays byte for byte.
type document struct {
	newline, indent string
	details         []string
	err             error // the first setting that had an unexpected shape
}

func (p *plan) editJSON(path string, strict bool, change func(root node)) error {
	f, err := load(path)
	if err != nil {
		return err
	}
	mark, body := f.text()
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}" + f.newline())
	}
	value, err := hujson.Parse(body)
	if err != nil {
		return f.unparsed(errors.New(strings.TrimPrefix(err.Error(), "hujson: ")))
	}
	if strict && !value.IsStandard() {
		return f.unparsed(errors.New("it has a comment or a trailing comma, which this client does not read"))
	}
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return f.unparsed(errors.New("it is not a JSON object"))
	}
	doc := &document{newline: f.newline(), indent: cmp.Or(indentOf(object), "  ")}
	change(node{doc: doc, value: &value})
	if doc.err != nil {
		return f.unparsed(doc.err)
	}
	if len(doc.details) == 0 {
		return nil
	}
	return p.change(f, append(mark, value.Pack()...), doc.details...)
}

// A node is a place in a document. Reading one that is absent, or of another kind, finds nothing.
type node struct {
	doc   *document
	value *hujson.Value
	path  string
	depth int
}

func (n node) absent() bool { return n.value == nil || n.value.Value.Kind() == 'n' }

func (n node) content() hujson.ValueTrimmed {
	if n.value == nil {
		return nil
	}
	return n.value.Value
}

// text returns a string's value, or another literal as it is written.
func (n node) text() string {
	literal, _ := n.content().(hujson.Literal)
	return literal.String()
}

func (n node) keys() (keys []string) {
	if object, ok := n.content().(*hujson.Object); ok {
		for _, member := range object.Members {
			keys = append(keys, member.Name.Value.(hujson.Literal).String())
		}
	}
	return keys
}

// index finds a key's last use, which is the one that clients obey.
func (n node) index(key string) int {
	for i, k := range slices.Backward(n.keys()) {
		if k == key {
			return i
		}
	}
	return -1
}

func (n node) get(key string) node {
	child := node{doc: n.doc, path: strings.TrimPrefix(n.path+"."+key, "."), depth: n.depth + 1}
	if i := n.index(key); i >= 0 {
		child.value = &n.content().(*hujson.Object).Members[i].Value
	}
	return child
}

func (n node) elements() (elements []node) {
	if array, ok := n.content().(*hujson.Array); ok {
		for i := range array.Elements {
			elements = append(elements, node{n.doc, &array.Elements[i], fmt.Sprintf("%s[%d]", n.path, i), n.depth + 1})
		}
	}
	return elements
}

// object and array return the value at key, and make it if it is absent.
func (n node) object(key string) node { return n.container(key, &hujson.Object{}, "an object") }
func (n node) array(key string) node  { return n.container(key, &hujson.Array{}, "a list") }

func (n node) container(key string, empty hujson.ValueTrimmed, kind string) node {
	if n.get(key).absent() {
		n.put(key, empty)
	}
	child := n.get(key)
	if child.content().Kind() != empty.Kind() {
		n.doc.err = cmp.Or(n.doc.err, fmt.Errorf("%s is not %s", child.path, kind))
		child.value = &hujson.Value{Value: empty} // the edit runs on, and is thrown away
	}
	return child
}

func (n node) put(key string, content hujson.ValueTrimmed) {
	if child := n.get(key); child.value != nil {
		child.value.Value = content
		return
	}
	n.add(hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: hujson.Value{BeforeExtra: []byte(" "), Value: content}})
}

func (n node) set(key string, value any) {
	child := n.get(key)
	content := n.encode(value)
	if child.value != nil && compact(child.value.Value) == compact(content) {
		return
	}
	n.put(key, content)
	n.doc.details = append(n.doc.details, "set "+child.path+" to "+compact(content))
}

func (n node) push(value any) {
	content := n.encode(value)
	n.add(hujson.ObjectMember{Value: hujson.Value{Value: content}})
	n.doc.details = append(n.doc.details, "add to "+n.path+" "+compact(content))
}

func (n node) drop(key string) bool {
	i := n.index(key)
	if i >= 0 {
		n.doc.details = append(n.doc.details, "remove "+n.get(key).path)
		n.cut(i)
	}
	return i >= 0
}

func (n node) dropAt(i int) {
	n.doc.details = append(n.doc.details, "remove "+n.elements()[i].path)
	n.cut(i)
}

func (n node) dropIfEmpty(key string) {
	if n.get(key).empty() {
		n.cut(n.index(key))
	}
}

// empty is false for an object or list that holds so much as a comment.
func (n node) empty() bool {
	if n.absent() {
		return false
	}
	text := hujson.Value{Value: n.content()}.String()
	return text == "{}" || text == "[]"
}

// encode lays a value out to be a child of n. It is given only strings, and lists and structs of them, which cannot fail.
func (n node) encode(value any) hujson.ValueTrimmed {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(n.doc.indent, n.depth+1), n.doc.indent)
	_ = encoder.Encode(value)
	parsed, _ := hujson.Parse([]byte(strings.ReplaceAll(text.String(), "\n", n.doc.newline)))
	return parsed.Value
}

func compact(content hujson.ValueTrimmed) string {
	value := hujson.Value{Value: content}.Clone()
	value.Minimize()
	return value.String()
}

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
