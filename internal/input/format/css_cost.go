package format

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// So many bytes or siblings take about as long to scan as one plain match.
const (
	bytesPerMatch    = 64
	siblingsPerMatch = 8
)

// A step is a selector without spaces, and what it looks at besides its element.
type step struct {
	cascadia.Sel
	subject                                  cascadia.Sel // if set, a plain part that the element itself must match
	length                                   int
	neighbours, ancestors, siblings, content bool
}

func stepOf(sel cascadia.Sel, written string) step {
	subject := subjectOf(written)
	written = strings.ToLower(written)
	has := func(marks ...string) bool {
		escaped := strings.Contains(written, ":") && strings.Contains(written, `\`) // it may spell any name
		return escaped || slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(written, mark) })
	}
	return step{
		Sel: sel, subject: subject, length: len(written),
		neighbours: has(">", "+", "~", ":lang", "abled"),
		ancestors:  has(">", ":lang", "abled", ":has"),
		siblings:   has("+", "~", "-child", "-of-type", "abled"),
		content:    has(":contains", ":matches", ":has", ":empty", "src"),
	}
}

// subjectOf returns the tag, classes and id after a selector's last combinator, or nil.
func subjectOf(written string) cascadia.Sel {
	last := strings.LastIndexAny(written, ">+~")
	if last < 0 || strings.ContainsAny(written, `([\/`) {
		return nil
	}
	plain, _, _ := strings.Cut(written[last+1:], ":")
	subject, _ := cascadia.Parse(plain) // nil if there is none
	return subject
}

// match charges for a step before it is tried. Most elements fail on its subject, cheaply.
func (s *sheet) match(st step, n *html.Node) bool {
	if st.subject != nil {
		if s.matches += (1 + attributeCost(n)) * (1 + st.length/bytesPerMatch); s.matches > maxMatches || !st.subject.Match(n) {
			return false
		}
	}
	s.matches += s.cost(st, n)
	return s.matches <= maxMatches && st.Match(n)
}

// An extent is how much of a page there is to scan, in plain matches.
type extent struct{ content, children int }

func attributeCost(n *html.Node) int {
	size := 0
	for _, a := range n.Attr {
		size += len(a.Key)
		if a.Key != "src" { // an inline image is large, so it counts as content
			size += len(a.Val)
		}
	}
	return size / bytesPerMatch
}

func (s *sheet) measure(n *html.Node) extent {
	e := extent{content: 1 + (len(n.Data)+len(attribute(n, "src")))/bytesPerMatch + attributeCost(n)}
	s.heaviest = max(s.heaviest, attributeCost(n))
	for child := range n.ChildNodes() {
		e.content, e.children = e.content+s.measure(child).content, e.children+1
	}
	if s.widest = max(s.widest, e.children); e.content > 1 {
		s.extents[n] = e
	}
	return e
}

// cost estimates the work of matching a step against an element, in plain matches.
func (s *sheet) cost(st step, n *html.Node) int {
	cost := 1 + attributeCost(n)
	if st.neighbours || st.siblings || st.content {
		if s.extents == nil {
			s.extents = map[*html.Node]extent{}
			s.measure(s.root)
		}
		content, siblings := s.extents[n].content, s.extents[n.Parent].children
		if st.neighbours {
			cost, content = 1+s.heaviest, s.extents[s.root].content
			if st.ancestors {
				siblings = s.widest
			}
		}
		if st.content {
			cost += content
		}
		if st.siblings {
			cost = min(cost, maxMatches) * (1 + siblings/siblingsPerMatch)
		}
	}
	return min(cost, maxMatches+1) * (1 + st.length/bytesPerMatch)
}
