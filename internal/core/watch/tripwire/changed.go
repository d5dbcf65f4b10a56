package tripwire

import "fmt"

// Changed trips when the files of a glob, or their lines that have a text, differ from when the entry was last confirmed.
const Changed Name = "changed"

var changed = Kind{
	Name: Changed, Field: "if_changed", List: func(r *Rules) *[]string { return &r.IfChanged },
	Usage: "trip when a file that matches this `glob` changes; as GLOB:TEXT, only when a line with that text does",
	Hint:  "Globs of project files, or GLOB:TEXT for some lines.", Example: "docs/**/*.md", Tripped: "has changed", Path: globOf,
	Describe: func(t Tripwire) string {
		if t.Text() != "" {
			return globOf(t.Arg) + ` changes a line with "` + t.Text() + `"`
		}
		return t.Arg + " changes"
	},
	Check: func(t Tripwire) error { return t.checkFiles(false, "docs/**/*.md") },
	TestFiles: func(t Tripwire, files Files) Finding {
		switch changed, file, lines := files.Changes(); {
		case !changed:
			return Finding{}
		case t.Text() != "":
			return finding(fmt.Sprintf("The lines of %s with %q have changed since this was last confirmed.", globOf(t.Arg), t.Text()), file, lines)
		case file == "":
			return finding(t.Arg+" is gone.", file, lines)
		case file == t.Arg:
			return finding(t.Arg+" has changed since this was last confirmed.", file, lines)
		default:
			return finding(fmt.Sprintf("%s has changed since this was last confirmed; the newest file is %s.", t.Arg, file), file, lines)
		}
	},
}
