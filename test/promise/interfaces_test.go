package promise

import (
	"encoding/json"
	"flag"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/tools/go/packages"

	"github.com/mindful-harness/mindful-harness/internal/surface/cli"
)

var recording = flag.Bool("record", false, "add what is new to the record in api/")

const (
	module   = "github.com/mindful-harness/mindful-harness"
	checkout = "../.."
)

func TestInterfacesAreAsRecorded(t *testing.T) {
	code := load(t)
	routes := servedRoutes(t)
	for _, name := range []string{"web", "daemon", "gate"} {
		sourceOf(code["/internal/surface/"+name]).addPatterns(routes)
	}
	offered, tools := offeredOverMCP(t)
	maps.Copy(offered, sourceOf(code["/internal/surface/mcpserver"]).repliesOf(tools))
	for name, now := range map[string]record{
		"go":       libraryOf(module, publicIn(code)...),
		"commands": commandsOf(cli.Tree()),
		"json":     sourceOf(code["/internal/surface/cli"]).printedBy(cli.Tree()),
		"mcp":      offered,
		"routes":   routes,
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(checkout, "api", name+".txt")
			promised := parseRecord(read(t, file))
			if broken := promised.without(now); broken != nil {
				t.Fatalf("api/%s.txt promises these, which are gone or changed:\n%s", name, strings.Join(broken, "\n"))
			}
			if added := now.without(promised); *recording {
				must(t, os.WriteFile(file, []byte(now.String()), 0o644))
			} else if added != nil {
				t.Errorf("these are new; to promise them, run `go test ./test/promise -run Interfaces -record`:\n%s", strings.Join(added, "\n"))
			}
		})
	}
}

// load type-checks the surfaces and every package that another module could import, by path within this one.
func load(t *testing.T) map[string]*packages.Package {
	listed, err := packages.Load(&packages.Config{Dir: checkout, Mode: packages.NeedName}, "./...")
	must(t, err)
	wanted := []string{"./internal/surface/cli", "./internal/surface/mcpserver", "./internal/surface/web", "./internal/surface/daemon", "./internal/surface/gate"}
	for _, pkg := range listed {
		if isPublic(pkg) {
			wanted = append(wanted, pkg.PkgPath)
		}
	}
	mode := packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Dir: checkout, Mode: mode}, wanted...)
	must(t, err)
	code := map[string]*packages.Package{}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			t.Fatal(pkg.Errors)
		}
		code[strings.TrimPrefix(pkg.PkgPath, module)] = pkg
	}
	return code
}

func isPublic(pkg *packages.Package) bool {
	return pkg.Name != "main" && !strings.Contains(pkg.PkgPath+"/", "/internal/")
}

func publicIn(code map[string]*packages.Package) (public []*types.Package) {
	for _, path := range slices.Sorted(maps.Keys(code)) {
		if isPublic(code[path]) {
			public = append(public, code[path].Types)
		}
	}
	return public
}

func servedRoutes(t *testing.T) record {
	const token = "an-invented-token-that-is-long-enough"
	u := newUser(t)
	u.set("MINDFUL_HARNESS_TOKEN=" + token)
	_, body := u.serve()("/api/v1/openapi.json", token)
	var doc openAPI
	must(t, json.Unmarshal(body, &doc))
	return doc.routes()
}

func offeredOverMCP(t *testing.T) (r record, tools []string) {
	client := mcp.NewClient(&mcp.Implementation{Name: "promise"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: newUser(t).command("mcp")}, nil)
	must(t, err)
	defer session.Close()
	r = record{}
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		encoded, err := json.Marshal(tool.InputSchema)
		must(t, err)
		var arguments schema
		must(t, json.Unmarshal(encoded, &arguments))
		describer{record: r, input: true}.describe("tool "+tool.Name+" takes", &arguments)
		tools = append(tools, tool.Name)
	}
	for prompt, err := range session.Prompts(t.Context(), nil) {
		must(t, err)
		var required []string
		for _, argument := range prompt.Arguments {
			if r.add("prompt "+prompt.Name, argument.Name); argument.Required {
				required = append(required, argument.Name)
			}
		}
		r.add("prompt "+prompt.Name, requires(required))
	}
	for resource, err := range session.Resources(t.Context(), nil) {
		must(t, err)
		r.add("resource "+resource.URI, resource.MIMEType)
	}
	return r, tools
}
