package app

import (
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// idleTripwires names the tripwires that have nothing to watch, since a mistyped one would be silent for good.
func (a *App) idleTripwires(tx *store.Tx, e mind.Entry) (warnings []string, err error) {
	for _, glob := range e.IfChanged {
		if e.Files[glob] == filewatch.NoFiles {
			warnings = append(warnings, glob+" matches no file in "+e.Dir+", so it will trip when one appears")
		}
	}
	var coming []item.Item
	for _, rule := range e.Tripwires() {
		if rule.Kind != watch.Event || a.origin.Kind != mind.Human { // titles may be closed to anyone else
			continue
		}
		if coming == nil {
			if coming, err = comingEvents(tx); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(coming, func(it item.Item) bool { return watch.NamesEvent(rule.Arg, it.Title) }) {
			warnings = append(warnings, fmt.Sprintf("no coming event with %q in its title has been read yet", rule.Arg))
		}
	}
	return warnings, nil
}

// reopened says how an entry had closed, which a revision is about to take off it.
func reopened(e mind.Entry) []string {
	switch {
	case e.Status == mind.Answered:
		return []string{fmt.Sprintf("it is open again, and its history keeps the answer: %s", e.Answer)}
	case e.Status == mind.Settled && e.Outcome != nil:
		return []string{fmt.Sprintf("it is open again; it had been settled as %t, which its history and your calibration keep", *e.Outcome)}
	}
	return nil
}
