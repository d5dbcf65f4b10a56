package app

import (
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// wordMatching is the origin of a category's interest, which is no person's.
var wordMatching = mind.Origin{Kind: mind.Model, Name: "word matching"}

// openInterest makes the interest of a new category, and gives the category its key.
func openInterest(tx *store.Tx, c *novelty.Category) error {
	value := "Several recent items could be about one thing: " + c.Name
	for attempt := 0; c.Key == ""; attempt++ {
		key := mind.GeneratedKey(mind.Interest, c.Name, attempt) // not the key that an agent's guess at the value would get
		taken, err := tx.Entry(key)
		if err != nil {
			return err
		}
		if taken == nil {
			c.Key = key
		}
	}
	return changeInterest(tx, nil, mind.Change{
		Action: mind.Hold, Key: c.Key, Draft: mind.Draft{Value: &value},
		Reason: "they resemble each other and nothing held; `categories` lists them",
	})
}

// followCategory notices the interest of a category that has grown, or retires
// that of one that has merged. One that someone closed or rewrote is left alone.
func followCategory(tx *store.Tx, c *novelty.Category) error {
	e, err := tx.Entry(c.Key)
	switch {
	case err != nil || e == nil || e.Status != mind.Open || e.Origin != wordMatching:
		return err
	case c.Into != "":
		return changeInterest(tx, e, mind.Change{Action: mind.Retire, Key: c.Key, Reason: "merged into " + c.Into})
	}
	return changeInterest(tx, e, mind.Change{Action: mind.Hold, Key: c.Key, Reason: "another item joined its category"})
}

func changeInterest(tx *store.Tx, current *mind.Entry, c mind.Change) error {
	c.Kind, c.Origin = mind.Interest, wordMatching
	applied, err := mind.Apply(current, c, tx.Mark())
	if err != nil {
		return err
	}
	return tx.Append(applied)
}

// eraseCategory deletes a category, and its interest unless someone has rewritten that as their own.
func eraseCategory(tx *store.Tx, c *novelty.Category) error {
	e, err := tx.Entry(c.Key)
	if err == nil && e != nil && e.Origin == wordMatching {
		err = tx.EraseInterest(c.Key)
	}
	if err != nil {
		return err
	}
	return categoryShelf.Delete(tx, c.Key)
}
