package format

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`) })

// uncolour drops the colour codes of a terminal's log, which would join the
// word after them. The item's hashes stay those of what was read.
func uncolour(it *item.Item) {
	drop := func(text *string) {
		if strings.Contains(*text, "\x1b") {
			*text = colourCode().ReplaceAllLiteralString(*text, "")
		}
	}
	drop(&it.Title)
	drop(&it.Text)
	for i := range it.Attachments {
		drop(&it.Attachments[i].Text)
	}
}
