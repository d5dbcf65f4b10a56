package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A call is one use of a tool, with the Mind open in the client's name.
type call struct {
	*mindTools
	app     *app.App
	request *mcp.CallToolRequest
}

// reads marks a tool that changes nothing. No tool reaches beyond the Mind.
func reads() *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
}

// adds marks a tool that writes. Nothing is overwritten, so none destroys.
func adds(idempotent bool) *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: idempotent, OpenWorldHint: new(false)}
}

// addTool adds a tool whose arguments are In. Its answer is a value to send as
// JSON, or a finished result.
func addTool[In any](m *mindTools, name string, hints *mcp.ToolAnnotations, description string, do func(call, context.Context, In) (any, error)) {
	if m.ReadOnly && !hints.ReadOnlyHint {
		return
	}
	schema := schemaFor[In]()
	run := func(ctx context.Context, request *mcp.CallToolRequest) (any, error) {
		var in In
		if err := decode(request.Params.Arguments, schema, &in); err != nil {
			return nil, err
		}
		a, err := m.open(ctx, request.ClientInfo())
		if err != nil {
			return nil, err
		}
		return do(call{m, a, request}, ctx, in)
	}
	tool := &mcp.Tool{Name: name, Description: description, Annotations: hints, InputSchema: schema}
	if m.Remote != nil {
		m.server.AddTool(tool, m.forward)
		return
	}
	m.server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := run(ctx, request)
		if err != nil {
			return failure(err), nil
		}
		if result, ok := answer.(*mcp.CallToolResult); ok {
			return result, nil
		}
		body, err := encode(answer)
		return &mcp.CallToolResult{StructuredContent: body, Content: []mcp.Content{&mcp.TextContent{Text: string(body)}}}, err
	})
}

func encode(v any) (json.RawMessage, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // a model should read "fee > 2.5%" as that
	err := encoder.Encode(v)
	return bytes.TrimSpace(body.Bytes()), err
}

// schemaFor gives each argument one type, since some hosts refuse a list of them.
func schemaFor[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // In is not a plain struct
	}
	for _, property := range schema.Properties {
		if n := len(property.Types); n > 0 {
			property.Type, property.Types = property.Types[n-1], nil
		}
	}
	for _, kind := range tripwire.Kinds {
		if property := schema.Properties[kind.Field]; property != nil {
			property.Description = "Like " + kind.Example
		}
	}
	return schema
}

// decode reads arguments into in. Unlike a schema validator, it says how to mend them.
func decode(arguments json.RawMessage, schema *jsonschema.Schema, in any) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return fault.Invalid("the arguments are not a JSON object", "give each by its name")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property, known := schema.Properties[name]
		if !known {
			return fault.Invalid(fmt.Sprintf("there is no argument %q", display.Short(name, labelLength)),
				"this tool takes "+argumentNames(schema))
		}
		value := given[name]
		var text string // some hosts send a list or a number as a string of JSON
		if property.Type != "string" && json.Unmarshal(value, &text) == nil && json.Valid([]byte(text)) {
			value = []byte(text)
		}
		one := json.NewDecoder(bytes.NewReader(fmt.Appendf(nil, "{%q:%s}", name, value)))
		one.DisallowUnknownFields()
		if one.Decode(in) != nil {
			return fault.Invalid(fmt.Sprintf("%q has the wrong form", name), "give a JSON "+formOf(property))
		}
	}
	absent := slices.DeleteFunc(slices.Clone(schema.Required), func(name string) bool {
		return given[name] != nil && string(given[name]) != "null"
	})
	if len(absent) > 0 {
		return fault.Missing("the call is incomplete", "add what is missing", absent...)
	}
	return nil
}

func argumentNames(schema *jsonschema.Schema) string {
	if len(schema.Properties) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
}

func formOf(s *jsonschema.Schema) string {
	switch {
	case s.Items != nil:
		return "array, each element a JSON " + formOf(s.Items)
	case s.Properties != nil:
		return "object with " + argumentNames(s)
	}
	return s.Type
}

// failure words an error for an agent, which has tools where a person has commands.
func failure(err error) *mcp.CallToolResult {
	message := err.Error()
	if broken, ok := errors.AsType[*fault.Error](err); ok && len(broken.Missing) > 0 {
		message += " (arguments: " + strings.Join(broken.Missing, ", ") + ")"
	}
	message = strings.NewReplacer("`list`", "mind_list", "`items` and `recall`", "mind_pending and mind_recall").Replace(message)
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: display.Short(message, passageLength)}}}
}
