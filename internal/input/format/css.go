package format

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxMatches bounds the work of applying one page's style sheets.
const maxMatches = 20_000_000

// A sheet holds a page's rules, the weakest first.
type sheet struct {
	rules   []rule
	matches int

	root             *html.Node
	extents          map[*html.Node]extent // measured when a rule first needs them
	heaviest, widest int                   // the most that any element has of attributes, and of children
}

type rule struct {
	// steps is the selector cut at its spaces, as cascadia takes exponential
	// time over a long chain of descendants.
	steps  []step
	weight cascadia.Specificity
	style  style
}

func readSheet(root *html.Node) *sheet {
	s := &sheet{root: root}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Style && n.FirstChild != nil && !strings.EqualFold(attribute(n, "media"), "print") {
			s.read(n.FirstChild.Data, nil)
		}
	}
	slices.SortStableFunc(s.rules, func(a, b rule) int { return slices.Compare(a.weight[:], b.weight[:]) })
	return s
}

// read adds a style sheet's rules or, given inline, a style attribute's
// declarations to that. Rules inside @media hold only on some screens.
func (s *sheet) read(source string, inline style) {
	p := css.NewParser(parse.NewInputString(source), inline != nil)
	current, selectors, atRules := inline, "", 0
	for {
		grammar, _, name := p.Next()
		var value strings.Builder
		for _, token := range p.Values() {
			value.Write(token.Data)
		}
		switch {
		case grammar == css.ErrorGrammar && !p.HasParseError():
			return
		case grammar == css.BeginAtRuleGrammar:
			atRules++
		case grammar == css.EndAtRuleGrammar:
			atRules--
		case atRules > 0:
		case grammar == css.BeginRulesetGrammar:
			current, selectors = style{}, value.String()
		case grammar == css.DeclarationGrammar && current != nil:
			current.declare(string(name), strings.ToLower(withoutSpace(value.String())))
		case grammar == css.EndRulesetGrammar && len(current) > 0:
			for selector := range strings.SplitSeq(selectors, ",") {
				s.add(selector, current)
			}
		}
	}
}

// add passes over a selector that it cannot read, or whose cost has no bound.
func (s *sheet) add(selector string, st style) {
	r := rule{style: st}
	for written := range strings.FieldsSeq(selector) {
		sel, err := cascadia.Parse(written)
		if err != nil || strings.Count(written, "~")+strings.Count(written, ":has") > 1 {
			return
		}
		r.steps, r.weight = append(r.steps, stepOf(sel, written)), r.weight.Add(sel.Specificity())
	}
	if len(r.steps) > 0 {
		s.rules = append(s.rules, r)
	}
}

func (s *sheet) applies(r rule, n *html.Node) bool {
	left := len(r.steps)
	for at := n; at != nil && left > 0 && s.matches <= maxMatches; at = at.Parent {
		if s.match(r.steps[left-1], at) {
			left--
		} else if at == n {
			break
		}
	}
	return left == 0
}

func (s *sheet) styleOf(n *html.Node) style {
	st := style{}
	for _, a := range n.Attr {
		switch {
		case a.Key == "bgcolor":
			st.declare("background-color", strings.ToLower(a.Val))
		case a.Key == "background":
			st.declare("background-image", a.Val)
		case a.Key == "color" && n.DataAtom == atom.Font, a.Key == "text" && n.DataAtom == atom.Body:
			st.declare("color", strings.ToLower(a.Val))
		case a.Key == "href":
			st.declare("color", "linktext")
		}
	}
	for i := 0; i < len(s.rules) && s.matches <= maxMatches; i++ {
		if s.applies(s.rules[i], n) {
			for name, value := range s.rules[i].style {
				s.matches += len(value) / bytesPerMatch
				st.declare(name, value)
			}
		}
	}
	if inline := attribute(n, "style"); inline != "" {
		s.read(inline, st)
	}
	return st
}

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
