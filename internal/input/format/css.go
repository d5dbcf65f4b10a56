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
