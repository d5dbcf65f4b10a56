package main

import (
	"context"
	"math"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
)

const (
	firstPassPenalty = 50
	verdictPenalty   = 3
)

// fit finds all the weights from some streams, and from nothing else.
func fit(ctx context.Context, streams []*stream, models localjudge.Models) (w localjudge.Weights, err error) {
	var pairs []*pair
	for _, s := range streams {
		pairs = append(pairs, s.pairs...)
	}
	w.Meaning = fitFirstPass(pairs, func(p *pair) []localjudge.Lead { return p.leads })
	w.Words = fitFirstPass(pairs, func(p *pair) []localjudge.Lead { return p.byWords })
	read, err := readLikely(ctx, pairs, w.Meaning, models)
	if err != nil {
		return w, err
	}
	w.Verdict = fitVerdict(read)
	return w, nil
}

// fitFirstPass learns the labelled sentences against those of unlabelled pairs. Arguable pairs teach nothing.
func fitFirstPass(pairs []*pair, leadsOf func(*pair) []localjudge.Lead) localjudge.Combiner {
	var examples []example
	for _, p := range pairs {
		leads := leadsOf(p)
		if p.event != nil {
			leads = slices.DeleteFunc(slices.Clone(leads), func(l localjudge.Lead) bool { return !p.tells(l.Quote) })
		}
		for _, lead := range leads {
			if p.event != nil {
				// An event that many messages repeat must not outweigh the others.
				examples = append(examples, example{lead.Clues, true, 5 / math.Pow(float64(len(p.event.Messages)), 0.7) / float64(len(leads))})
			} else if !p.arguable {
				examples = append(examples, example{lead.Clues, false, 1})
			}
		}
	}
	return regress(examples, firstPassPenalty)
}

// A readPair has been through both passes.
type readPair struct {
	*pair
	localjudge.Case
	clues []float64
}

func readLikely(ctx context.Context, pairs []*pair, firstPass localjudge.Combiner, models localjudge.Models) (read []readPair, err error) {
	var cases []localjudge.Case
	earlier := map[*labelledEntry][]*pair{}
	for _, p := range pairs {
		if p.leads == nil {
			continue
		}
		c := localjudge.Case{Entry: p.entry.claim.Entry, Pair: firstPass.Pair(*p.item, p.leads)}
		if c.Pair.Likelihood < localjudge.WorthJudging {
			continue
		}
		for _, other := range earlier[p.entry] {
			if other.week < p.week && p.item.Time.Sub(other.item.Time) < localjudge.Lately {
				c.Judged++
			}
		}
		if earlier[p.entry] = append(earlier[p.entry], p); c.WorthReading() {
			read, cases = append(read, readPair{pair: p, Case: c}), append(cases, c)
		}
	}
	clues, err := localjudge.SecondPass(ctx, models, cases)
	for i := range clues {
		read[i].clues = clues[i]
	}
	return read, err
}

func fitVerdict(read []readPair) localjudge.Combiner {
	var examples []example
	for _, r := range read {
		switch {
		case r.event != nil && slices.ContainsFunc(r.Pair.Found.Sentences, r.tells):
			examples = append(examples, example{r.clues, true, 2 / math.Sqrt(float64(min(len(r.event.Messages), 4)))})
		case r.event == nil && !r.arguable:
			examples = append(examples, example{r.clues, false, 1})
		}
	}
	return regress(examples, verdictPenalty)
}

// A tally is what a replay's reader was told.
type tally struct{ alerted, rightAlerts, falseAlerts int }

func (t *tally) add(other tally) {
	t.alerted, t.rightAlerts, t.falseAlerts = t.alerted+other.alerted, t.rightAlerts+other.rightAlerts, t.falseAlerts+other.falseAlerts
}

// replay follows a reader who dismisses each week's alerts, and retires an entry once all its events have been alerted.
func replay(read []readPair, w localjudge.Weights, alertAt float64) (t tally) {
	type alert struct {
		mind.Evidence
		week int
	}
	told, alertedIn := map[*labelledEntry][]alert{}, map[*event]int{}
	for _, r := range read {
		unheard := func(ev *event) bool {
			week, alerted := alertedIn[ev]
			return !alerted || week == r.week
		}
		if len(r.entry.Events) > 0 && !slices.ContainsFunc(r.entry.Events, unheard) {
			continue
		}
		for _, earlier := range told[r.entry] {
			if r.Told = append(r.Told, earlier.Evidence); earlier.week < r.week && r.item.Time.Sub(earlier.Time) < localjudge.Lately {
				r.Dismissals++
			}
		}
		v := w.Decide(r.Case, r.clues, alertAt)
		if v.Label != mind.Challenged {
			continue
		}
		told[r.entry] = append(told[r.entry], alert{v.Evidence, r.week})
		_, known := alertedIn[r.event]
		switch {
		case r.event != nil && !known:
			if alertedIn[r.event], t.rightAlerts = r.week, t.rightAlerts+1; r.event.Strength == "clear" {
				t.alerted++
			}
		case r.event == nil && !r.arguable:
			t.falseAlerts++
		}
	}
	return t
}
