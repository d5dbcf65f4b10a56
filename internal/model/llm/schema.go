package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// anthropicOptional is how many optional fields Anthropic allows in one schema.
const anthropicOptional = 24

// adapt returns the request's schema, titled with its role and fitted to a provider.
func adapt(r Request, fit func(*jsonschema.Schema)) (json.RawMessage, error) {
	var s jsonschema.Schema
	if err := json.Unmarshal(r.Schema, &s); err != nil {
		return nil, fmt.Errorf("reading the reply's schema: %w", err)
	}
	s.Schema, s.Title = "", r.name() // Claude Code rejects $schema
	// A model writes fields in the schema's order, and reasons should come before verdicts.
	walk(&s, func(s *jsonschema.Schema) {
		s.PropertyOrder = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return s.Properties[name] == nil })
	})
	if fit != nil {
		fit(&s)
	}
	return json.Marshal(&s)
}

func (r Request) name() string { return cmp.Or(string(r.Role), "reply") }

// describing returns the system prompt with the whole schema, since a server may
// never show it to the model, or may be unable to enforce all of it.
func (r Request) describing() string {
	return r.System + "\n\nReply with one JSON object that fits this JSON Schema, and nothing else:\n" + string(r.Schema)
}

// fitAnthropic leaves out the keywords that the Messages API refuses.
func fitAnthropic(root *jsonschema.Schema) {
	count := 0
	walk(root, func(s *jsonschema.Schema) {
		closeObject(s)
		count += len(optional(s))
		s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf = nil, nil, nil, nil, nil
		s.MinLength, s.MaxLength, s.MaxItems = nil, nil, nil
		if s.MinItems != nil {
			s.MinItems = new(min(*s.MinItems, 1))
		}
	})
	// Past the limit, a field that can be left empty is asked for.
	walk(root, func(s *jsonschema.Schema) {
		for _, name := range optional(s) {
			p := s.Properties[name]
			if count > anthropicOptional && (p.Type == "array" && p.MinItems == nil || p.Type == "string" && p.Enum == nil) {
				s.Required = append(s.Required, name)
			}
		}
	})
}

// fitOpenAI follows strict mode, where every field is required and an optional one may be null.
func fitOpenAI(root *jsonschema.Schema) {
	walk(root, func(s *jsonschema.Schema) {
		closeObject(s)
		for _, name := range optional(s) {
			s.Properties[name] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s.Properties[name], {Type: "null"}}}
			s.Required = append(s.Required, name)
		}
	})
}

// closeObject makes the changes that both APIs need.
func closeObject(s *jsonschema.Schema) {
	s.AnyOf, s.OneOf, s.UniqueItems = append(s.AnyOf, s.OneOf...), nil, false
	if s.Type == "object" && s.AdditionalProperties == nil {
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
}

func optional(s *jsonschema.Schema) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
}
