package hands

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const (
	mostSteps     = 3
	lookupsInStep = 4
	longestQuery  = 300
)

// A Lookup is one thing that the worker asked to see.
type Lookup struct {
	Tool string `json:"tool"`
	What string `json:"what" jsonschema:"the words to search for, the entry's key or the item's number"`
	Part int    `json:"part,omitempty" jsonschema:"of a long item, from 1"`
}

type step struct {
	Lookups []Lookup `json:"lookups" jsonschema:"empty when you have read enough"`
}

func (step) Constrain(s *jsonschema.Schema) {
	s.Properties["lookups"].Items.Properties["tool"].Enum = []any{"search", "entry", "item"}
}

type reading struct {
	Lookup
	Found any `json:"found"`
}

// look searches for the matter itself, and then for what the worker asks.
func (r *run) look(ctx context.Context) (err error) {
	if r.subject, err = r.library.Entry(ctx, r.task.Key); err != nil {
		return err
	}
	wanted := []Lookup{{Tool: "search", What: r.task.Value}}
	for left := mostSteps; ; left-- {
		before := len(r.read)
		for _, l := range wanted[:min(len(wanted), lookupsInStep)] {
			if err := r.fetch(ctx, l); err != nil {
				return err
			}
		}
		if left == 0 || len(r.read) == before {
			return nil
		}
		next, err := ask[step](ctx, r, llm.Worker, r.notes()+prompt("look")+fmt.Sprintf("Turns left to ask, this one included: %d.\n", left))
		if err != nil {
			return err
		}
		wanted = next.Lookups
	}
}

func (r *run) fetch(ctx context.Context, l Lookup) (err error) {
	if l.What = display.Short(l.What, longestQuery); l.Tool != "item" || l.Part <= 1 {
		l.Part = 0
	}
	if slices.Contains(r.trail.Lookups, l) {
		return nil
	}
	var found any
	switch l.Tool {
	case "search":
		found, err = r.library.Search(ctx, l.What)
	case "entry":
		found, err = r.library.Entry(ctx, l.What)
	default:
		id, _ := strconv.ParseInt(strings.TrimLeft(strings.ToLower(l.What), "item #"), 10, 64) // no item is 0
		found, err = r.library.Item(ctx, id, max(l.Part, 1))
	}
	if fault.CodeOf(err) == fault.CodeNotFound {
		found, err = "the Mind has no such thing", nil
	}
	r.read, r.trail.Lookups = append(r.read, reading{l, found}), append(r.trail.Lookups, l)
	return err
}

// notes are the matter and all that has been read about it.
func (r *run) notes() string { return r.matter() + data("read so far", r.read) }
