package api

import (
	"fmt"
	"reflect"
	"strings"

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
	described := object{"operationId": op.id, "summary": op.summary, "x-role": op.needs.String(), "responses": responses}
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
	for _, p := range op.query {
		schema := object{"type": p.form}
		if p.form == "integer" {
			schema["minimum"], schema["maximum"], schema["default"] = p.least, p.most, p.usual
		}
		described := object{"name": p.name, "in": "query", "description": p.help, "schema": schema}
		if p.required {
			described["required"] = true
		}
		all = append(all, described)
	}
	return all
}
