package modeljudge

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// What one call holds. More would save little, and models miss more in a long prompt.
const (
	MostCases = 80
	mostBytes = 46_000
)

// A Batch is the cases for one call.
type Batch struct {
	Cases []Case
	bytes int
}

// Add takes a case and reports true, if there is room for it. The first always fits.
func (b *Batch) Add(c Case) bool {
	h := open([]Case{c})[0]
	size := len(llm.Data(h.shownToJudge()))
	if !slices.ContainsFunc(b.Cases, func(other Case) bool { return other.Entry.Key == c.Entry.Key }) {
		size += len(llm.Data(showEntry(c.Entry)))
	}
	if len(b.Cases) > 0 && (len(b.Cases) == MostCases || b.bytes+size > mostBytes) {
		return false
	}
	b.Cases, b.bytes = append(b.Cases, c), b.bytes+size
	return true
}
