package format

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const maxXMLNesting = 1000

var (
	errEntities = fault.Failed("its XML defines entities of its own, which are never expanded", "save it without its DOCTYPE and with the entities written out")
	errDeepXML  = fault.TooLarge("its XML nesting is deeper than the limit of 1,000", "check that it is the right file")
)

// xmlDecoder is lenient, as real feeds need. It ignores the declared charset.
func xmlDecoder(data []byte) *xml.Decoder {
	d := xml.NewDecoder(bytes.NewReader(data))
	d.Strict = false
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d
}

// xmlRoot gives the first element's name in lower case, and where it starts.
func xmlRoot(data []byte) (name string, offset int) {
	if !bytes.HasPrefix(bytes.TrimSpace(data[:min(len(data), headBytes)]), []byte("<")) {
		return "", 0
	}
	for d := xmlDecoder(data); ; {
		offset = int(d.InputOffset())
		token, err := d.RawToken()
		if err != nil {
			return "", 0
		}
		if start, ok := token.(xml.StartElement); ok {
			return strings.ToLower(start.Name.Local), offset
		}
	}
}

// walkXML visits each token of the root element, with the number of elements
// that are open around it. It refuses XML that is broken or made to exhaust a reader.
func walkXML(data []byte, visit func(token xml.Token, depth int)) error {
	for d, depth := xmlDecoder(data), 0; ; {
		token, err := d.Token()
		if err != nil {
			cause := oneLine(err.Error())
			if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
				cause = fmt.Sprintf("line %d: %s", syntax.Line, oneLine(syntax.Msg))
			}
			return fault.Failed(fmt.Sprintf("its XML is broken (%.120s)", cause), "save or fetch it again")
		}
		switch t := token.(type) {
		case xml.Directive:
			if definesEntities(string(t)) {
				return errEntities
			}
		case xml.StartElement:
			visit(t, depth)
			if depth++; depth > maxXMLNesting {
				return errDeepXML
			}
		case xml.EndElement:
			depth--
			if visit(t, depth); depth == 0 {
				return nil
			}
		default:
			visit(t, depth)
		}
	}
}

// definesEntities lets pass the names of HTML, which old feeds often declare.
func definesEntities(doctype string) bool {
	_, declarations, _ := strings.Cut(doctype, "<!ENTITY")
	for declaration := range strings.SplitSeq(declarations, "<!ENTITY") {
		for name := range strings.FieldsSeq(declaration) {
			if name != "%" && strings.HasSuffix(html.UnescapeString("&"+name+";"), ";") {
				return true
			}
			break
		}
	}
	return false
}

func xmlAttribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if strings.EqualFold(a.Name.Local, name) {
			return a.Value
		}
	}
	return ""
}
