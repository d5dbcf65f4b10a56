package app

import (
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	// fewestConcorded is how many new items are worth adding to the concordance. Fewer are quick to read.
	fewestConcorded = 64
	// bytesReread bounds the stored text that one write reads again for the concordance, and so its wait.
	bytesReread = 1 << 20
	// mostConcorded bounds a run, and so what forgetting one item takes from the concordance.
	mostConcorded = 4096
)

// layouts are those of the items that one transaction has added, by id.
type layouts map[int64]watch.Layout

// concord adds the latest items to the concordance, and some of any older ones
// that it lacks, as it does after `forget` or an upgrade.
func (fresh layouts) concord(tx *store.Tx) error {
	last := tx.Counters().LastItem
	if last < fewestConcorded {
		return nil
	}
	gaps, err := tx.Unconcorded()
	if err != nil || len(gaps) == 0 {
		return err
	}
	if tail := &gaps[len(gaps)-1]; tail.Last == last {
		added := int64(len(fresh))
		switch {
		case tail.Len() < fewestConcorded:
			gaps = gaps[:len(gaps)-1]
		case added >= fewestConcorded && tail.Len()-added >= fewestConcorded:
			tail.Last -= added
			if _, err := fresh.concordRun(tx, store.Run{First: tail.Last + 1, Last: last}); err != nil {
				return err
			}
		case len(gaps) > 1:
			if _, err := fresh.concordRun(tx, *tail); err != nil {
				return err
			}
		}
	}
	if len(gaps) > 0 {
		_, err = fresh.concordRun(tx, gaps[0])
	}
	return err
}

// concordAll leaves nothing out, however long it takes.
func (fresh layouts) concordAll(tx *store.Tx) error {
	if tx.Counters().LastItem < fewestConcorded {
		return nil
	}
	gaps, err := tx.Unconcorded()
	for _, gap := range gaps {
		if err == nil {
			err = fresh.concordWhole(tx, gap)
		}
	}
	return err
}

// concordWhole adds all of a run that the concordance lacks.
func (fresh layouts) concordWhole(tx *store.Tx, run store.Run) (err error) {
	for err == nil && run.Len() > 0 {
		run.First, err = fresh.concordRun(tx, run)
	}
	return err
}

// concordRun adds the start of a run, and returns the first id that it left out.
func (fresh layouts) concordRun(tx *store.Tx, run store.Run) (next int64, err error) {
	var c watch.Concordance
	last := min(run.Last, run.First+mostConcorded-1)
	next = run.First
	for reread := 0; next <= last && reread < bytesReread; next++ {
		layout, known := fresh[next]
		if !known {
			it, err := tx.Item(next)
			if err != nil {
				return 0, err
			}
			if it != nil {
				layout, reread = watch.Read(*it).Layout(), reread+textSize(it)
			}
		}
		c.Add(next, layout)
	}
	return next, tx.Concord(store.Run{First: run.First, Last: next - 1}, c.Pages())
}
