package web

import (
	"fmt"
	"math"
	"net/http"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

type vitalsView struct {
	mind.Vitals
	Gauges []vitalGauge
	Dots   []calibrationDot
}

// A vitalGauge places a rate and its healthy range along a line.
type vitalGauge struct {
	mind.Rate
	At, From, To, Width string
}

type calibrationDot struct {
	mind.Band
	X, Y, Radius float64
}

// along writes a share of a chart's width, which lets the chart stretch while its text does not.
func along(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func gaugeOf(r mind.Rate) vitalGauge {
	end := max(r.High, r.Value)
	if r.High != 1 { // a share cannot be too high, and the others need room to be
		end *= 1.25
	}
	return vitalGauge{r, along(r.Value / end), along(r.Low / end), along(r.High / end), along((r.High - r.Low) / end)}
}

func (s *server) vitalsPage(w http.ResponseWriter, r *http.Request) {
	vitals, err := mine(r.Context()).Vitals(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	view := vitalsView{Vitals: vitals}
	for _, rate := range vitals.Rates {
		view.Gauges = append(view.Gauges, gaugeOf(rate))
	}
	const side, largestDot = 200, 12 // the side is the square's in vitals.html
	for _, band := range vitals.Calibration.Bands {
		view.Dots = append(view.Dots, calibrationDot{
			Band: band, X: side * band.Stated, Y: side * (1 - band.Actual),
			Radius: min(largestDot, 2+2*math.Sqrt(float64(band.Count))),
		})
	}
	s.render(w, r, http.StatusOK, "vitals.html", "Vitals", view)
}
