package tripwire

import (
	"fmt"
	"strings"
)

// Lacks trips while none of some files has a text.
const Lacks Name = "lacks"

var lacks = Kind{
	Name: Lacks, Field: "if_lacks", List: func(r *Rules) *[]string { return &r.IfLacks },
	Usage: "trip while no file has some text, given as `GLOB:TEXT` or GLOB:re:REGEXP",
	Hint:  "GLOB:TEXT.", Example: "go.mod:go 1.22", Standing: true, Tripped: "lacks the text it should have", Path: globOf,
	Describe: func(t Tripwire) string {
		file, wanted, _ := strings.Cut(t.Arg, ":")
		return file + ` lacks "` + wanted + `"`
	},
	Check: func(t Tripwire) error { return t.checkFiles(true, "go.mod:go 1.22") },
	TestFiles: func(t Tripwire, files Files) Finding {
		if _, count := files.Matches(); count > 0 {
			return Finding{}
		}
		glob, wanted := globAndText(t.Arg)
		switch names := files.Names(); len(names) {
		case 0:
			return Finding{Wrong: glob + " does not exist."}
		case 1:
			return finding(fmt.Sprintf("%s no longer has %q.", names[0], wanted), names[0], files.Nearest())
		default:
			return finding(fmt.Sprintf("None of the %d files in %s has %q.", len(names), glob, wanted), "", files.Nearest())
		}
	},
}
