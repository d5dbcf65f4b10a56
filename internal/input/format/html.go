package format

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// htmlText returns what a reader of the page would see, with quotes marked "> ".
func htmlText(page string) (string, error) {
	d, err := new(renderer).read(page)
	return d.text, err
}

func (r *renderer) read(page string) (document, error) {
	root, err := parseHTML(page)
	if err != nil {
		return document{}, err
	}
	return r.render(root)
}

func parseHTML(page string) (*html.Node, error) {
	if isCrowded(page) {
		return nil, errCrowdedHTML
	}
	root, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, fault.Failed("its HTML cannot be read ("+err.Error()+")", "save it as plain text")
	}
	return root, nil
}

func (r *renderer) render(root *html.Node) (d document, err error) {
	r.sheet = readSheet(root)
	r.node(root, look{ink: ink{background: colour("white")}})
	if r.sheet.matches > maxMatches {
		return d, fault.TooLarge("its HTML has too many style rules to tell which text is hidden", "save it as plain text")
	}
	return r.document()
}

// mostQuoteMarks keeps deep quotes from making the text many times the size of the page.
const mostQuoteMarks = 32

// A look is what an element hands down to its children.
type look struct {
	ink
	quote  int
	pre    bool
	sup    bool
	grid   *grid
	chosen bool // it is inside one of the only elements wanted
	cell   bool // in a row of plain cells, which stays on one line
}

type renderer struct {
	prose
	sheet  *sheet
	breaks int // line breaks owed before the next word
	space  bool

	atCell    bool                  // the next word opens a cell
	raising   bool                  // the last character is a digit, or a raised one
	fresh     bool                  // mail that answers nothing
	published bool                  // a page or a post, not mail
	leavesOut func(*html.Node) bool // may be nil
	only      map[*html.Node]bool   // if set, the elements whose text is wanted
	heading   string                // the first visible h1
}

func (r *renderer) node(n *html.Node, l look) {
	if n.Type == html.TextNode {
		if l.visible() && (l.chosen || r.only == nil) {
			r.write(n.Data, l)
		}
		return
	}
	gap := 0
	if n.Type == html.ElementNode {
		style := r.sheet.styleOf(n)
		if isRemoved(n, style) || !r.only[n] && (l.chosen || r.only == nil) && (r.published && isNavigation(n) || r.leavesOut != nil && r.leavesOut(n)) {
			return
		}
		l.chosen = l.chosen || r.only[n]
		l.ink = l.with(style)
		gap = r.open(n, &l)
	}
	r.breaks = max(r.breaks, gap)
	start := r.out.Len()
	for c := range n.ChildNodes() {
		r.node(c, l)
	}
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if r.markHeading(start, int(n.Data[1]-'0')); n.DataAtom == atom.H1 && r.heading == "" {
			r.heading = r.out.String()[start:]
		}
	case atom.Td, atom.Th:
		if l.grid != nil {
			l.grid.place(n, l.cell && (r.published || l.quote == 0), start, r.out.String())
		}
	}
	r.breaks = max(r.breaks, gap)
}

// open applies an element's layout and returns the line breaks it needs around it.
func (r *renderer) open(n *html.Node, l *look) int {
	gap := 0
	switch n.DataAtom {
	case atom.Br:
		if r.space = true; !l.cell {
			r.breaks = min(r.breaks+1, 2)
		}
	case atom.Td, atom.Th:
		r.space, r.atCell = true, l.cell
	case atom.Sup:
		l.sup = true
	case atom.Tr:
		if l.cell = isDataRow(n); l.grid != nil {
			l.grid.openRow()
		}
		r.atRow = r.atRow || l.cell
		return 1
	case atom.Blockquote:
		if gap = 2; !r.fresh || isCitedMail(n) {
			l.quote++
		}
	case atom.Pre:
		l.pre, gap = true, 2
	case atom.Li, atom.Dt, atom.Dd:
		gap, r.atRow = 1, r.atRow || n.DataAtom == atom.Li
	case atom.Div:
		if gap = 2; isBareQuote(n) {
			l.quote++
		}
	case atom.Table:
		l.grid, gap = &grid{}, 2
		r.tables = append(r.tables, &l.grid.table)
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Ul, atom.Ol, atom.Dl,
		atom.Hr, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Aside, atom.Nav, atom.Main,
		atom.Address, atom.Center, atom.Figure, atom.Figcaption, atom.Caption, atom.Form, atom.Details, atom.Summary:
		gap = 2
	}
	if l.cell && gap > 0 {
		r.space = true
		return 0
	}
	return gap
}

