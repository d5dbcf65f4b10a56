package app

import (
	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

func carryEvent(_ *store.Tx, it item.Item) (item.Item, bool, error) { return it, false, nil }
