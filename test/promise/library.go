package promise

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// A library records Go packages, with every type of the module's that they expose.
type library struct {
	record
	module string
	names  map[*types.TypeName]string // the public names of internal types
	seen   map[*types.TypeName]bool
}

func libraryOf(module string, public ...*types.Package) record {
	l := library{record{}, module, map[*types.TypeName]string{}, map[*types.TypeName]bool{}}
	var exported []types.Object
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				exported = append(exported, object)
			}
		}
	}
	for _, object := range exported {
		alias, isType := object.(*types.TypeName)
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok && isType && !slices.Contains(public, named.Obj().Pkg()) {
			l.names[named.Obj()] = qualified(alias)
		}
	}
	for _, object := range exported {
		switch object := object.(type) {
		case *types.Const:
			l.add("const "+qualified(object), l.spell(object.Type())+" = "+object.Val().ExactString())
		case *types.Var:
			l.add("var "+qualified(object), l.spell(object.Type()))
		case *types.Func:
			l.add("func "+qualified(object), l.spell(object.Type()))
		case *types.TypeName:
			if name := l.spell(object.Type()); name != qualified(object) {
				l.add("type "+qualified(object), "= "+name)
			}
		}
	}
	return l.record
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }

// spell writes a type without the names of parameters, which a caller cannot depend on.
func (l library) spell(t types.Type) string {
	// Another module's name is the promise, even once it is an alias, as json.RawMessage is.
	if alias, ok := t.(*types.Alias); ok && alias.Obj().Pkg() != nil && !strings.HasPrefix(alias.Obj().Pkg().Path(), l.module) {
		return qualified(alias.Obj())
	}
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return l.named(t)
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Tuple:
		var each []string
		for v := range t.Variables() {
			each = append(each, l.spell(v.Type()))
		}
		return strings.Join(each, ", ")
	case *types.Signature:
		parameters := l.spell(t.Params())
		if t.Variadic() {
			parameters += "..."
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s) (%s)", parameters, l.spell(t.Results())), " ()")
	case *types.Interface: // in one piece, since a new method breaks whoever implements it
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, m.Name()+" "+l.spell(m.Type()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return types.TypeString(t, (*types.Package).Name)
}

func (l library) named(t *types.Named) string {
	object := t.Obj()
	if object.Pkg() == nil {
		return object.Name()
	}
	name, aliased := l.names[object]
	if !aliased {
		name = qualified(object)
	}
	if strings.HasPrefix(object.Pkg().Path(), l.module) && !l.seen[object] {
		l.seen[object] = true
		l.members("type "+name, t.Origin())
	}
	for argument := range t.TypeArgs().Types() {
		name += "[" + l.spell(argument) + "]"
	}
	return name
}

func (l library) members(subject string, t *types.Named) {
	if types.Comparable(t) {
		l.add(subject, "comparable")
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		l.add(subject, "struct")
		l.fields(subject, fields)
	} else {
		l.add(subject, l.spell(t.Underlying()))
	}
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() && receiver == t {
				l.add(subject+" method "+method.Obj().Name(), "on a value")
			} else if method.Obj().Exported() {
				l.add(subject+" method "+method.Obj().Name(), l.spell(method.Type()))
			}
		}
	}
}

func (l library) fields(subject string, fields *types.Struct) {
	for field := range fields.Fields() {
		if field.Exported() {
			l.add(subject, field.Name()+" "+l.spell(field.Type()))
		}
		if inner := structIn(field.Type()); inner != nil && field.Embedded() {
			l.fields(strings.TrimSuffix(subject, " promotes")+" promotes", inner)
		}
	}
}
