package page

import (
	_ "embed" // the chart's template
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/surface/markup"
)

//go:embed chart.svg
var chartSource string

var chartTemplate = sync.OnceValues(func() (*template.Template, error) { return template.New("chart").Parse(chartSource) })

// The plot's edges in chart.svg, and the least width of a step, so that two changes in one minute both show.
const (
	plotLeft, plotRight = 5.0, 195.0
	plotTop, plotBottom = 5.0, 61.0
	leastStep           = 14.0
)

// A step is a stretch of time at one confidence and one wording.
type step struct {
	X, Y, EndX, FromY float64
	Move              string // "rise", "fall" or "level"
	Reworded          bool
	Words             string
}

// Chart draws an entry's confidence over time as inline SVG, which Stylesheet
// colours. It is empty for the kinds that have no confidence.
func Chart(why app.Why, now time.Time) (template.HTML, error) {
	changes := slices.DeleteFunc(slices.Clone(why.Revisions), func(r app.Revision) bool { return r.Confidence == nil })
	changes = slices.CompactFunc(changes, func(a, b app.Revision) bool { return *a.Confidence == *b.Confidence && a.Value == b.Value })
	t, err := chartTemplate()
	if err != nil || len(changes) == 0 {
		return "", err
	}
	start, end, until := changes[0].Time, now, "now"
	if why.Status != mind.Open {
		end = why.Revisions[len(why.Revisions)-1].Time
		until = when.Date(end, now)
	}
	steps := stepsOf(changes, end, now)
	var story []string
	for _, s := range steps {
		story = append(story, s.Words)
	}
	var svg strings.Builder
	err = t.Execute(&svg, map[string]any{"Steps": steps, "Story": strings.Join(story, "; "), "From": when.Date(start, now), "Until": until})
	return template.HTML(svg.String()), err //nolint:gosec // html/template escaped it
}

func stepsOf(changes []app.Revision, end, now time.Time) []step {
	const width = plotRight - plotLeft
	start, n := changes[0].Time, float64(len(changes))
	least := min(leastStep, width/n)
	steps, elapsed := make([]step, len(changes)), 0.0
	for i, r := range changes {
		if span := end.Sub(start); span > 0 {
			elapsed = min(max(elapsed, float64(r.Time.Sub(start))/float64(span)), 1) // the clock may have been set back
		} else {
			elapsed = float64(i) / n
		}
		s := step{
			X: math.Round(plotLeft + float64(i)*least + elapsed*(width-n*least)), EndX: plotRight,
			Y:    math.Round(plotBottom - *r.Confidence*(plotBottom-plotTop)),
			Move: "level", Words: fmt.Sprintf("%s on %s", markup.Percent(*r.Confidence), when.Date(r.Time, now)),
		}
		if s.FromY = s.Y; i > 0 {
			before := changes[i-1]
			steps[i-1].EndX, s.FromY, s.Reworded = s.X, steps[i-1].Y, r.Value != before.Value
			if *r.Confidence > *before.Confidence {
				s.Move = "rise"
			} else if *r.Confidence < *before.Confidence {
				s.Move = "fall"
			}
			if s.Reworded {
				s.Words += ", reworded"
			}
		}
		steps[i] = s
	}
	return steps
}
