package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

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
