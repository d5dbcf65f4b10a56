package promise

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// printedBy records what each command prints under --json. A command's code is
// found by its summary, and prints what it passes as the parameter "value any".
func (s source) printedBy(root *cobra.Command) record {
	bySummary, defines := map[string]string{}, map[ast.Node][]string{}
	for _, cmd := range allCommands(root)[1:] {
		bySummary[cmd.Short] = strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")
	}
	for _, declaration := range s.declared {
		for n := range ast.Preorder(declaration) {
			if command, ok := bySummary[s.text(n)]; ok {
				defines[declaration] = append(defines[declaration], command)
			}
		}
	}
	for _, declaration := range s.runnersOf(root) {
		defines[declaration] = []string{}
	}
	r := record{}
	for declaration, commands := range defines {
		for _, n := range s.reach(declaration, defines) {
			if value := s.printed(n); value != nil {
				for _, command := range commands {
					r.addPrinted(command, value, s.Info)
				}
			}
		}
	}
	return r
}

// runnersOf lists the code that builds the whole tree, as the demo does to run other commands.
func (s source) runnersOf(root *cobra.Command) (runners []ast.Node) {
	var builder types.Object
	for object, declaration := range s.declared {
		for n := range ast.Preorder(declaration) {
			if root.Short != "" && s.text(n) == root.Short {
				builder = object
			}
		}
	}
	for _, declaration := range s.declared {
		for n := range ast.Preorder(declaration) {
			if name, ok := n.(*ast.Ident); ok && builder != nil && s.Uses[name] == builder {
				runners = append(runners, declaration)
			}
		}
	}
	return runners
}

func (s source) printed(n ast.Node) ast.Expr {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return nil
	}
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		if f, ok := s.Uses[method.Sel].(*types.Func); ok && f.FullName() == "(*encoding/json.Encoder).Encode" {
			return call.Args[0]
		}
	}
	if signature, ok := s.TypeOf(call.Fun).(*types.Signature); ok {
		for i, argument := range call.Args[:min(len(call.Args), signature.Params().Len())] {
			if p := signature.Params().At(i); p.Name() == "value" && isAny(p.Type()) {
				return argument
			}
		}
	}
	return nil
}

func isAny(t types.Type) bool { return t.String() == "any" }

// repliesOf records what each MCP tool answers: whatever is returned as "any" by
// the code that is handed over with the tool's name.
func (s source) repliesOf(tools []string) record {
	r := record{}
	for _, declaration := range s.declared {
		for n := range ast.Preorder(declaration) {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				continue
			}
			for _, argument := range call.Args {
				if tool := s.text(argument); slices.Contains(tools, tool) {
					for _, n := range s.reach(call.Args[len(call.Args)-1], nil) {
						s.addReturned(r, "tool "+tool+" gives", n)
					}
				}
			}
		}
	}
	return r
}

func (s source) addReturned(r record, subject string, n ast.Node) {
	var head *ast.FuncType
	switch f := n.(type) {
	case *ast.FuncDecl:
		head = f.Type
	case *ast.FuncLit:
		head = f.Type
	}
	if head == nil || head.Results == nil || !isAny(s.TypeOf(head.Results.List[0].Type)) {
		return
	}
	ast.Inspect(n, func(inner ast.Node) bool {
		if done, ok := inner.(*ast.ReturnStmt); ok && len(done.Results) > 0 && !strings.HasSuffix(s.TypeOf(done.Results[0]).String(), "mcp.CallToolResult") {
			r.addPrinted(subject, done.Results[0], s.Info)
		}
		_, nested := inner.(*ast.FuncLit)
		return !nested || inner == n
	})
}
