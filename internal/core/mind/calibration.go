package mind

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

// Calibration compares stated confidence with how settled entries came out.
type Calibration struct {
	Settled int      `json:"settled"`
	Brier   *float64 `json:"brier_score"` // 0 is perfect; always saying 0.5 scores 0.25
	Bands   []Band   `json:"bands"`
	Holders []Holder `json:"holders,omitempty"`
}

// A Holder is the calibration of one person or agent.
type Holder struct {
	Name    string  `json:"name"` // "You" for whoever asks
	Settled int     `json:"settled"`
	Brier   float64 `json:"brier_score"`
	Bands   []Band  `json:"bands"`
}

// A Band is the settled entries within one fifth of the confidence scale.
type Band struct {
	Count  int     `json:"count"`
	Stated float64 `json:"stated"`
	Actual float64 `json:"actual"`
}

// A Settlement is how one claim came out.
type Settlement struct {
	Claim      string  `json:"claim"` // a digest of its words
	Confidence float64 `json:"confidence"`
	CameTrue   bool    `json:"came_true"`
	By         Origin  `json:"by,omitzero"` // who held it
}

// settlements returns how each of the entry's claims came out. Settling one again corrects it.
func (e Entry) settlements() []Settlement {
	if e.Status != Settled || e.Outcome == nil {
		return e.Settlements
	}
	last := Settlement{Claim: reasonID(validate.Fold(e.Value)), Confidence: e.Confidence, CameTrue: *e.Outcome, By: Origin{Kind: e.Origin.Kind, Name: e.Origin.Name}}
	return append(slices.DeleteFunc(slices.Clone(e.Settlements), func(s Settlement) bool { return s.Claim == last.Claim }), last)
}

// Calibration scores every settled claim at the confidence it last had.
func (s State) Calibration() Calibration {
	var all []Settlement
	for _, e := range s.Shared {
		all = append(all, e.settlements()...)
	}
	return calibrationOf(all)
}

// CalibrationByHolder scores each holder apart, under the name that is given for them.
func (s State) CalibrationByHolder(name func(Origin) string) (holders []Holder) {
	by := map[string][]Settlement{}
	for _, e := range s.Shared {
		for _, settled := range e.settlements() {
			holder := name(cmp.Or(settled.By, e.Origin))
			by[holder] = append(by[holder], settled)
		}
	}
	for _, holder := range slices.Sorted(maps.Keys(by)) {
		c := calibrationOf(by[holder])
		holders = append(holders, Holder{holder, c.Settled, *c.Brier, c.Bands})
	}
	return holders
}

func calibrationOf(all []Settlement) Calibration {
	var sums [5]Band
	c := Calibration{Settled: len(all), Bands: []Band{}}
	squares := 0.0
	for _, settled := range all {
		actual := 0.0
		if settled.CameTrue {
			actual = 1
		}
		squares += (settled.Confidence - actual) * (settled.Confidence - actual)
		band := &sums[max(0, min(int(settled.Confidence*float64(len(sums))), len(sums)-1))]
		band.Count++
		band.Stated += settled.Confidence
		band.Actual += actual
	}
	for _, sum := range sums {
		if n := float64(sum.Count); n > 0 {
			c.Bands = append(c.Bands, Band{Count: sum.Count, Stated: sum.Stated / n, Actual: sum.Actual / n})
		}
	}
	if c.Settled > 0 {
		c.Brier = new(squares / float64(c.Settled))
	}
	return c
}

// CameTrue counts those of the band that did.
func (b Band) CameTrue() int { return int(math.Round(b.Actual * float64(b.Count))) }
