package watch

// A NearMiss is a passage that trips a rule if it means what it might. Grammar cannot tell, so it is for a judge.
type NearMiss struct {
	Sentences []string // one, or the one that names the subject and the one with the amount
	Quote     string   // verbatim, and ending in the last of them
	Claim     string   // what it would have to mean, such as "The fee will be 3.4%."
	Amount    bool     // it has one that is past the rule's bound
	Unread    bool     // it is not English, so only its amount is to go by
}

func (w *wire) nearly(cut *cutter) (NearMiss, bool) {
	if w.rule == nil || !w.hears(cut.r.item) {
		return NearMiss{}, false
	}
	return w.rule.nearly(cut)
}

// NearMisses returns the first near miss of each query that has one, by key. Unlike
// Match it tries every rule, since an item in another language has none of their words.
func (x *Index) NearMisses(r *Reading) map[string]NearMiss {
	misses := map[string]NearMiss{}
	var cut cutter
	cut.begin(r)
	for i, p := range x.probes {
		key := x.entries[p.entry].key
		if _, has := misses[key]; has || p.wire == nil || i > 0 && x.probes[i-1].wire == p.wire {
			continue
		}
		if miss, ok := p.wire.nearly(&cut); ok {
			misses[key] = miss
		}
	}
	return misses
}
