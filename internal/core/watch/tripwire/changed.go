package tripwire

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Changed trips when the files of a glob differ from when the entry was last confirmed.
const Changed Name = "changed"

var changed = Kind{
	Name: Changed, Field: "if_changed", List: func(r *Rules) *[]string { return &r.IfChanged },
	Usage: "trip when a file that matches this `glob` changes",
	Hint:  "Globs of project files.", Example: "docs/**/*.md", Tripped: "has changed",
	Path:     func(arg string) string { return arg },
	Describe: func(t Tripwire) string { return t.Arg + " changes" },
	Check: func(t Tripwire) error {
		if strings.TrimSpace(t.Arg) == "" || !doublestar.ValidatePattern(t.Arg) {
			return t.invalid("is not a file pattern", "give a path or a glob, such as 'docs/**/*.md'")
		}
		return nil
	},
	TestFiles: func(t Tripwire, files Files) string {
		switch changed, newest := files.Changes(t.Arg); {
		case !changed:
			return ""
		case newest == "":
			return t.Arg + " is gone."
		case newest == t.Arg:
			return t.Arg + " has changed since this was last confirmed."
		default:
			return fmt.Sprintf("%s has changed since this was last confirmed; the newest file is %s.", t.Arg, newest)
		}
	},
}
