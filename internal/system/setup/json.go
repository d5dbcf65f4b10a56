package setup

import (
	"bytes"
	"cmp"
	"errors"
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
