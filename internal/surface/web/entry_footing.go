package web

import (
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// The picture's measures. rowHeight is that of `.footing li` in pages.css.
const (
	neighboursShown = 5
	rowHeight       = 56
	trunkX, branchX = 10, 38
)

// A footing is a picture of an entry, with what rests on it above and what it rests on below.
type footing struct {
	Nodes           []footingNode
	Height, Unshown int
}

type footingNode struct {
	app.Entry
	Relation string // empty for the entry itself
	Indirect bool
	X, Y     int
	Path     string
}

// footingOf returns nil for an entry that stands alone.
func footingOf(why app.Case) *footing {
	above, below := slices.Clone(why.Above), why.Below
	if len(above)+len(below) == 0 {
		return nil
	}
	slices.Reverse(above) // so that the nearest is next to the entry
	f := &footing{Unshown: max(0, len(why.Resting)-neighboursShown) + max(0, len(why.RestsOn)-neighboursShown)}
	middle := len(above)*rowHeight + rowHeight/2
	for i, e := range slices.Concat(above, []app.Entry{why.Entry}, below) {
		n := footingNode{Entry: e, X: branchX, Y: i*rowHeight + rowHeight/2}
		bend := branchX - trunkX
		switch {
		case n.Y < middle:
			n.Relation, n.Indirect = "Rests on this", !slices.Contains(e.RestsOn, why.Key)
		case n.Y > middle:
			n.Relation, bend = "This rests on it", -bend
		default:
			n.X = trunkX
		}
		if n.Relation != "" {
			n.Path = fmt.Sprintf("M%d %dV%dQ%[1]d %[4]d %[5]d %[4]d", trunkX, middle, n.Y+bend, n.Y, n.X)
		}
		f.Nodes, f.Height = append(f.Nodes, n), f.Height+rowHeight
	}
	return f
}
