package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const categoryShelf store.Shelf[*novelty.Category] = "category"

// A Category is a group of items that resemble each other and nothing held.
type Category struct {
	Key     string           `json:"key"` // of its interest
	Name    string           `json:"name"`
	State   string           `json:"state"` // "active", "merged" or "faded"
	Into    string           `json:"merged_into,omitempty"`
	Born    time.Time        `json:"born"`
	Latest  time.Time        `json:"latest"` // when its newest member was written
	Members []CategoryMember `json:"members"`
}

// A CategoryMember is an item in a category.
type CategoryMember struct {
	ID         int64     `json:"id"`
	ExternalID string    `json:"external_id"`
	Source     string    `json:"source"`
	Author     string    `json:"author"`
	Time       time.Time `json:"time"`
	Title      string    `json:"title"` // or the opening of its text
}

// Categories returns the active categories, or all of them, the liveliest first.
func (a *App) Categories(ctx context.Context, all bool) ([]Category, error) {
	if err := a.personOnly("list categories, which quote every source"); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Category, error) {
		stored, err := categoryShelf.All(tx)
		if err != nil {
			return nil, err
		}
		views := []Category{}
		for _, c := range stored {
			if all || c.State(tx.Now) == novelty.Active {
				v, err := viewCategory(tx, c)
				if err != nil {
					return nil, err
				}
				views = append(views, v)
			}
		}
		slices.SortStableFunc(views, func(a, b Category) int { return b.Latest.Compare(a.Latest) })
		return views, nil
	})
}

func viewCategory(tx *store.Tx, c *novelty.Category) (Category, error) {
	const opening = 120 // characters
	v := Category{Key: c.Key, Name: c.Name, State: c.State(tx.Now), Into: c.Into, Born: c.Born, Latest: c.Latest()}
	for _, m := range c.Members {
		it, err := tx.Item(m.Item)
		if err != nil {
			return v, err
		}
		if it != nil {
			v.Members = append(v.Members, CategoryMember{
				ID: it.ID, ExternalID: it.ExternalID, Source: it.Source, Author: it.Author, Time: it.Time,
				Title: display.Short(cmp.Or(it.Title, it.Text), opening),
			})
		}
	}
	slices.SortStableFunc(v.Members, func(a, b CategoryMember) int { return b.Time.Compare(a.Time) })
	return v, nil
}

func putCategory(tx *store.Tx, c *novelty.Category) error {
	return categoryShelf.Put(tx, store.Tag{ID: c.Key, Key: c.Key, State: c.State(tx.Now)}, c)
}

// activeCategories returns them oldest first, and files away those that have faded.
func activeCategories(tx *store.Tx) (active []*novelty.Category, err error) {
	stored, err := categoryShelf.In(tx, novelty.Active)
	if err != nil {
		return nil, err
	}
	for _, c := range stored {
		if c.State(tx.Now) == novelty.Active {
			active = append(active, c)
		} else if err := putCategory(tx, c); err != nil {
			return nil, err
		}
	}
	return active, nil
}

// forgetInCategories takes items out of the window and of every category, and
// erases each category that no longer stands, with its interest.
func forgetInCategories(tx *store.Tx, ids []int64) error {
	pages, err := windowPages.All(tx)
	if err != nil {
		return err
	}
	window := novelty.NewWindow(pages)
	window.Remove(ids...)
	if err := putWindow(tx, window); err != nil {
		return err
	}
	stored, err := categoryShelf.All(tx)
	if err != nil {
		return err
	}
	for _, c := range stored {
		switch {
		case !c.Forget(ids):
		case c.Stands():
			err = putCategory(tx, c)
		default:
			err = eraseCategory(tx, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
