package mind

// Calibration compares stated confidence with how settled entries came out.
type Calibration struct {
	Settled int      `json:"settled"`
	Brier   *float64 `json:"brier_score"` // 0 is perfect; always saying 0.5 scores 0.25
	Bands   []Band   `json:"bands"`
}

// A Band is the settled entries within one fifth of the confidence scale.
type Band struct {
	Count  int     `json:"count"`
	Stated float64 `json:"stated"`
	Actual float64 `json:"actual"`
}

// Calibration scores every settled entry at the confidence it last had.
func (s State) Calibration() Calibration {
	var sums [5]Band
	c := Calibration{Bands: []Band{}}
	squares := 0.0
	for _, e := range s.Shared {
		if e.Status != Settled || e.Outcome == nil {
			continue
		}
		actual := 0.0
		if *e.Outcome {
			actual = 1
		}
		c.Settled++
		squares += (e.Confidence - actual) * (e.Confidence - actual)
		band := &sums[min(int(e.Confidence*float64(len(sums))), len(sums)-1)]
		band.Count++
		band.Stated += e.Confidence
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
