package distill

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

const (
	// PartSize is how many characters of an item go in one call.
	PartSize = 8000
	// MaxParts is how many parts an item may have.
	MaxParts = 50
	// overlap is how much of a part the next one repeats, so that a sentence at the seam is read whole.
	overlap = 400
	// headingSize is the longest title that is sent with every part, and not as text.
	headingSize = 300
)

// A part is the author's own words that go in one call.
type part struct {
	title, text string
	n, of       int
}

func split(it item.Item) ([]part, error) {
	own, title := it.Own(), ""
	if len(own) > 0 && own[0] == strings.TrimSpace(it.Title) && utf8.RuneCountInString(own[0]) <= headingSize {
		title, own = own[0], own[1:]
	}
	text := strings.Join(own, "\n\n")
	if title == "" && strings.TrimSpace(text) == "" {
		return nil, fault.Invalid("the item has no words of its author's own", "quoted replies and signatures are not evidence")
	}
	var parts []part
	for {
		end := offsetOf(text, PartSize)
		if parts = append(parts, part{title: title, text: text[:end], n: len(parts) + 1}); end == len(text) {
			break
		}
		if len(parts) == MaxParts {
			return nil, fault.TooLarge(fmt.Sprintf("the item is over the limit of %d parts of %d characters for a model", MaxParts, PartSize),
				"ingest the sections that matter as items of their own")
		}
		text = text[offsetOf(text, PartSize-overlap):]
	}
	for i := range parts {
		parts[i].of = len(parts)
	}
	return parts, nil
}

// offsetOf returns where the first n characters of s end.
func offsetOf(s string, n int) int {
	for at := range s {
		if n--; n < 0 {
			return at
		}
	}
	return len(s)
}

// Readable returns the error with which Run would refuse an item, if any.
func Readable(it item.Item) error {
	_, err := split(it)
	return err
}
