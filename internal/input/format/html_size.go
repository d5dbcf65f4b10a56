package format

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// maxNodes limits the elements, attributes and runs of text in a page's tree.
const maxNodes = 2_000_000

var errCrowdedHTML = fault.TooLarge("its HTML has more than the limit of 2,000,000 elements, attributes and runs of text", "save it as plain text")

// isCrowded counts a page's nodes without building them. The parser repeats each
// unclosed <b> and the like in every later block, so a small page can have very many.
func isCrowded(page string) bool {
	if tags := strings.Count(page, "<"); len(page)*(tags+1) <= maxNodes { // no tree of it could be larger
		return false
	}
	var open unclosed
	tokens := html.NewTokenizer(strings.NewReader(page))
	for nodes := 0; nodes <= maxNodes; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return false
		}
		name, more := tokens.TagName()
		tag, size := atom.Lookup(name), 1
		for ; more && size <= maxNodes; size++ {
			_, _, more = tokens.TagAttr()
		}
		if kind != html.EndTagToken {
			nodes += size
		}
		switch {
		case name == nil:
		case !isRepeated(tag):
			nodes += open.size
		case kind == html.EndTagToken:
			open.remove(tag)
		default:
			open.add(opening{tag, string(tokens.Raw()), size})
		}
	}
	return true
}

// isRepeated reports what HTML calls a formatting element.
func isRepeated(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

type opening struct {
	tag     atom.Atom
	written string
	size    int
}

// unclosed holds the formatting elements that the parser may repeat.
type unclosed struct {
	openings []opening
	size     int
}

// add keeps one link, and three of any that are alike, as the parser does.
func (u *unclosed) add(o opening) {
	const deepest = 512 // the parser refuses more
	if o.tag == atom.A {
		u.remove(atom.A)
	}
	alike := 0
	for _, other := range u.openings {
		if other == o {
			alike++
		}
	}
	if alike < 3 && len(u.openings) < deepest {
		u.openings, u.size = append(u.openings, o), u.size+o.size
	}
}

func (u *unclosed) remove(tag atom.Atom) {
	for i := len(u.openings) - 1; i >= 0; i-- {
		if o := u.openings[i]; o.tag == tag {
			u.openings, u.size = append(u.openings[:i], u.openings[i+1:]...), u.size-o.size
			return
		}
	}
}
