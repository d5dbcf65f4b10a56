package tripwire

import "fmt"

// Contains trips while any of some files has a text.
const Contains Name = "contains"

var contains = Kind{
	Name: Contains, Field: "if_contains", List: func(r *Rules) *[]string { return &r.IfContains },
	Usage: "trip while a file has some text, given as `GLOB:TEXT` or GLOB:re:REGEXP",
	Hint:  "GLOB:TEXT.", Example: "**/*.go:re:unsafe\\.", Standing: true, Forbids: true, Tripped: "has text that it must not have", Path: globOf,
	Describe: func(t Tripwire) string { return globOf(t.Arg) + ` contains "` + t.Text() + `"` },
	Check:    func(t Tripwire) error { return t.checkFiles(true, "src/**/*.py:import requests") },
	TestFiles: func(t Tripwire, files Files) Finding {
		switch lines, count := files.Matches(); count {
		case 0:
			return Finding{}
		case 1:
			return finding(fmt.Sprintf("%s:%d has %q.", lines[0].File, lines[0].Number, t.Text()), "", lines)
		default:
			return finding(fmt.Sprintf("%q is in %d places, first at %s:%d.", t.Text(), count, lines[0].File, lines[0].Number), "", lines)
		}
	},
}
