package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A style holds the properties that decide whether text can be seen.
type style map[string]string

const important = "!important"

func (st style) declare(name, value string) {
	switch name {
	case "background-color":
		st.declare("background", value)
	case "text-decoration-line":
		st.declare("text-decoration", value)
	case "display", "visibility", "opacity", "font-size", "color", "background", "background-image",
		"overflow", "height", "width", "max-height", "max-width", "left", "top", "text-indent", "text-decoration":
		if strings.Contains(value, "url(") || strings.Contains(value, "gradient(") {
			name = "background-image"
		}
		if strings.HasSuffix(value, important) || !strings.HasSuffix(st[name], important) {
			st[name] = value
		}
	}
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

// isRemoved reports an element that shows nothing or is struck out, whatever its children say.
func isRemoved(n *html.Node, st style) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Title, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	case atom.S, atom.Strike, atom.Del:
		if st.get("text-decoration") != "none" {
			return true
		}
	}
	return strings.Contains(st.get("text-decoration"), "line-through") || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" }) ||
		st.get("display") == "none" || st.atMost(0, "opacity", "max-height", "max-width") ||
		st.get("overflow") == "hidden" && st.atMost(0, "height", "width") ||
		st.atMost(-999, "left", "top", "text-indent")
}

// ink holds the ways of hiding text that a child can undo: layouts often set
// font-size:0 on a box and a real size on the text within it.
type ink struct {
	hidden, tiny       bool
	colour, background string
}

func (i ink) visible() bool {
	return !i.hidden && !i.tiny && i.colour != "transparent" && i.colour != i.background
}

func (i ink) with(st style) ink {
	if v := st.get("visibility"); v != "" && v != "inherit" {
		i.hidden = v != "visible"
	}
	if c := st.get("color"); c != "" && c != "inherit" {
		i.colour = colour(c)
	}
	if image := st.get("background-image"); image != "" && image != "none" {
		i.background = "image"
	} else if c := colour(st.get("background")); !slices.Contains([]string{"", "none", "inherit", "initial", "unset", "transparent"}, c) {
		i.background = c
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

// colour gives the usual spellings of one colour a single form.
func colour(c string) string {
	var r, g, b uint8
	switch {
	case c == "white":
		return "#ffffff"
	case c == "black":
		return "#000000"
	case len(c) == len("#fff") && c[0] == '#':
		return string([]byte{'#', c[1], c[1], c[2], c[2], c[3], c[3]})
	case strings.HasPrefix(c, "rgba(") && strings.HasSuffix(c, ",0)"):
		return "transparent"
	case strings.HasPrefix(c, "rgb("):
		if _, err := fmt.Sscanf(c, "rgb(%d,%d,%d)", &r, &g, &b); err == nil {
			return fmt.Sprintf("#%02x%02x%02x", r, g, b)
		}
	}
	return c
}
