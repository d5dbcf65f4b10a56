package app

import (
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// noveltyHistory fills in the distinctions and new categories up to the transaction's moment.
func noveltyHistory(*store.Tx, *mind.History) error { return nil }
