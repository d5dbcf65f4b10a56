package promise

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A source is a package's code. Reading it finds fields that no one run would print.
type source struct {
	*types.Info
	declared map[types.Object]ast.Node // functions and variables
}

func sourceOf(pkg *packages.Package) source {
	s := source{pkg.TypesInfo, map[types.Object]ast.Node{}}
	for _, file := range pkg.Syntax {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				s.declared[s.Defs[n.Name]] = n
				return false
			case *ast.ValueSpec:
				s.declared[s.Defs[n.Names[0]]] = n
			}
			return true
		})
	}
	return s
}

// text returns the value of a constant string, or nothing.
func (s source) text(n ast.Node) string {
	if e, ok := n.(ast.Expr); ok && s.Types[e].Value != nil && s.Types[e].Value.Kind() == constant.String {
		return constant.StringVal(s.Types[e].Value)
	}
	return ""
}

// reach lists the code in start, and in whatever that refers to, short of the barred declarations.
func (s source) reach(start ast.Node, barred map[ast.Node][]string) (reached []ast.Node) {
	for i, queue := 0, []ast.Node{start}; i < len(queue); i++ {
		for n := range ast.Preorder(queue[i]) {
			reached = append(reached, n)
			if name, ok := n.(*ast.Ident); ok {
				if next := s.declared[s.Uses[name]]; next != nil && barred[next] == nil && !slices.Contains(queue, next) {
					queue = append(queue, next)
				}
			}
		}
	}
	return reached
}

// addPatterns records the routes that OpenAPI does not describe: patterns with a method, and constants named as paths.
func (s source) addPatterns(r record) {
	pattern := regexp.MustCompile(`^[A-Z]+ /\S*$`)
	for object, declaration := range s.declared {
		if c, ok := object.(*types.Const); ok && strings.HasSuffix(c.Name(), "Path") {
			r.add("ANY " + constant.StringVal(c.Val()))
		}
		for n := range ast.Preorder(declaration) {
			if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING && pattern.MatchString(s.text(n)) {
				r.add(s.text(n))
			}
		}
	}
}
