package mind

import (
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// A Place is where an entry was written down before it was held. It has none of the document's words,
// which may be private or come to be forgotten. Its JSON form is stored.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"` // 0 in a file that has no lines
	Part string `json:"part,omitempty"` // such as "decision" or "row R04"
	// Identity and Digest are those of the document as an item, and Passage is a digest of what was taken from it.
	Identity string `json:"identity,omitempty"`
	Digest   string `json:"digest,omitempty"`
	Passage  string `json:"passage,omitempty"`
}

func (p *Place) String() string {
	switch {
	case p == nil:
		return ""
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", p.Path, p.Line)
	case p.Part != "":
		return p.Path + ", " + p.Part
	}
	return p.Path
}

func (p *Place) marks() []string {
	if p == nil {
		return nil
	}
	return slices.DeleteFunc([]string{p.Identity, p.Digest}, func(mark string) bool { return mark == "" })
}

// Is reports whether an item is the document, in any version, or a copy of it. That is never evidence for the entry.
func (p *Place) Is(it item.Item) bool { return it.IsAmong(p.marks()) }
