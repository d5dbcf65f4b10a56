package format

import (
	"io"
	"iter"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/item"
)

var errNoReader = fault.Failed("no format can be read yet", "try a later build")

// Walk cuts a file, a Maildir or a folder into parts.
func Walk(path string, _ Options) iter.Seq[Part] {
	return func(yield func(Part) bool) { yield(failed(path, errNoReader)) }
}

// Size returns the on-disk bytes that Walk will account for.
func Size(string) int64 { return 0 }

// Note reads one item.
func Note(io.Reader, Options) (item.Item, error) { return item.Item{}, errNoReader }
