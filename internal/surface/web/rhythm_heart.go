package web

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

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
