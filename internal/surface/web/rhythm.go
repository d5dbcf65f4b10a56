package web

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

const (
	rhythmDays   = 7
	latestNudges = 6
)

type rhythmView struct {
	vibe.Status
	Modes  []rhythm.Mode
	Days   []rhythmDay // the latest first
	Hours  []rhythmMark
	Nudges []rhythm.Given // the latest first
	Active string         // empty if there was no work

	Heart    []variabilityDay
	HeartTop float64
}

type rhythmDay struct {
	Name, Active, Summary string
	Spans, Nudges         []rhythmMark
}

// A rhythmMark is something drawn along a day.
type rhythmMark struct {
	X, Width, Label string
	Mode            rhythm.Mode
}

func (s *server) rhythmPage(w http.ResponseWriter, r *http.Request) {
	var line vibe.Timeline
	v, err := vibe.Open(s.Vibe)
	if err == nil {
		line, err = v.Timeline(rhythmDays)
	}
	var readings []vibe.Reading
	if err == nil {
		readings, err = v.Pulses(line.Days[0].Start)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	view := drawRhythm(line)
	view.Heart, view.HeartTop = drawVariability(readings, v.Now().Location())
	s.render(w, r, http.StatusOK, "rhythm.html", "Rhythm", view)
}

func drawRhythm(line vibe.Timeline) rhythmView {
	view := rhythmView{Status: line.Status, Modes: rhythm.Modes}
	for hour := 0; hour <= 24; hour += 6 {
		view.Hours = append(view.Hours, rhythmMark{X: along(float64(hour) / 24), Label: fmt.Sprintf("%02d", hour)})
	}
	var active time.Duration
	for _, day := range slices.Backward(line.Days) {
		view.Days, active = append(view.Days, drawRhythmDay(day)), active+day.Active
		for _, nudge := range slices.Backward(day.Nudges) {
			view.Nudges = append(view.Nudges, nudge)
		}
	}
	view.Active, view.Nudges = activeTime(active), view.Nudges[:min(len(view.Nudges), latestNudges)]
	return view
}

func drawRhythmDay(day vibe.TimelineDay) rhythmDay {
	// By the clock on the wall, so that the hours line up on a day when the clocks change.
	at := func(t time.Time) string { return along(float64(t.Hour()*60+t.Minute()) / (24 * 60)) }
	drawn := rhythmDay{Name: day.Start.Format("Mon 2"), Active: activeTime(day.Active)}
	var said []string
	for _, span := range day.Spans {
		label := fmt.Sprintf("%s from %s to %s", span.Mode, span.Start.Format("15:04"), span.End.Format("15:04"))
		said = append(said, label)
		drawn.Spans = append(drawn.Spans, rhythmMark{at(span.Start), along(max(span.End.Sub(span.Start), 3*time.Minute).Hours() / 24), label, span.Mode})
	}
	for _, nudge := range day.Nudges {
		drawn.Nudges = append(drawn.Nudges, rhythmMark{X: at(nudge.At), Label: "nudge at " + nudge.At.Format("15:04")})
	}
	drawn.Summary = strings.Join(said, ", ")
	return drawn
}

func activeTime(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return when.Minutes(int(d.Minutes()))
}

func (s *server) switchMode(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	var change vibe.ModeChange
	v, err := vibe.Open(s.Vibe)
	if err == nil {
		change, err = v.SetMode(r.PostForm.Get("mode"), "")
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	said := fmt.Sprintf("The mode is %s. %s", change.Mode, change.Remark)
	if change.Mode == rhythm.Off {
		said = "No mode is on."
	}
	if change.Awaiting {
		said = fmt.Sprintf("%s Choose %s again to confirm.", change.Remark, change.Pending)
	}
	if change.BreakNote != "" {
		said += " Before your break you noted: " + change.BreakNote
	}
	s.redirect(w, r, "/rhythm", said)
}

// A strap is the one that a browser is passing on. Its packets are read here, as a native listener's are.
type strap struct {
	sync.Mutex
	heart *vibe.Heart
}

// hearStrap takes one packet, in hex. An empty one says that the connection was lost.
func (s *server) hearStrap(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	said, err := s.strap.hear(s.Vibe, r.PostForm.Get("packet"))
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if err != nil {
		w.WriteHeader(statusOf(err))
		said = err.Error()
	}
	fmt.Fprint(w, said)
}

func (s *strap) hear(options vibe.Options, encoded string) (string, error) {
	packet, err := hex.DecodeString(encoded)
	if err != nil {
		return "", fault.Invalid("the packet is not hexadecimal", "reload the page")
	}
	s.Lock()
	defer s.Unlock()
	v, err := vibe.Open(options)
	if err != nil {
		return "", err
	}
	if s.heart == nil {
		s.heart = v.Heart()
	}
	if len(packet) == 0 {
		return "The strap is out of reach. Trying again…", s.heart.Lost()
	}
	if _, err := s.heart.Packet(packet); err != nil {
		return "", err
	}
	return pulseInWords(v), nil
}

func pulseInWords(v *vibe.Vibe) string {
	reading, fresh := v.Pulse()
	if fresh && reading.Signal == rhythm.SignalGood {
		return fmt.Sprintf("%.0f beats a minute, variability %.0f ms.", reading.HeartRate, reading.RMSSD)
	}
	return fmt.Sprintf("Connected, and waiting for clean beats (%s).", cmp.Or(reading.Signal, "no signal"))
}

// A variabilityDay is a day's RMSSD as an SVG path, in minutes across and milliseconds up.
type variabilityDay struct {
	Name, Path string
	Mean       float64
}

// drawVariability returns the days that have readings, the latest first, and the top of their common scale.
func drawVariability(readings []vibe.Reading, zone *time.Location) (days []variabilityDay, top float64) {
	const gap = 5 * time.Minute // a line is not drawn across what was not measured
	var last time.Time
	n := 0.0
	for _, r := range readings {
		at := r.At.In(zone)
		if name := at.Format("Mon 2"); len(days) == 0 || days[0].Name != name {
			days, last, n = append([]variabilityDay{{Name: name}}, days...), time.Time{}, 0
		}
		step := "L%d %.0f"
		if at.Sub(last) > gap {
			step = "M%d %.0fh0"
		}
		n++
		days[0].Path += fmt.Sprintf(step, at.Hour()*60+at.Minute(), -r.RMSSD)
		days[0].Mean += (r.RMSSD - days[0].Mean) / n
		last, top = at, max(top, r.RMSSD)
	}
	return days, top
}
