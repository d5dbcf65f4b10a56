package api

import (
	"cmp"
	"encoding"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"
)

// schemas has the JSON Schema of each struct, by name. None forbids other
// fields, since later versions add some.
type schemas map[string]object

// selfDescribing is a type whose fields do not say what its JSON is.
type selfDescribing interface{ schema(schemas) object }

// of describes a type. A struct is added to the schemas, and referred to.
func (named schemas) of(t reflect.Type) object {
	if t.Kind() == reflect.Pointer {
		return named.of(t.Elem())
	}
	switch value := reflect.Zero(t).Interface().(type) {
	case selfDescribing:
		return value.schema(named)
	case nil, json.RawMessage:
		return object{}
	case time.Time:
		return object{"type": "string", "format": "date-time"}
	case []byte:
		return object{"type": "string", "contentEncoding": "base64"}
	case encoding.TextMarshaler:
		return object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int, reflect.Int64:
		return object{"type": "integer", "format": "int64"}
	case reflect.Float64:
		return object{"type": "number", "format": "double"}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Slice:
		return object{"type": []string{"array", "null"}, "items": named.of(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": named.of(t.Elem())}
	case reflect.Struct:
		return named.refer(t)
	default:
		panic("no schema for " + t.String())
	}
}

// refer describes a struct, once, and leaves out the fields named in without.
func (named schemas) refer(t reflect.Type, without ...string) object {
	name := schemaName(t)
	if named[name] == nil {
		properties := object{}
		named[name] = object{"type": "object", "properties": properties}
		var required []string
		for _, field := range reflect.VisibleFields(t) {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key = cmp.Or(key, field.Name); field.Anonymous || !field.IsExported() || key == "-" || slices.Contains(without, key) {
				continue
			}
			optional := strings.Contains(options, "omit")
			if properties[key] = named.property(field, strings.Contains(options, "omitempty")); !optional {
				required = append(required, key)
			}
		}
		if required != nil {
			named[name]["required"] = required
		}
	}
	return object{"$ref": "#/components/schemas/" + name}
}

// property describes a field, with its tags doc, default and enum.
func (named schemas) property(field reflect.StructField, neverNull bool) object {
	schema := named.of(field.Type)
	if plain, ok := schema["type"].(string); ok && field.Type.Kind() == reflect.Pointer && !neverNull {
		schema["type"] = []string{plain, "null"}
	}
	if doc, ok := field.Tag.Lookup("doc"); ok {
		schema["description"] = doc
	}
	if usual, ok := field.Tag.Lookup("default"); ok {
		schema["default"] = usual
	}
	if choices, ok := field.Tag.Lookup("enum"); ok {
		schema["enum"] = strings.Split(choices, ",")
	}
	return schema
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
