package item

import "strings"

// PagePrefix starts the external id of an item that a watched page gave.
const PagePrefix = "page:"

// A Change is one sentence of a watched page, as it was and as it is. Either may be empty.
type Change struct{ Before, After string }

// What was there before is quoted, so that only what is there now is evidence.
const (
	beforeMark  = "> Before: "
	afterMark   = "> After:\n"
	removedMark = "> Removed: "
	addedMark   = "> Added:\n"
)

// DescribeChanges writes the text of a page's item.
func DescribeChanges(changes []Change) string {
	paragraphs := make([]string, len(changes))
	for i, c := range changes {
		switch {
		case c.After == "":
			paragraphs[i] = removedMark + c.Before
		case c.Before == "":
			paragraphs[i] = addedMark + c.After
		default:
			paragraphs[i] = beforeMark + c.Before + "\n" + afterMark + c.After
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// Replaced returns what a quote from a page's item took the place of, or "".
func Replaced(externalID, text, quote string) string {
	if !strings.HasPrefix(externalID, PagePrefix) || quote == "" {
		return ""
	}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if before, after, changed := strings.Cut(paragraph, "\n"+afterMark); changed && strings.Contains(after, quote) {
			return strings.TrimPrefix(before, beforeMark)
		}
	}
	return ""
}
