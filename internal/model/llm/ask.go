package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Ask calls m for a reply in the shape of the struct T. Its jsonschema tags
// describe the fields, and a method Constrain(*jsonschema.Schema) may add enums,
// counts and bounds. Types, required fields and enums are checked here. Counts
// and bounds are left to the caller, so that one bad element does not lose the rest.
func Ask[T any](ctx context.Context, m Model, r Request) (T, Usage, error) {
	var value, none T
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return none, Usage{}, fmt.Errorf("describing the reply: %w", err)
	}
	walk(schema, dropNull)
	if c, ok := any(&value).(interface{ Constrain(*jsonschema.Schema) }); ok {
		c.Constrain(schema)
	}
	if r.Schema, err = json.Marshal(schema); err != nil {
		return none, Usage{}, fmt.Errorf("describing the reply: %w", err)
	}
	reply, err := m.Complete(ctx, r)
	if err != nil {
		return none, reply.Usage, err
	}
	var tree any
	if json.Unmarshal(reply.JSON, &tree) != nil {
		return none, reply.Usage, Fail(NotJSON, "")
	}
	if problem := conform(tree, schema, "reply"); problem != "" {
		return none, reply.Usage, Fail(WrongShape, problem)
	}
	checked, err := json.Marshal(tree)
	if err != nil || json.Unmarshal(checked, &value) != nil {
		return none, reply.Usage, Fail(WrongShape, "a value does not fit its field")
	}
	return value, reply.Usage, nil
}

// conform says where v departs from s, without quoting v. It removes the fields
// that s does not name: Go matches names in any case, so one could stand in for a checked field.
func conform(v any, s *jsonschema.Schema, path string) string {
	if s == nil || v == nil && s.Type == "array" {
		return ""
	}
	if !hasType(v, s.Type) {
		return path + " is not of type " + s.Type
	}
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, func(choice any) bool { return Data(choice) == Data(v) }) {
		return path + " is not one of the choices"
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = respell(v[i], s.Items)
			if problem := conform(v[i], s.Items, fmt.Sprintf("%s[%d]", path, i)); problem != "" {
				return problem
			}
		}
	case map[string]any:
		return conformFields(v, s, path)
	}
	return ""
}

func conformFields(fields map[string]any, s *jsonschema.Schema, path string) string {
	for _, name := range s.Required {
		if _, ok := fields[name]; !ok {
			return path + "." + name + " is missing"
		}
	}
	if s.Properties == nil { // a map, which decoding checks
		return ""
	}
	for name, field := range fields {
		property, known := s.Properties[name]
		if !known || field == nil && !slices.Contains(s.Required, name) {
			delete(fields, name)
			continue
		}
		fields[name] = respell(field, property)
		if problem := conform(fields[name], property, path+"."+name); problem != "" {
			return problem
		}
	}
	return ""
}

// respell gives a choice the schema's letter case, which Anthropic does not promise to keep.
func respell(v any, s *jsonschema.Schema) any {
	text, ok := v.(string)
	if !ok || s == nil || slices.Contains(s.Enum, v) {
		return v
	}
	for _, choice := range s.Enum {
		if strings.EqualFold(Data(choice), Data(text)) {
			return fmt.Sprint(choice)
		}
	}
	return v
}

func hasType(v any, name string) bool {
	switch v := v.(type) {
	case string:
		return name == "" || name == "string"
	case bool:
		return name == "" || name == "boolean"
	case float64:
		return name == "" || name == "number" || name == "integer" && v == math.Trunc(v)
	case []any:
		return name == "" || name == "array"
	case map[string]any:
		return name == "" || name == "object"
	}
	return name == "" || name == "null"
}

// dropNull leaves a slice or pointer its one type, since providers ration unions.
// A field that may be absent is marked omitempty.
func dropNull(s *jsonschema.Schema) {
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
}

// walk visits the schemas within s, and then s.
func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s == nil {
		return
	}
	for _, property := range s.Properties {
		walk(property, visit)
	}
	for _, inner := range slices.Concat(s.AnyOf, s.OneOf, s.AllOf) {
		walk(inner, visit)
	}
	walk(s.Items, visit)
	visit(s)
}
