package app

import (
	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// forgotten says which items must not be stored again.
type forgotten struct{}

func loadForgotten(*store.Tx) (forgotten, error) { return forgotten{}, nil }

func (f forgotten) covers(item.Item) bool { return false }
