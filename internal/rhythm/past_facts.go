package rhythm

import "time"

// PastFacts lists the facts that come from history. Load is called only when
// one is read, and gives no past if the person has not opted in.
func PastFacts(load func() (*Past, Settings)) []Fact {
	var facts []Fact
	add := func(name string, read func(*Past, Settings, Session, time.Time) (float64, bool)) {
		facts = append(facts, Fact{name, func(s State, now time.Time) (float64, bool) {
			if past, settings := load(); past != nil {
				return read(past, settings, s.Session, now)
			}
			return 0, false
		}})
	}
	add("late_night", func(_ *Past, settings Settings, _ Session, now time.Time) (float64, bool) {
		if late(float64(now.Hour())+float64(now.Minute())/60, settings) {
			return 1, true
		}
		return 0, true
	})
	add("hour_percent", func(p *Past, settings Settings, _ Session, now time.Time) (float64, bool) {
		_, known := p.usual(settings)
		return p.hourPercent(now.Hour()), known
	})
	ofUsual := func(name string, read func(active, usual float64) float64) {
		add(name, func(p *Past, settings Settings, s Session, _ time.Time) (float64, bool) {
			usual, known := p.usual(settings)
			return read(s.Active().Minutes(), usual), known
		})
	}
	ofUsual("usual_minutes", func(_, usual float64) float64 { return usual })
	ofUsual("minutes_past_usual", func(active, usual float64) float64 { return active - usual })
	ofUsual("usual_length_ratio", func(active, usual float64) float64 { return active / usual })
	ofSequence := func(name string, read func(Sequence) float64) {
		add(name, func(p *Past, settings Settings, s Session, _ time.Time) (float64, bool) {
			usual, known := p.usual(settings)
			if !known || len(s.Transitions) == 0 {
				return 0, false
			}
			last := s.Transitions[len(s.Transitions)-1]
			return read(p.sequence(last.From, last.To, usual, settings)), true
		})
	}
	ofSequence("sequence_sessions", func(s Sequence) float64 { return float64(s.Sessions) })
	ofSequence("sequence_long_sessions", func(s Sequence) float64 { return float64(s.Long) })
	ofSequence("sequence_long_percent", func(s Sequence) float64 { return percent(s.Long, s.Sessions) })
	for _, rule := range pastRules() {
		add(rule.Name+givenNow, func(_ *Past, _ Settings, s Session, _ time.Time) (float64, bool) {
			if s.given(rule.Name) >= 0 {
				return 1, true
			}
			return 0, true
		})
	}
	for _, rule := range Rules() {
		if rule.Type == TypeSuppress {
			continue
		}
		add(rule.Name+ignoredTimes, func(p *Past, _ Settings, _ Session, _ time.Time) (float64, bool) {
			return float64(p.Nudges[rule.Name].Ignored), true
		})
		add(rule.Name+daysSince, func(p *Past, _ Settings, s Session, now time.Time) (float64, bool) {
			given := p.heed(rule.Name, s).Given
			return wallGap(given, now).Hours() / 24, !given.IsZero() && !given.After(now)
		})
	}
	return facts
}