func (r *renderer) write(s string, l look) {
	for _, c := range s {
		switch {
		case r.out.Len() > maxBytes:
			return
		case c == '\n' && l.pre:
			r.breaks = min(r.breaks+1, 2)
		case unicode.IsSpace(c):
			r.space = true
		case c == '\u200b' || c == '\u00ad' || c == '\u034f' || c == '\ufeff' || c == '\u2060':
		case c == '\u200c' && (r.space || r.breaks > 0): // padding; inside a word it is spelling
		default:
			if r.atRow && r.breaks == 1 && r.out.Len() > 0 {
				r.rowBreaks = append(r.rowBreaks, r.out.Len())
			}
			switch {
			case r.out.Len() == 0 || r.breaks > 0:
				r.out.WriteString("\n\n"[:min(r.breaks, 2*r.out.Len())])
				if !r.published {
					r.out.WriteString(strings.Repeat("> ", min(l.quote, mostQuoteMarks)))
				}
			case r.atCell:
				r.out.WriteByte('\t')
			case r.space:
				r.out.WriteByte(' ')
			}
			// Raised cents or a footnote's mark must not lengthen the number before them.
			if r.raising && l.sup && !r.space && r.breaks == 0 {
				c = text.Raised(c)
			}
			r.breaks, r.space, r.atRow, r.atCell, r.raising = 0, false, false, false, unicode.IsNumber(c)
			r.out.WriteRune(c)
		}
	}
}

// A grid finds the column of each cell of an HTML table, past those that reach down from the rows above.
type grid struct {
	table
	row, column int
	takenUntil  map[int]int // the row, for each column
}

func (g *grid) openRow() {
	g.addRow()
	g.row, g.column, g.lastRow().marked = g.row+1, 0, true
}

// place records a cell whose text starts at an offset, unless it only lays out the page.
func (g *grid) place(n *html.Node, isData bool, start int, written string) {
	const widest = 100
	for g.takenUntil[g.column] > g.row {
		g.column++
	}
	columns, rows := min(count(attribute(n, "colspan")), widest), count(attribute(n, "rowspan"))
	if row := g.lastRow(); row != nil && isData {
		row.add(tableCell{column: g.column, columns: columns, start: start}, written)
		row.marked = row.marked && (n.DataAtom == atom.Th || start == len(written) || n.Parent.Parent.DataAtom == atom.Thead)
	}
	for range columns {
		if rows > 1 && g.column < widest {
			if g.takenUntil == nil {
				g.takenUntil = map[int]int{}
			}
			g.takenUntil[g.column] = g.row + rows
		}
		g.column++
	}
}

// isDataRow tells a row of values from one that lays out the page.
func isDataRow(row *html.Node) bool {
	cells := 0
	for c := range row.ChildNodes() {
		if c.Type == html.ElementNode && firstText(c) != "" {
			cells++
		}
	}
	return cells > 1 && !contains(row, atom.Table) && !contains(row, atom.Blockquote)
}

// isCitedMail reports a block quote that a mail program has marked as an earlier message.
func isCitedMail(n *html.Node) bool {
	return strings.EqualFold(attribute(n, "type"), "cite") || strings.Contains(attribute(n, "class")+attribute(n.Parent, "class"), "_quote")
}

// isBareQuote reports a quoted reply that has no blockquote to mark it. Gmail
// puts forwards and inline answers in the same class of element.
func isBareQuote(n *html.Node) bool {
	classes := strings.Fields(attribute(n, "class"))
	return (slices.Contains(classes, "gmail_quote") || slices.Contains(classes, "yahoo_quoted")) &&
		!contains(n, atom.Blockquote) && !item.IsForwardMark(firstText(n))
}

func contains(n *html.Node, tag atom.Atom) bool {
	for d := range n.Descendants() {
		if d.DataAtom == tag {
			return true
		}
	}
	return false
}

func firstText(n *html.Node) string {
	for d := range n.Descendants() {
		if text := strings.TrimSpace(d.Data); d.Type == html.TextNode && text != "" {
			return text
		}
	}
	return ""
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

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
