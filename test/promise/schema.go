package promise

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A schema is as much of JSON Schema as the MCP tools and the API use.
type schema struct {
	Ref        string `json:"$ref"`
	Type       any    // a name, or a list of them
	Items      *schema
	Properties map[string]*schema
	Required   []string
	Enum       []any
}

// UnmarshalJSON also reads true, the schema that allows anything.
func (s *schema) UnmarshalJSON(data []byte) error {
	if string(data) == "true" {
		return nil
	}
	type fields schema
	return json.Unmarshal(data, (*fields)(s))
}

// A describer records schemas that may refer to named ones.
type describer struct {
	record
	named map[string]*schema
	input bool // a newly required field then breaks callers
}

func (d describer) describe(subject string, s *schema, within ...*schema) string {
	if s.Ref != "" {
		s = d.named[path.Base(s.Ref)]
	}
	if s.Items != nil {
		return "[" + d.describe(subject+"[]", s.Items, within...) + "]"
	}
	if s.Type == nil {
		return "any"
	}
	if slices.Contains(within, s) {
		return "object"
	}
	for _, value := range s.Enum {
		d.add(subject, fmt.Sprint("may be ", value))
	}
	if d.input && s.Type == "object" {
		d.add(subject, requires(s.Required))
	}
	for name, field := range s.Properties {
		kind := d.describe(below(subject, name), field, append(within, s)...)
		if !d.input && !slices.Contains(s.Required, name) {
			name += "?"
		}
		d.add(subject, name+" "+kind)
	}
	if kinds, ok := s.Type.([]any); ok {
		return fmt.Sprint(kinds[0]) + " or " + fmt.Sprint(kinds[1:]...)
	}
	return fmt.Sprint(s.Type)
}

// requires is one fact, so that adding a name to it counts as a change.
func requires(names []string) string {
	return "(requires " + cmp.Or(strings.Join(slices.Sorted(slices.Values(names)), ", "), "nothing") + ")"
}

type content struct {
	Content map[string]struct{ Schema *schema }
}

// An openAPI is the document that the server gives of its own routes.
type openAPI struct {
	Components struct{ Schemas map[string]*schema }
	Paths      map[string]map[string]struct {
		Parameters []struct {
			Name     string
			Required bool
			Schema   *schema
		}
		RequestBody content
		Responses   map[string]content
	}
}

func (doc openAPI) routes() record {
	r := record{}
	in, out := describer{r, doc.Components.Schemas, true}, describer{r, doc.Components.Schemas, false}
	for address, methods := range doc.Paths {
		for method, op := range methods {
			route := strings.ToUpper(method) + " " + address
			parameters := &schema{Type: "object", Properties: map[string]*schema{}}
			for _, p := range op.Parameters {
				if parameters.Properties[p.Name] = p.Schema; p.Required {
					parameters.Required = append(parameters.Required, p.Name)
				}
			}
			in.describe(route, parameters)
			for _, body := range op.RequestBody.Content {
				in.describe(route+" takes", body.Schema)
			}
			for _, body := range op.Responses["200"].Content {
				out.describe(route+" gives", body.Schema)
			}
			for _, body := range op.Responses["default"].Content {
				out.describe("An error gives", body.Schema)
			}
		}
	}
	return r
}
