package tripwire

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Files are those that one rule watches.
type Files interface {
	// Matches returns the first lines that have the rule's text, and how many places do.
	Matches() (lines []Line, count int)
	// Names returns the files that the rule's glob matches.
	Names() []string
	// Nearest returns the line that most resembles the rule's text, if one does.
	Nearest() []Line
	// Changes says whether the files differ from when the entry was last confirmed, and how, as far as that is known.
	Changes() (changed bool, file string, lines []Line)
}

// A Line is one line of a watched file.
type Line struct {
	File   string
	Number int
	Text   string
	Change string // "+" or "-" in a comparison
}

// A Finding is what is wrong with a rule's files. The zero value is nothing.
type Finding struct {
	Wrong string // quotes nothing from the files
	File  string
	Line  int
	Now   []Line // what they have
}

func finding(wrong, file string, now []Line) Finding {
	if len(now) == 0 {
		return Finding{Wrong: wrong, File: file}
	}
	return Finding{wrong, now[0].File, now[0].Number, now}
}

// regexpMark starts a rule's text that is a regular expression. Slashes could not, since paths are common texts.
const regexpMark = "re:"

// globAndText splits GLOB:TEXT, past the colon of a Windows drive.
func globAndText(arg string) (glob, text string) {
	volume := filepath.VolumeName(arg)
	glob, text, _ = strings.Cut(arg[len(volume):], ":")
	return volume + strings.TrimSpace(glob), strings.TrimSpace(text)
}

func globOf(arg string) string {
	glob, _ := globAndText(arg)
	return glob
}

// Text returns what a rule on files looks for, as it was typed.
func (t Tripwire) Text() string {
	_, text := globAndText(t.Arg)
	return text
}

// IsRegexp reports whether the rule's text is a regular expression.
func (t Tripwire) IsRegexp() bool { return strings.HasPrefix(t.Text(), regexpMark) }

// Pattern returns a regular expression for the rule's text, or "" if it has none.
func (t Tripwire) Pattern() string {
	if pattern, marked := strings.CutPrefix(t.Text(), regexpMark); marked {
		return "(?m)" + pattern
	}
	// Spacing and line endings are a formatter's business, not a change of fact.
	return strings.Join(strings.Fields(regexp.QuoteMeta(t.Text())), `[\s\p{Z}]+`)
}

func (t Tripwire) checkFiles(needsText bool, example string) error {
	glob, text := globAndText(t.Arg)
	pattern, marked := strings.CutPrefix(text, regexpMark)
	switch {
	case needsText && (glob == "" || pattern == ""):
		return t.invalid("does not name both a file and a text", "write FILE:TEXT, such as '"+example+"'")
	case glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)):
		return t.invalid("is not a file pattern", "give a path or a glob, such as '"+example+"'")
	case marked:
		if _, err := regexp.Compile(pattern); err != nil {
			return t.invalid(fmt.Sprintf("has a mistake (%v)", err), "mend it, or leave out "+regexpMark+" to look for plain text")
		}
	}
	return nil
}
