package tripwire

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// Lacks trips while a file does not have some text.
const Lacks Name = "lacks"

var lacks = Kind{
	Name: Lacks, Field: "if_lacks", List: func(r *Rules) *[]string { return &r.IfLacks },
	Usage: "trip when a file lacks some text, given as `FILE:TEXT`",
	Hint:  "FILE:TEXT.", Example: "go.mod:go 1.22", Standing: true, Tripped: "lacks the text it should have",
	Path: func(arg string) string {
		file, _ := fileAndText(arg)
		return file
	},
	Describe: func(t Tripwire) string {
		file, wanted, _ := strings.Cut(t.Arg, ":")
		return file + ` lacks "` + wanted + `"`
	},
	Check: func(t Tripwire) error {
		if file, wanted := fileAndText(t.Arg); file == "" || wanted == "" {
			return t.invalid("does not name both a file and a text", "write FILE:TEXT, such as 'go.mod:go 1.22'")
		}
		return nil
	},
	TestFiles: func(t Tripwire, files Files) string {
		file, wanted := fileAndText(t.Arg)
		content, err := files.Read(file)
		// Spacing and line endings are a formatter's business, not a change of fact.
		squeeze := func(b []byte) []byte { return bytes.Join(bytes.Fields(b), []byte(" ")) }
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return file + " does not exist."
		case err != nil:
			return file + " " + err.Error() + "."
		case bytes.Contains(squeeze(content), squeeze([]byte(wanted))):
			return ""
		}
		return fmt.Sprintf("%s no longer has %q.", file, wanted)
	},
}

// fileAndText splits FILE:TEXT, past the colon of a Windows drive.
func fileAndText(arg string) (file, text string) {
	volume := filepath.VolumeName(arg)
	file, text, _ = strings.Cut(arg[len(volume):], ":")
	return volume + strings.TrimSpace(file), strings.TrimSpace(text)
}
