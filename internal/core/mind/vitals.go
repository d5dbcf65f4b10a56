package mind

import (
	"maps"
	"slices"
)

// VitalsWindow is how far back the rates look.
const VitalsWindow = 28 * day

// History is what the vital signs need beyond the present entries.
type History struct {
	Revisions     []Revision // within VitalsWindow, oldest first
	Items         int
	Distinctions  int
	NewCategories int // within VitalsWindow
}

// A Rate is a vital sign with a healthy range. The ranges are rules of thumb.
type Rate struct {
	Name    string  `json:"name"`
	Meaning string  `json:"meaning"`
	Value   float64 `json:"value"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Reading string  `json:"reading"` // "low", "healthy", "high" or "no data"
}

// Vitals are the Mind's vital signs.
type Vitals struct {
	Signs       map[string]float64 `json:"vital_signs"`
	Rates       []Rate             `json:"rates"`
	Calibration Calibration        `json:"calibration"`
}

// Counts returns the names of the signs that are not rates, in order.
func (v Vitals) Counts() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.Signs)), func(name string) bool {
		return slices.ContainsFunc(v.Rates, func(r Rate) bool { return r.Name == name })
	})
}

// Vitals works out the vital signs.
func (s State) Vitals(h History) Vitals {
	const weeks = float64(VitalsWindow) / float64(7*day)
	claims := s.count(func(e *Entry) bool { return e.Kind.Conditional() })
	revisions, revised := s.changesOfMind(h.Revisions)
	noticed, probed := s.anomalies()
	v := Vitals{
		Calibration: s.Calibration(),
		Rates: []Rate{
			rate("category_creation_rate", "new categories a week", float64(h.NewCategories)/weeks, 0.25, 7, h.Items > 0),
			rate("belief_revision_rate", "changes of mind for each claim in four weeks", share(revisions, claims), 0.1, 2, claims > 0),
			rate("revision_spread", "claims revised for each change of mind", share(revised, revisions), 0.4, 1, revisions > 0),
			rate("anomaly_probe_rate", "share of anomalies followed up", share(probed, noticed), 0.3, 1, noticed > 0),
		},
		Signs: map[string]float64{
			"alternative_cardinality": share(s.alternatives(), claims),
			"open_questions":          float64(s.countOf(Question, Open)),
			"active_interests":        float64(s.count(func(e *Entry) bool { return e.Kind == Interest && e.ActiveAt(s.Now) })),
			"curiosities_pursued":     float64(s.countOf(Curiosity, Pursued)),
			"opportunities_pending":   float64(s.countOf(Opportunity, Open)),
			"decisions_held":          float64(s.countOf(Decision, Open)),
			"distinctions_noted":      float64(h.Distinctions),
			"items_ingested":          float64(h.Items),
		},
	}
	for _, r := range v.Rates {
		v.Signs[r.Name] = r.Value
	}
	return v
}

func rate(name, meaning string, value, low, high float64, known bool) Rate {
	r := Rate{Name: name, Meaning: meaning, Value: value, Low: low, High: high, Reading: "healthy"}
	switch {
	case !known:
		r.Reading = "no data"
	case value < low:
		r.Reading = "low"
	case value > high:
		r.Reading = "high"
	}
	return r
}

// Turns reports whether the revision is an undo or a change of mind. Vitals counts no others.
func (r Revision) Turns() bool {
	return r.Undoes != 0 || r.Entry.Kind.Conditional() && r.Entry.Changed.Seq == r.Seq
}

// changesOfMind counts the revisions that moved a claim and still stand, and the claims they moved.
func (s State) changesOfMind(history []Revision) (revisions, claims int) {
	undone, moved := map[int64]bool{}, map[string]bool{}
	for _, r := range slices.Backward(history) {
		undone[r.Undoes] = true
		if r.Entry.Kind.Conditional() && r.Entry.Changed.Seq == r.Seq && !undone[r.Seq] {
			revisions++
			moved[r.Entry.Key] = true
		}
	}
	return revisions, len(moved)
}

// anomalies counts recent interests, and those that were pursued or that something now rests on.
func (s State) anomalies() (noticed, probed int) {
	since := s.Now.Add(-VitalsWindow)
	for _, e := range s.Shared {
		if e.Kind == Interest && e.NoticedAt.After(since) {
			noticed++
			if e.Status == Pursued || len(s.dependents[e.Key]) > 0 {
				probed++
			}
		}
	}
	return noticed, probed
}

func (s State) alternatives() (n int) {
	for _, e := range s.Shared {
		if e.Kind.Conditional() {
			n += len(e.Alternatives)
		}
	}
	return n
}

func (s State) count(match func(*Entry) bool) (n int) {
	for _, e := range s.Shared {
		if match(e) {
			n++
		}
	}
	return n
}

func (s State) countOf(kind Kind, status Status) int {
	return s.count(func(e *Entry) bool { return e.Kind == kind && e.Status == status })
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
