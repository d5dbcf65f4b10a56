package item

// A Block is a heading, a paragraph, an item of a list or a row of a table, in a document's outline.
type Block struct {
	Level int    // of a heading, from 1; otherwise 0
	Depth int    // of an item in lists, from 1; otherwise 0
	Text  string // a paragraph keeps its line breaks
	Lead  string // the bold words that it opens with, if any
	Cells []Cell
	Line  int // from 1, or 0 in a file that has no lines
}

// A Cell has its column's heading.
type Cell struct{ Heading, Text string }
