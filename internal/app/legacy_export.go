package app

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// ExportLegacy writes the Mind as a Python mind.json.
func (a *App) ExportLegacy(ctx context.Context, w io.Writer) error {
	if err := a.needs(Admin, "export the Mind"); err != nil {
		return err
	}
	data, err := read(ctx, a, func(tx *store.Tx) ([]byte, error) {
		entries, err := tx.Entries()
		if err != nil {
			return nil, err
		}
		f := legacy.NewFile(entries, tx.Now)
		actions, err := legacyLogs(tx, func(r legacy.Record) { f.Items = append(f.Items, r) })
		if err != nil {
			return nil, err
		}
		for _, signature := range slices.Sorted(maps.Keys(actions)) {
			f.Actions = append(f.Actions, legacy.Member[[]json.RawMessage]{Name: signature, Value: actions[signature]})
		}
		distinctions, err := legacyDistinctionLog.All(tx)
		if err != nil {
			return nil, err
		}
		f.Distinctions = append(f.Distinctions, distinctions...)
		return f.Encode()
	})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// legacyLogs passes on every item, and returns the times of every action, as a file holds them.
func legacyLogs(tx *store.Tx, eachItem func(legacy.Record)) (map[string][]json.RawMessage, error) {
	imported, err := legacyActionLog.All(tx)
	if err != nil {
		return nil, err
	}
	actions := map[string][]json.RawMessage{}
	for _, action := range imported {
		actions[action.Signature] = action.Times
	}
	return actions, tx.Dump(func(line archive.Line) error {
		if line.Item != nil {
			eachItem(legacy.ItemRecord(line.Item.Item))
		} else if act := line.Act; act != nil && act.Actor != mind.Import {
			actions[act.Signature] = append(actions[act.Signature], legacy.Seconds(act.At))
		}
		return nil
	})
}
