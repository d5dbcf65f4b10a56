package api

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// An object is a part of the OpenAPI document.
type object = map[string]any

// describe builds the OpenAPI document from the table that also makes the routes.
func describe(table []operation, version string) object {
	named, paths := schemas{}, map[string]object{}
	for _, op := range table {
		if paths[Prefix+op.path] == nil {
			paths[Prefix+op.path] = object{}
		}
		paths[Prefix+op.path][strings.ToLower(op.method)] = op.describe(named)
	}
	limits := fmt.Sprintf("A token from `token create` opens one Mind, and x-role is the least role that a route needs. "+
		"Such a token may send each server process %d requests a minute, unless `serve --rate` says otherwise. "+
		"Send the header %s with a Mind's name to get 403 if the token is for another.", gate.DefaultRate, gate.MindHeader)
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "Mindful Harness", "version": version, "description": "Answers are what the command line prints under --json. " + limits},
		"components": object{"schemas": named, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
		"security":   []object{{"token": []string{}}},
		"paths":      paths,
	}
}

func (op operation) describe(named schemas) object {
	content := func(media string, t reflect.Type) object { return object{media: object{"schema": named.of(t)}} }
	problem := content(gate.ProblemType, reflect.TypeFor[gate.Problem]())
	retry := object{"Retry-After": object{"description": "Seconds to wait", "schema": object{"type": "integer"}}}
	responses := object{
		"200":     object{"description": "Done", "content": content("application/json", op.out)},
		"429":     object{"description": "The token is over its rate, or the address over the rate for requests with no valid one", "content": problem, "headers": retry},
		"503":     object{"description": "The database does not answer", "content": problem, "headers": retry},
		"default": object{"description": "Refused or failed", "content": problem},
	}
	described := object{"operationId": op.id, "summary": op.summary, "x-role": op.needs.Least.String(), "responses": responses}
	if parameters := op.parameters(); parameters != nil {
		described["parameters"] = parameters
	}
	if op.in != nil {
		responses["413"] = object{"description": "The body is past a limit", "content": problem}
		described["requestBody"] = object{
			"required": true, "description": fmt.Sprintf("%d MiB at most", op.most>>20), "content": content("application/json", op.in),
		}
	}
	return described
}

func (op operation) parameters() (all []object) {
	if _, name, ok := strings.Cut(op.path, "{"); ok {
		all = append(all, object{
			"name": strings.TrimSuffix(name, "}"), "in": "path", "required": true, "description": "Percent-encoded", "schema": object{"type": "string"},
		})
	}
	for _, p := range append(slices.Clip(op.query), as) {
		schema := object{"type": p.form}
		if p.choices != nil {
			schema["enum"] = p.choices
		}
		if p.form == "integer" {
			schema["minimum"], schema["maximum"], schema["default"] = p.least, p.most, p.usual
		}
		all = append(all, object{"name": p.name, "in": "query", "description": p.help, "schema": schema})
	}
	return all
}

// schemas has the JSON Schema of each struct, by name. None forbids other fields, since later versions add some.
type schemas map[string]*jsonschema.Schema

// selfDescribing is a type whose fields do not say what its JSON is.
type selfDescribing interface {
	schema(schemas) *jsonschema.Schema
}

// of describes a type. A struct is added to the schemas, and referred to.
func (named schemas) of(t reflect.Type) *jsonschema.Schema {
	switch value := reflect.Zero(t).Interface().(type) {
	case selfDescribing:
		return value.schema(named)
	case nil, json.RawMessage:
		return &jsonschema.Schema{}
	case mind.Kind:
		return &jsonschema.Schema{Type: "string", Enum: kindNames()}
	case time.Time:
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case []byte:
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case encoding.TextMarshaler:
		return &jsonschema.Schema{Type: "string"}
	}
	switch t.Kind() {
	case reflect.Struct:
		return named.refer(t)
	case reflect.Slice, reflect.Map:
		return named.infer(t, t.Elem())
	}
	return named.infer(t)
}

// infer has the library describe a type, given what we say of the types in it.
func (named schemas) infer(t reflect.Type, parts ...reflect.Type) *jsonschema.Schema {
	known := map[reflect.Type]*jsonschema.Schema{}
	for _, part := range parts {
		if part.Kind() == reflect.Pointer {
			part = part.Elem()
		}
		known[part] = named.of(part)
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(err) // a route takes or gives what JSON cannot hold
	}
	return schema
}

// refer describes a struct, once, and leaves out the fields named in without.
func (named schemas) refer(t reflect.Type, without ...string) *jsonschema.Schema {
	name := schemaName(t)
	reference := &jsonschema.Schema{Ref: "#/components/schemas/" + name}
	if _, begun := named[name]; begun {
		return reference
	}
	named[name] = nil
	// A flat copy, since the library takes what is said of a type for its embedded uses too.
	var fields []reflect.StructField
	var parts []reflect.Type
	for _, f := range reflect.VisibleFields(t) {
		if key := jsonName(f); !f.Anonymous && f.IsExported() && key != "-" && !slices.Contains(without, key) {
			fields, parts = append(fields, reflect.StructField{Name: f.Name, Type: f.Type, Tag: f.Tag}), append(parts, f.Type)
		}
	}
	schema := named.infer(reflect.StructOf(fields), parts...)
	schema.AdditionalProperties, named[name] = nil, schema
	for _, f := range fields {
		refine(schema.Properties[jsonName(f)], f.Tag)
	}
	return reference
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return cmp.Or(name, f.Name)
}

// refine adds a field's tags default and enum, and takes back the null of a pointer that is left out when it is nil.
func refine(property *jsonschema.Schema, tag reflect.StructTag) {
	switch types := property.Types; {
	case len(types) == 1:
		property.Types = nil
	case len(types) == 2 && types[1] != "array" && strings.Contains(tag.Get("json"), "omitempty"):
		property.Type, property.Types = types[1], nil
	case len(types) == 2:
		property.Types = []string{types[1], "null"}
	}
	if usual, ok := tag.Lookup("default"); ok {
		property.Default = json.RawMessage(strconv.Quote(usual))
	}
	for choice := range strings.FieldsFuncSeq(tag.Get("enum"), func(r rune) bool { return r == ',' }) {
		property.Enum = append(property.Enum, choice)
	}
}

// schemaName starts with the package, since several have an Entry or an Evidence.
func schemaName(t reflect.Type) string {
	capital := func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
	from := path.Base(t.PkgPath())
	if from == "api" || from == "app" || from == "gate" || strings.EqualFold(from, t.Name()) {
		return capital(t.Name())
	}
	return capital(from) + capital(t.Name())
}
