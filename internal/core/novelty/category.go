package novelty

import (
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// recent is how long after it was written an item can join a category or keep one alive.
	recent = 14 * day

	fewestMembers = 3
	mostMembers   = 100
	fewestHolders = 2 // of each word in a name
)

// A Category is a group of items that resemble each other and nothing held. Its
// JSON form is stored, so fields may be added but never renamed.
type Category struct {
	Key     string    `json:"key"` // of its interest; empty until the caller gives it one
	Name    string    `json:"name"`
	Born    time.Time `json:"born"`
	Into    string    `json:"into,omitempty"` // the key of the category that it merged into
	Members []Member  `json:"members"`        // the first few and the latest, one for each conversation
	Naming  []key     `json:"naming"`         // the words of its name
	Core    []key     `json:"core"`           // the words that its first members shared, ascending
}

// A Member is one item of a category.
type Member struct {
	Item    int64     `json:"item"`
	Written time.Time `json:"written"`
	Strand  strand    `json:"strand"`
	Holds   uint8     `json:"holds"` // a bit for each word of the name that it has
}

// The states of a category.
const (
	Active = "active"
	Merged = "merged"
	Faded  = "faded"
)

// Recent reports whether an item is new enough to be part of a category. A day
// ahead allows for clocks and zones.
func Recent(written, now time.Time) bool {
	return now.Sub(written) <= recent && written.Sub(now) <= day
}

// Latest returns when its newest member was written.
func (c *Category) Latest() (latest time.Time) {
	for _, m := range c.Members {
		if m.Written.After(latest) {
			latest = m.Written
		}
	}
	return latest
}

// State says whether the category is Active, Merged or Faded.
func (c *Category) State(now time.Time) string {
	switch {
	case c.Into != "":
		return Merged
	case now.Sub(c.Latest()) > recent:
		return Faded
	}
	return Active
}

// Forget removes members, and reports whether it had any of them.
func (c *Category) Forget(ids []int64) bool {
	before := len(c.Members)
	c.Members = slices.DeleteFunc(c.Members, func(m Member) bool { return slices.Contains(ids, m.Item) })
	return len(c.Members) < before
}

// Stands reports whether it has enough members, and several of them have each word of its name.
func (c *Category) Stands() bool {
	for bit := range c.Naming {
		holders := 0
		for _, m := range c.Members {
			holders += int(m.Holds >> bit & 1)
		}
		if holders < fewestHolders {
			return false
		}
	}
	return len(c.Members) >= fewestMembers
}

func (c *Category) member(t *trace) Member {
	m := Member{Item: t.ID, Written: time.Unix(t.Written, 0).UTC(), Strand: t.Strand}
	for bit, k := range c.Naming {
		if _, ok := find(t.keys(), k); ok {
			m.Holds |= 1 << bit
		}
	}
	return m
}

// admit adds a member, unless its conversation has one.
func (c *Category) admit(m Member) bool {
	if slices.ContainsFunc(c.Members, func(old Member) bool { return old.Strand.same(m.Strand) }) {
		return false
	}
	if c.Members = append(c.Members, m); len(c.Members) > mostMembers {
		c.Members = slices.Delete(c.Members, fewestMembers, fewestMembers+1)
	}
	return true
}

func (c *Category) absorb(other *Category) {
	other.Into = c.Key
	for _, m := range other.Members {
		m.Holds = 0 // its bits stand for the other name
		c.admit(m)
	}
}
