package promise

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// addPrinted records the fields that encoding/json makes of an expression. A
// field is known by its path, so that no Go name is promised with it.
func (r record) addPrinted(subject string, value ast.Expr, info *types.Info) {
	t := info.TypeOf(value)
	if results, ok := t.(*types.Tuple); ok {
		t = results.At(0).Type()
	}
	literal, isLiteral := value.(*ast.CompositeLit)
	if _, isMap := t.Underlying().(*types.Map); !isMap || !isLiteral {
		r.addType(subject, t, nil)
		return
	}
	for _, element := range literal.Elts {
		field := element.(*ast.KeyValueExpr)
		name := constant.StringVal(info.Types[field.Key].Value)
		r.add(subject, name+" "+r.addType(below(subject, name), info.TypeOf(field.Value), nil))
	}
}

// below names a field's own object, as in "why .evidence[].judge".
func below(subject, field string) string {
	if strings.Contains(subject, " .") {
		return subject + "." + field
	}
	return subject + " ." + field
}

// addType records the objects in a type, and returns its kind in JSON.
func (r record) addType(subject string, t types.Type, within []types.Type) string {
	if text, _, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalText"); text != nil {
		return "string"
	}
	if custom, _, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalJSON"); custom != nil {
		return "any"
	}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		return basicKind(under)
	case *types.Map:
		return "{" + r.addType(subject+"{}", under.Elem(), within) + "}"
	case *types.Pointer:
		return r.addType(subject, under.Elem(), within)
	case interface{ Elem() types.Type }:
		return "[" + r.addType(subject+"[]", under.Elem(), within) + "]"
	case *types.Struct:
		if !slices.Contains(within, types.Type(under)) {
			r.addFields(subject, under, append(within, under))
		}
		return "object"
	}
	return "any"
}

func basicKind(t *types.Basic) string {
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return "boolean"
	case info&types.IsInteger != 0:
		return "integer"
	case info&types.IsNumeric != 0:
		return "number"
	}
	return "string"
}

// addFields marks a field that may be absent with a question mark. An outer field hides an embedded one.
func (r record) addFields(subject string, outermost *types.Struct, within []types.Type) {
	taken := map[string]bool{}
	for queue := []*types.Struct{outermost}; len(queue) > 0; queue = queue[1:] {
		for i := range queue[0].NumFields() {
			field := queue[0].Field(i)
			name, options, _ := strings.Cut(reflect.StructTag(queue[0].Tag(i)).Get("json"), ",")
			if inner := structIn(field.Type()); name == "" && field.Embedded() && inner != nil {
				queue = append(queue, inner)
				continue
			}
			if name = cmp.Or(name, field.Name()); name == "-" || !field.Exported() || taken[name] {
				continue
			}
			taken[name] = true
			kind := r.addType(below(subject, name), field.Type(), within)
			if strings.Contains(options, "omit") {
				name += "?"
			}
			r.add(subject, name+" "+kind)
		}
	}
}

func structIn(t types.Type) *types.Struct {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}
