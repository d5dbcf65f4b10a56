package item

// A Distinction says how an item stands among those read shortly before it.
// It names other items by id only, so that forgetting one leaves none of its
// words here. Its JSON form is stored, so fields may be added but never renamed.
type Distinction struct {
	Novelty float64  `json:"novelty"`           // 0 for a repeat, 1 if nothing resembles it
	Nearest []int64  `json:"nearest,omitempty"` // the most alike first
	New     []string `json:"new,omitempty"`     // leading words that the earlier items lack, as written
}

const (
	novelFrom     = 0.85
	novelWords    = 4
	repeatsWithin = 0.25
)

// Novel reports whether the item is unlike anything recent, and says enough for
// that to mean something. An item with no distinction is not novel.
func (d *Distinction) Novel() bool {
	return d != nil && d.Novelty >= novelFrom && len(d.New) >= novelWords
}

// Repeat reports whether the item says much the same as its nearest neighbour.
func (d *Distinction) Repeat() bool { return d != nil && d.Novelty <= repeatsWithin }
