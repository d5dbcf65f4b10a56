package format

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A style holds the properties that decide whether text can be seen.
type style map[string]string

// A sheet maps simple selectors (p, .a, p.a, #b) to their style.
type sheet map[string]style

const important = "!important"

func readSheet(root *html.Node) sheet {
	s := sheet{}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Style && n.FirstChild != nil && !strings.Contains(attribute(n, "media"), "print") {
			s.add(plainCSS(n.FirstChild.Data))
		}
	}
	return s
}

// add reads the top-level rules. Those inside @media hold only on some screens.
func (s sheet) add(css string) {
	depth, start, open := 0, 0, 0
	for i := range len(css) {
		switch c := css[i]; {
		case c == ';' && depth == 0:
			start = i + 1
		case c == '{':
			if depth++; depth == 1 {
				open = i
			}
		case c == '}' && depth > 0:
			if depth--; depth > 0 {
				continue
			}
			if selectors := strings.TrimSpace(css[start:open]); !strings.HasPrefix(selectors, "@") {
				rule := style(nil).declare(css[open+1 : i])
				for selector := range strings.SplitSeq(selectors, ",") {
					selector = strings.TrimSpace(selector)
					s[selector] = s[selector].merge(rule)
				}
			}
			start = i + 1
		}
	}
}

func plainCSS(css string) string {
	var b strings.Builder
	for css != "" {
		before, rest, _ := strings.Cut(css, "/*")
		b.WriteString(before)
		_, css, _ = strings.Cut(rest, "*/")
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(b.String()), "<!--", ""), "-->", "")
}

func (s sheet) styleOf(n *html.Node) (st style) {
	if len(s) > 0 {
		st = st.merge(s[n.Data])
		for class := range strings.FieldsSeq(strings.ToLower(attribute(n, "class"))) {
			st = st.merge(s["."+class]).merge(s[n.Data+"."+class])
		}
		id := "#" + strings.ToLower(attribute(n, "id"))
		st = st.merge(s[id]).merge(s[n.Data+id])
	}
	return st.declare(plainCSS(attribute(n, "style")))
}

func (st style) declare(declarations string) style {
	for d := range strings.SplitSeq(declarations, ";") {
		name, value, _ := strings.Cut(d, ":")
		switch name = strings.TrimSpace(name); name {
		case "display", "visibility", "opacity", "font-size", "color", "overflow",
			"height", "width", "max-height", "max-width", "left", "top", "text-indent":
			st = st.set(name, withoutSpace(value))
		}
	}
	return st
}

func (st style) merge(other style) style {
	for name, value := range other {
		st = st.set(name, value)
	}
	return st
}

func (st style) set(name, value string) style {
	if st == nil {
		st = style{}
	}
	if strings.HasSuffix(value, important) || !strings.HasSuffix(st[name], important) {
		st[name] = value
	}
	return st
}

func (st style) get(name string) string { return strings.TrimSuffix(st[name], important) }

// length splits a value such as "1.5em".
func (st style) length(name string) (n float64, unit string, ok bool) {
	value := st.get(name)
	number := strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%")
	if number == "" {
		return 0, value, false
	}
	n, err := strconv.ParseFloat(number, 64)
	return n, value[len(number):], err == nil
}

func (st style) atMost(limit float64, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		n, _, ok := st.length(name)
		return ok && n <= limit
	})
}

// isRemoved reports an element that shows nothing, whatever its children say.
func isRemoved(n *html.Node, st style) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Title, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" }) ||
		st.get("display") == "none" || st.atMost(0, "opacity", "max-height", "max-width") ||
		st.get("overflow") == "hidden" && st.atMost(0, "height", "width") ||
		st.atMost(-999, "left", "top", "text-indent")
}

// ink holds the ways of hiding text that a child can undo: layouts often set
// font-size:0 on a box and a real size on the text within it.
type ink struct{ hidden, tiny, transparent bool }

func (i ink) visible() bool { return i == ink{} }

func (i ink) with(st style) ink {
	if v := st.get("visibility"); v != "" && v != "inherit" {
		i.hidden = v != "visible"
	}
	if c := st.get("color"); c != "" && c != "inherit" {
		i.transparent = c == "transparent"
	}
	switch n, unit, ok := st.length("font-size"); {
	case ok && (unit == "em" || unit == "%"):
		i.tiny = i.tiny || n == 0
	case ok:
		i.tiny = n == 0 || n <= 1 && (unit == "px" || unit == "pt")
	case unit != "" && unit != "inherit":
		i.tiny = false
	}
	return i
}
