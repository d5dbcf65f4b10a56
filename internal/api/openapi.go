package api

import (
	"fmt"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/mindful-harness/mindful-harness/internal/gate"
)

// describe builds the OpenAPI document from the table that also makes the routes.
func describe(table []operation, version string) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Mindful Harness", Version: version, Description: "Answers are what the command line prints under --json."},
		Components: &huma.Components{
			Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
		Security: []map[string][]string{{"token": {}}},
	}
	content := func(media string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{media: {Schema: schemas.Schema(t, true, "")}}
	}
	for _, op := range table {
		described := &huma.Operation{
			Method: op.method, Path: Prefix + op.path, OperationID: op.id, Summary: op.summary, Parameters: op.parameters(),
			Extensions: map[string]any{"x-role": op.needs.String()},
			Responses: map[string]*huma.Response{
				"200":     {Description: "Done", Content: content("application/json", op.out)},
				"default": {Description: "Refused or failed", Content: content(gate.ProblemType, reflect.TypeFor[gate.Problem]())},
			},
		}
		if op.in != nil {
			described.RequestBody = &huma.RequestBody{
				Required: true, Description: fmt.Sprintf("%d MiB at most", op.most>>20), Content: content("application/json", op.in),
			}
		}
		doc.AddOperation(described)
	}
	for _, schema := range schemas.Map() {
		schema.AdditionalProperties = nil // later versions add fields
	}
	return doc
}

// schemaName starts with the package, since several have an Entry or an Evidence.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if from := path.Base(t.PkgPath()); from != "." && from != "api" && from != "app" && from != "gate" && !strings.EqualFold(from, name) {
		return strings.ToUpper(from[:1]) + from[1:] + name
	}
	return name
}

func (op operation) parameters() (all []*huma.Param) {
	if _, name, ok := strings.Cut(op.path, "{"); ok {
		all = append(all, &huma.Param{
			Name: strings.TrimSuffix(name, "}"), In: "path", Required: true, Description: "Percent-encoded", Schema: &huma.Schema{Type: huma.TypeString},
		})
	}
	for _, p := range op.query {
		schema := &huma.Schema{Type: p.form}
		if p.form == huma.TypeInteger {
			schema.Minimum, schema.Maximum, schema.Default = new(float64(p.least)), new(float64(p.most)), p.usual
		}
		all = append(all, &huma.Param{Name: p.name, In: "query", Required: p.required, Description: p.help, Schema: schema})
	}
	return all
}
