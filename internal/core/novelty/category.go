package novelty

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/vector"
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
	// NamedAfter is the member whose subject line is its name, once a model has read them. Loose says that they share only words.
	NamedAfter int64 `json:"named_after,omitempty"`
	Loose      bool  `json:"loose,omitempty"`
	Core       []key `json:"core"` // the words that its first members shared, ascending
}

// A Member is one item of a category.
type Member struct {
	Item    int64     `json:"item"`
	Written time.Time `json:"written"`
	Strand  strand    `json:"strand"`
	Signer  uint32    `json:"signer,omitempty"`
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
	return len(c.Members) >= fewestMembers && (c.NamedAfter == 0 || slices.ContainsFunc(c.Members, func(m Member) bool { return m.Item == c.NamedAfter }))
}

// WorthALook reports whether several people are writing about one subject. One sender's notices and newsletters are routine.
func (c *Category) WorthALook() bool {
	return !c.Loose && slices.ContainsFunc(c.Members, func(m Member) bool { return m.Signer == 0 || m.Signer != c.Members[0].Signer })
}

// oneSubject is how near in meaning the subject lines of a category's first members are to the most central of them, at least. A search asks as much.
const oneSubject = 0.35

// Weigh reads the category by meaning, given a vector for the subject line of each of its first members. It returns the most central.
func (c *Category) Weigh(subjects [][]float32) (central int) {
	best := math.Inf(-1)
	for i, subject := range subjects {
		nearness := make([]float64, len(subjects))
		for j, other := range subjects {
			nearness[j] = vector.Dot(subject, other)
		}
		if least := slices.Min(nearness); least > best {
			central, best = i, least
		}
	}
	c.NamedAfter, c.Loose = c.Members[central].Item, best < oneSubject
	return central
}

// Founders returns the members that made the category.
func (c *Category) Founders() []Member { return c.Members[:min(len(c.Members), fewestMembers)] }

func (c *Category) member(t *trace) Member {
	m := Member{Item: t.ID, Written: time.Unix(t.Written, 0).UTC(), Strand: t.Strand, Signer: t.Signer}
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

const (
	mostActive   = 12
	mostInAWeek  = 5
	mostNameSize = 4 // words

	kinLikeness    = 0.15 // between any two of a category's first members
	storyLikeness  = 0.75 // from which two items tell one story
	joinLikeness   = 0.3  // between an item and a category's core
	mergeLikeness  = 0.3  // between two cores
	bridgeLikeness = 0.4  // or between an item and each of them
	fewestShared   = 2    // words that all the first members have
	leastRarity    = 0.5  // of such a word
	leastSubject   = 75   // the weight of those words together, in the member that stresses them least
)

// Group finds the place of a stray that has been compared and then added to the
// window, among the active categories, which are given oldest first. It returns
// those that changed: first the one that the item joined or founded, then any
// that merged into that one.
func (c Comparison) Group(active []*Category, now time.Time) []*Category {
	if c.Distinction.Repeat() {
		return nil
	}
	var fitting []*Category
	for _, category := range active {
		named := bits.OnesCount8(category.member(&c.sketch.trace).Holds)
		if named >= fewestShared && c.window.likeness(category.Core, c.sketch.keys()) >= joinLikeness {
			fitting = append(fitting, category)
		}
	}
	if len(fitting) > 0 {
		return c.join(fitting[0], fitting[1:])
	}
	if !hasRoom(active, now) {
		return nil
	}
	if founded := c.found(c.kin(active, now), now); founded != nil {
		return []*Category{founded}
	}
	return nil
}

// join also merges the other categories that the item fits, if it shows them to be one subject.
func (c Comparison) join(home *Category, others []*Category) []*Category {
	if !home.admit(home.member(&c.sketch.trace)) {
		return nil
	}
	changed := []*Category{home}
	for _, other := range others {
		bridged := min(c.window.likeness(home.Core, c.sketch.keys()), c.window.likeness(other.Core, c.sketch.keys()))
		if bridged >= bridgeLikeness || c.window.likeness(home.Core, other.Core) >= mergeLikeness {
			home.absorb(other)
			changed = append(changed, other)
		}
	}
	return changed
}

func hasRoom(active []*Category, now time.Time) bool {
	young := 0
	for _, category := range active {
		if now.Sub(category.Born) < 7*day {
			young++
		}
	}
	return len(active) < mostActive && young < mostInAWeek
}

// kin returns the recent strays of other conversations that resemble the item and are in no category.
func (c Comparison) kin(active []*Category, now time.Time) (kin []*trace) {
	placed := func(t *trace) bool {
		return slices.ContainsFunc(active, func(category *Category) bool {
			return slices.ContainsFunc(category.Members, func(m Member) bool { return m.Strand.same(t.Strand) })
		})
	}
	for _, n := range c.neighbours {
		t := &c.window.traces[n.slot]
		if n.slot >= ringSlots && t.ID != 0 && n.likeness >= kinLikeness && !t.Strand.same(c.sketch.Strand) &&
			Recent(time.Unix(t.Written, 0), now) && !placed(t) {
			kin = append(kin, t)
		}
	}
	if len(kin) < fewestMembers-1 || placed(&c.sketch.trace) {
		return nil
	}
	return kin
}

// found looks for two of kin that share a subject with each other and the item.
func (c Comparison) found(kin []*trace, now time.Time) *Category {
	for i, a := range kin {
		for _, b := range kin[:i] {
			likeness := c.window.likeness(a.keys(), b.keys())
			if a.Strand.same(b.Strand) || likeness < kinLikeness || likeness >= storyLikeness {
				continue
			}
			if shared := c.shared(a, b); shared != nil {
				return newCategory(shared, now, b, a, &c.sketch.trace)
			}
		}
	}
	return nil
}

// shared returns the item's uncommon words that a and b have too, each with the
// least weight that any of the three gives it, or nil if they make no subject.
func (c Comparison) shared(a, b *trace) (words []word) {
	var total, greatest float32
	for _, w := range c.sketch.words {
		inA, okA := find(a.keys(), w.key)
		inB, okB := find(b.keys(), w.key)
		if rarity := c.window.rarity(w.key); okA && okB && rarity >= leastRarity {
			w.key = min(w.key, inA, inB)
			words, total = append(words, w), total+w.key.weight()*rarity
			greatest = max(greatest, w.key.weight())
		}
	}
	// What one sender's messages share may be only a signature, unless it is as prominent as a title.
	oneSender := a.Signer != 0 && a.Signer == b.Signer && a.Signer == c.sketch.Signer
	if len(words) < fewestShared || total < leastSubject || oneSender && greatest < titleWeight {
		return nil
	}
	return words
}

func newCategory(shared []word, now time.Time, founders ...*trace) *Category {
	c := &Category{Born: now}
	for _, w := range shared {
		c.Core = append(c.Core, w.key)
	}
	naming := leading(shared, mostNameSize)
	var name strings.Builder
	for i, w := range naming {
		c.Naming = append(c.Naming, w.key)
		switch {
		case i == 0:
		case w.place == naming[i-1].place+1:
			name.WriteString(" ")
		default:
			name.WriteString(", ")
		}
		name.WriteString(w.written)
	}
	c.Name = name.String()
	for _, t := range founders {
		c.admit(c.member(t))
	}
	return c
}
