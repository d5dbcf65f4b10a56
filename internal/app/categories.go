package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const categoryRecords store.RecordSet[*novelty.Category] = "category"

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
	if err := a.caller.Needs(ListCategories); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Category, error) {
		stored, err := categoryRecords.All(tx)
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
	return categoryRecords.Put(tx, store.Tag{ID: c.Key, Key: c.Key, State: c.State(tx.Now)}, c)
}

// activeCategories returns them oldest first, and files away those that have faded.
func activeCategories(tx *store.Tx) (active []*novelty.Category, err error) {
	stored, err := categoryRecords.In(tx, novelty.Active)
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
	stored, err := categoryRecords.All(tx)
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

func interestIn(c *novelty.Category) string {
	return "Several recent items could be about one thing: " + c.Name
}

// nameCategories gives each new category the subject line that is most central in meaning, in place of its shared words.
func (r *judgingRun) nameCategories(ctx context.Context) error {
	if r.local == nil {
		return nil
	}
	active, err := read(ctx, r.App, func(tx *store.Tx) ([]*novelty.Category, error) { return categoryRecords.In(tx, novelty.Active) })
	for _, c := range without(active, func(c *novelty.Category) bool { return c.NamedAfter != 0 }) {
		var subjects []string
		var vectors [][]float32
		if err == nil {
			subjects, err = read(ctx, r.App, func(tx *store.Tx) ([]string, error) { return subjectsOf(tx, c.Founders()) })
		}
		if err == nil {
			vectors, err = r.local.Embed(ctx, subjects)
		}
		if err != nil {
			return err
		}
		err = r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
			stored, err := categoryRecords.Get(tx, c.Key)
			if stored == nil || !slices.Equal((*stored).Founders(), c.Founders()) || len(subjects) < len(c.Founders()) { // one has been forgotten since
				return err
			}
			current := *stored
			current.Name = subjects[current.Weigh(vectors)]
			e, err := tx.Entry(c.Key)
			if err == nil && e != nil && e.Status == mind.Open && e.Origin == mind.WordMatching {
				err = changeInterest(tx, e, mind.Change{Action: mind.Hold, Key: c.Key, Draft: mind.Draft{Value: new(interestIn(current))}, Reason: "named after its most central item"})
			}
			return cmp.Or(err, putCategory(tx, current))
		})
	}
	return err
}

func subjectsOf(tx *store.Tx, members []novelty.Member) (subjects []string, err error) {
	const longest = 80 // characters
	for _, m := range members {
		it, err := tx.Item(m.Item)
		if it == nil {
			return subjects, err
		}
		subjects = append(subjects, display.Short(display.Line(cmp.Or(text.Subject(it.Title), it.Text[:min(len(it.Text), 4*longest)])), longest))
	}
	return subjects, nil
}

// dullInterests returns the keys of the categories that are not worth a line in the brief.
func dullInterests(tx *store.Tx) (keys []string, err error) {
	active, err := categoryRecords.In(tx, novelty.Active)
	for _, c := range without(active, (*novelty.Category).WorthALook) {
		keys = append(keys, c.Key)
	}
	return keys, err
}

// openInterest makes the interest of a new category, and gives the category its key.
func openInterest(tx *store.Tx, c *novelty.Category) error {
	value := interestIn(c)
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
	case err != nil || e == nil || e.Status != mind.Open || e.Origin != mind.WordMatching:
		return err
	case c.Into != "":
		return changeInterest(tx, e, mind.Change{Action: mind.Retire, Key: c.Key, Reason: "merged into " + c.Into})
	}
	return changeInterest(tx, e, mind.Change{Action: mind.Hold, Key: c.Key, Reason: "another item joined its category"})
}

func changeInterest(tx *store.Tx, current *mind.Entry, c mind.Change) error {
	c.Kind, c.Origin = mind.Interest, mind.WordMatching
	applied, err := mind.Apply(current, c, tx.Mark())
	if err != nil {
		return err
	}
	return tx.Append(applied)
}

// eraseCategory deletes a category, and its interest unless someone has rewritten that as their own.
func eraseCategory(tx *store.Tx, c *novelty.Category) error {
	e, err := tx.Entry(c.Key)
	if err == nil && e != nil && e.Origin == mind.WordMatching {
		err = tx.EraseInterest(c.Key)
	}
	if err != nil {
		return err
	}
	return categoryRecords.Delete(tx, c.Key)
}
