package hands

import "math"

// What earns each part of a score in full.
const (
	fullOptions  = 3
	fullTriggers = 2
	fullEvidence = 2
)

// A Score measures how a run was done. Its confidence and its choice play no part.
type Score struct {
	Total      float64 `json:"total"` // from 0 to 1: the mean of four parts
	Options    int     `json:"options"`
	Triggers   int     `json:"triggers"`
	Objections int     `json:"objections"`
	Answered   int     `json:"answered"`
	Evidence   int     `json:"evidence"`
}

func score(t Trail) Score {
	s := Score{Options: len(t.Result.Rejected), Triggers: len(t.Result.ReverseIf), Objections: len(t.Objections), Evidence: len(t.Result.Evidence)}
	for _, x := range t.Objections {
		if x.Answer != "" {
			s.Answered++
		}
	}
	share := func(n, full int) float64 { return min(1, float64(n)/float64(full)) }
	sum := share(s.Options, fullOptions) + share(s.Triggers, fullTriggers) + share(s.Answered, s.Objections) + share(s.Evidence, fullEvidence+t.Unfound)
	s.Total = math.Round(sum/4*100) / 100
	return s
}
