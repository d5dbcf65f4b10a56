package promise

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"golang.org/x/tools/go/packages"
)

// An edit replaces some text. It breaks a promise, adds one, or does neither.
type edit struct{ from, to, want string }

func tryEdits(t *testing.T, text string, describe func(string) record, edits ...edit) {
	promised := parseRecord(describe(text).String())
	for _, e := range edits {
		now, got := describe(strings.ReplaceAll(text, e.from, e.to)), "same"
		if promised.without(now) != nil {
			got = "breaks"
		} else if now.without(promised) != nil {
			got = "adds"
		}
		if got != e.want || !strings.Contains(text, e.from) {
			t.Errorf("%q to %q: got %s, want %s\n%s", e.from, e.to, got, e.want, now)
		}
	}
}

func compiled(t *testing.T, code string) *packages.Package {
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, "p.go", "package p\n"+code, 0)
	must(t, err)
	pkg := &packages.Package{Syntax: []*ast.File{file}, TypesInfo: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	pkg.Types, err = new(types.Config).Check("p", set, pkg.Syntax, pkg.TypesInfo)
	must(t, err)
	return pkg
}

func TestChangesToGoNamesAreSeen(t *testing.T) {
	const code = `const Most = 3
		type Entry struct{ Key string; hidden int }
		type Model interface{ Ask() }
		func (Entry) Show() {}
		func Open(path string) {}`
	tryEdits(t, code, func(code string) record { return libraryOf("p", compiled(t, code).Types) },
		edit{"Open", "Start", "breaks"}, edit{"path string", "path string, more ...int", "breaks"}, edit{"= 3", "= 4", "breaks"},
		edit{"Key string", "Key int", "breaks"}, edit{"(Entry)", "(*Entry)", "breaks"}, edit{"Ask()", "Ask(); Tell()", "breaks"},
		edit{"hidden int", "hidden []int", "breaks"}, edit{"hidden", "Shown", "adds"}, edit{"path", "file", "same"})
}

func TestChangesToCommandsAreSeen(t *testing.T) {
	describe := func(text string) record {
		words := strings.Fields(text)
		root, cmd := &cobra.Command{Use: "program"}, &cobra.Command{Use: words[0], Run: func(*cobra.Command, []string) {}, Args: cobra.MaximumNArgs(len(words[1]))}
		for _, name := range words[3:] {
			cmd.Flags().String(name, words[2], "")
		}
		root.AddCommand(cmd)
		return commandsOf(root)
	}
	tryEdits(t, "list xx 20 limit", describe,
		edit{"list", "ls", "breaks"}, edit{"xx", "x", "breaks"}, edit{"20", "10", "breaks"}, edit{"limit", "most", "breaks"},
		edit{"limit", "limit offset", "adds"}, edit{"xx", "xxx", "adds"})
}

func TestChangesToPrintedFieldsAndRepliesAreSeen(t *testing.T) {
	code := strings.ReplaceAll(`type entry struct{ Key string 'json:"key"' }
		type reply struct{ Total int 'json:"total"' }
		const healthPath = "/healthz"
		func result(value any) {}
		func add(name string, do func() any) {}
		func list() { _ = "List entries"; show() }
		func show() { result(map[string]any{"entries": []entry{}}) }
		func serve() { _ = "GET /alerts"; add("count", func() any { return reply{} }) }`, "'", "`")
	root := &cobra.Command{Use: "program"}
	root.AddCommand(&cobra.Command{Use: "list", Short: "List entries"})
	describe := func(code string) record {
		s := sourceOf(compiled(t, code))
		r := parseRecord(s.printedBy(root).String() + s.repliesOf([]string{"count"}).String())
		s.addPatterns(r)
		return r
	}
	tryEdits(t, code, describe,
		edit{`"key"`, `"id"`, "breaks"}, edit{`"key"`, `"key,omitempty"`, "breaks"}, edit{"Key string", "Key int", "breaks"},
		edit{`"entries"`, `"all"`, "breaks"}, edit{`"total"`, `"sum"`, "breaks"}, edit{"GET /alerts", "POST /alerts", "breaks"},
		edit{"/healthz", "/health", "breaks"}, edit{"Key string", "More bool; Key string", "adds"}, edit{"entry", "row", "same"})
}

func TestChangesToRoutesAndArgumentsAreSeen(t *testing.T) {
	const document = `{"components": {"schemas": {"Out": {"type": "object", "properties": {"added": {"type": "integer"}}, "required": ["added"]}}},
		"paths": {"/items": {"post": {"parameters": [{"name": "limit", "schema": {"type": "number"}}],
		"requestBody": {"content": {"json": {"schema": {"type": "object", "properties": {"text": {"type": "string", "enum": ["a"]}}, "required": []}}}},
		"responses": {"200": {"content": {"json": {"schema": {"$ref": "#/components/schemas/Out"}}}}}}}}}`
	describe := func(text string) record {
		var doc openAPI
		must(t, json.Unmarshal([]byte(text), &doc))
		return doc.routes()
	}
	tryEdits(t, document, describe,
		edit{"/items", "/things", "breaks"}, edit{"limit", "most", "breaks"}, edit{"added", "new", "breaks"}, edit{`["added"]`, "[]", "breaks"},
		edit{"string", "boolean", "breaks"}, edit{`"required": []`, `"required": ["text"]`, "breaks"}, edit{`["a"]`, `["b"]`, "breaks"},
		edit{`{"text"`, `{"id": {"type": "string"}, "text"`, "adds"}, edit{"Out", "Answer", "same"})
}

func TestAnAnswerMayGainFieldsAndLoseNothing(t *testing.T) {
	const earlier = `{"items": [{"id": 1}, {"id": 2}], "evidence": [1, 2]}`
	for later, loses := range map[string]bool{
		`{"items": [{"id": 1, "new": 2}, {"id": 2}], "evidence": [2, 1], "more": 3}`: false,
		`{"items": [{"id": 2}, {"id": 1}], "evidence": [1, 2]}`:                      true,
		`{"items": [{"id": 1}, {}], "evidence": [1, 2]}`:                             true,
		`{"items": [{"id": 1}], "evidence": [1, 2]}`:                                 true,
		`{"items": [{"id": 1}, {"id": 2}], "evidence": [1, 1]}`:                      true,
		`{"items": [{"id": 1}, {"id": 2}], "evidence": [1, 2, 2]}`:                   true,
	} {
		var before, after any
		must(t, json.Unmarshal([]byte(earlier), &before))
		must(t, json.Unmarshal([]byte(later), &after))
		if losses := lost(before, after, ""); (losses != nil) != loses {
			t.Errorf("%s: %q", later, losses)
		}
	}
}
