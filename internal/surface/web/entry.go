package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// How much of a long list the entry page shows until all of it is asked for.
const (
	quotesShown    = 6
	revisionsShown = 12
	handsShown     = 5
)

type entryView struct {
	card
	For, Against, Related, Unrelated quotes
	History                          []turn // newest first
	Earlier                          int    // revisions not shown
	Footing                          *footing
	Began                            app.Revision
	Moved                            string // "rise" or "fall", since the first revision
	Before                           string // the last wording that differed
}

type quotes struct {
	Shown []passage
	Total int
}

func (q *quotes) add(p passage, all bool) {
	if q.Total++; all || q.Total <= quotesShown {
		q.Shown = append(q.Shown, p)
	}
}

func (q quotes) Cut() bool { return q.Total > len(q.Shown) }

// A turn is a revision, with what it changed.
type turn struct {
	app.Revision
	Was  string   // the wording that it replaced
	From *float64 // the confidence that it replaced
	Move string
}

func (t turn) CameTrue() bool { return *t.Outcome }

func move(from, to *float64) string {
	switch {
	case from == nil || to == nil || *from == *to:
		return ""
	case *to > *from:
		return "rise"
	}
	return "fall"
}

func turnsOf(revisions []app.Revision) []turn {
	turns := make([]turn, len(revisions))
	for i, r := range revisions {
		t := turn{Revision: r}
		if i > 0 {
			before := revisions[i-1]
			if before.Value != r.Value {
				t.Was = before.Value
			}
			if t.Move = move(before.Confidence, r.Confidence); t.Move != "" {
				t.From = before.Confidence
			}
		}
		turns[len(turns)-1-i] = t
	}
	return turns
}

func (s *server) entryPage(w http.ResponseWriter, r *http.Request) {
	key := r.URL.Query().Get("key")
	cases, err := mine(r.Context()).Cases(r.Context(), []string{key}, neighboursShown)
	if len(cases) == 0 {
		s.fail(w, r, cmp.Or(err, mind.NoSuchEntry(key)))
		return
	}
	c := card{Case: cases[0], Back: r.URL.RequestURI(), Alone: true}
	c.Above = c.Above[:min(len(c.Above), namedAbove)]
	v := arrangeEntry(c, r.URL.Query().Has("all"))
	v.Footing = footingOf(cases[0])
	s.render(w, r, http.StatusOK, "entry.html", c.Value, v)
}

func arrangeEntry(c card, all bool) entryView {
	v := entryView{card: c, History: turnsOf(c.Revisions)}
	if len(c.Revisions) > 0 {
		v.Began = c.Revisions[0]
		v.Moved = move(v.Began.Confidence, c.Confidence)
	}
	if i := slices.IndexFunc(v.History, func(t turn) bool { return t.Was != "" }); i >= 0 && v.History[i].Action != mind.Undo {
		v.Before = v.History[i].Was
	}
	if !all {
		v.Earlier = max(0, len(v.History)-revisionsShown)
		v.History = v.History[:len(v.History)-v.Earlier]
		v.Hands = slices.Clone(v.Hands)
		slices.SortStableFunc(v.Hands, func(a, b app.HandName) int { return b.Started.Compare(a.Started) })
		v.Hands = v.Hands[:min(handsShown, len(v.Hands))]
	}
	for _, ev := range c.Evidence {
		switch p := (passage{ev, c}); {
		case ev.Label.Doubts():
			v.Against.add(p, all)
			if all && ev.Answer == "" && !slices.Contains(c.Showing(quotesOnACard), ev.ID()) {
				v.Beside = append(v.Beside, ev.ID())
			}
		case ev.Label == mind.Supported || ev.Arrival():
			v.For.add(p, all)
		case ev.Label == mind.Related:
			v.Related.add(p, all)
		}
	}
	for _, ev := range c.SetAside {
		v.Unrelated.add(c.With(ev), all)
	}
	return v
}

func (v entryView) Card() card { return v.card }

// Story is what the chart is drawn from.
func (v entryView) Story() app.Why { return v.Why }

func (v entryView) CameTrue() bool { return v.Outcome != nil && *v.Outcome }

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
