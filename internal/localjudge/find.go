package localjudge

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/meaning"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/text"
	"github.com/mindful-harness/mindful-harness/internal/vector"
	"github.com/mindful-harness/mindful-harness/internal/watch"
)

// Models are the two that the judge runs.
type Models interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	Entail(ctx context.Context, pairs []meaning.Pair) ([]meaning.Odds, error)
}

// The likelihoods from which a pair is stored, and from which the entailment model reads it.
const (
	WorthKeeping = 0.001
	WorthJudging = 0.01
)

// An item is weighed against a claim only if the watch relates them, or something in it is this near in meaning.
const leastNearness = 0.3

// changes are ways of saying that something is no longer so, whatever it is. News tends to lie near one of them.
var changes = []string{
	"This has been cancelled.", "It is no longer available.", "The date has been changed.", "The price will go up.",
	"It has been postponed until later.", "We have decided to stop doing this.", "It has been removed and replaced by something else.",
	"This does not work any more.", "We are pleased to announce that it is now available.", "He is leaving the company.",
	"The rules have changed, effective immediately.", "It turned out to be wrong.",
}

// A Finder looks in items for the sentences that are likeliest to undercut some claims.
type Finder struct {
	claims  []*Claim
	index   *watch.Index
	changes [][]float32 // nil if it goes by words alone
}

// NewFinder takes claims that have been weighed. With nil models it goes by words alone.
func NewFinder(ctx context.Context, models Models, claims []*Claim) (f *Finder, err error) {
	f = &Finder{claims: claims}
	queries := make([]watch.Query, len(claims))
	for i, c := range claims {
		queries[i] = c.Entry.Query()
	}
	if f.index = watch.NewIndex(queries); models != nil && len(claims) > 0 {
		f.changes, err = models.Embed(ctx, changes)
	}
	return f, err
}

// A Lead is one sentence set against one claim.
type Lead struct {
	Claim *Claim
	Quote string
	Clues []float64 // those of words, and then any of meaning
}

// Pairs returns, for each claim that the item could undercut, its likeliest sentence.
// vectors are those of Cut(it).Texts(), unless the Finder goes by words alone.
func (f *Finder) Pairs(it item.Item, vectors [][]float32) (pairs []mind.Verdict) {
	combiner := fitted().Meaning
	if f.changes == nil {
		combiner = fitted().Words
	}
	for _, leads := range f.Leads(it, vectors) {
		best, likelihood := Likeliest(leads, combiner)
		if e := best.Claim.Entry; likelihood >= WorthKeeping {
			pairs = append(pairs, mind.Verdict{
				Evidence: mind.Evidence{Key: e.Key, Item: it.ID, Label: mind.Related, Quote: best.Quote, Score: unread(likelihood)},
				Wording:  e.Wording(), Likelihood: likelihood,
			})
		}
	}
	return pairs
}

// unread is the score of a pair that no judge has read, which is never enough for the brief.
func unread(likelihood float64) float64 { return likelihood * mind.WorthReading }

// Likeliest returns the lead that a combiner rates highest, and its chance.
func Likeliest(leads []Lead, c Combiner) (best Lead, chance float64) {
	for _, lead := range leads {
		if p := c.Chance(lead.Clues); p > chance {
			best, chance = lead, p
		}
	}
	return best, chance
}

// Leads returns, for each claim that the item may be about, all its sentences with their clues.
// It passes over a claim whose own rule the item trips, since that has told its holder already.
func (f *Finder) Leads(it item.Item, vectors [][]float32) (all [][]Lead) {
	if len(f.claims) == 0 {
		return nil
	}
	r := f.read(it, vectors)
	if len(r.body) == 0 {
		return nil
	}
	found := map[string]watch.Finding{}
	for _, finding := range f.index.Match(watch.Read(it)) {
		if !found[finding.Key].Tripped {
			found[finding.Key] = finding
		}
	}
	for _, c := range f.claims {
		finding := found[c.Entry.Key]
		if leads := r.leads(c, finding); len(leads) > 0 && !finding.Tripped {
			all = append(all, leads)
		}
	}
	return all
}

// A reading is an item with what its clues need, whatever the claim.
type reading struct {
	title sentence
	body  []sentence
	terms termSet
	gist  []float32 // the mean of the body's vectors
}

type sentence struct {
	quote              string
	terms              termSet
	words              int
	asks, denies       bool
	vector             []float32
	change, changeMean float64 // its nearness to the nearest of changes, and to all
}

func (f *Finder) read(it item.Item, vectors [][]float32) (r reading) {
	cut := Cut(it)
	texts := cut.Texts()
	if len(texts) == 0 || f.changes != nil && len(vectors) != len(texts) {
		return r
	}
	r.terms = termSet{}
	for i, quote := range slices.Concat([]string{cut.Title}, cut.Body) {
		tokens := text.Tokens(texts[i])
		s := sentence{quote: quote, terms: termSet{}, words: len(tokens), asks: strings.ContainsAny(texts[i], "?？"), denies: slices.ContainsFunc(tokens, text.IsNegator)}
		for _, term := range text.Terms(texts[i]) {
			s.terms[term], r.terms[term] = true, true
		}
		if f.changes != nil {
			s.vector, s.change = vectors[i], nearest(vectors[i], f.changes)
			for _, change := range f.changes {
				s.changeMean += vector.Dot(s.vector, change) / float64(len(f.changes))
			}
		}
		r.body = append(r.body, s)
	}
	// The title is quoted only if there is nothing else.
	if r.title = r.body[0]; len(r.body) > 1 {
		r.body, vectors = r.body[1:], vectors[min(1, len(vectors)):]
	}
	if f.changes != nil {
		r.gist = vector.Mean(vectors)
	}
	return r
}

// ClueNames name a Lead's clues. The first WordClues need no model.
var ClueNames = []string{
	"watch", "watch_quoted", "watch_differs", "terms", "terms_in_item", "rare_terms", "rare_terms_around", "rare_terms_in_item", "rarity_around",
	"rarest_around", "outcome_terms", "asks", "denies", "position", "length",
	"near", "near_outcome", "near_title", "near_gist", "near_best", "change", "change_mean", "change_in_title",
}

// WordClues is how many of the clues need no model.
const WordClues = 15

func (r reading) leads(c *Claim, finding watch.Finding) []Lead {
	near, wordings := make([]float64, len(r.body)), 1+len(c.Entry.Cues)
	var nearTitle, nearGist, nearBest float64
	if r.gist != nil {
		for i, s := range r.body {
			near[i] = nearest(s.vector, c.Vectors[:wordings])
		}
		nearTitle, nearGist, nearBest = nearest(r.title.vector, c.Vectors[:wordings]), nearest(r.gist, c.Vectors[:wordings]), slices.Max(near)
	}
	inItem, _ := c.shared(r.terms)
	total := max(c.total, 1e-9)
	if finding.Score == 0 && max(nearTitle, nearBest) < leastNearness && (r.gist != nil || inItem < total/4) {
		return nil
	}
	leads := make([]Lead, len(r.body))
	for i, s := range r.body {
		own, _ := c.shared(s.terms)
		around, rarest := c.shared(s.terms, r.title.terms, r.body[max(i-1, 0)].terms)
		quoted := flag(strings.Contains(finding.Quote, s.quote))
		clues := append(make([]float64, 0, len(ClueNames)),
			finding.Score, finding.Score*quoted, quoted*flag(finding.Differs != ""), s.terms.share(c.terms), r.terms.share(c.terms),
			own/total, around/total, inItem/total, math.Log1p(around), rarest, s.terms.share(c.outcomeTerms),
			flag(s.asks), flag(s.denies), math.Log1p(float64(min(i, 30))), math.Log1p(float64(min(s.words, 40))))
		if r.gist != nil {
			clues = append(clues, near[i], nearest(s.vector, c.Vectors[wordings:]), nearTitle, nearGist, nearBest, s.change, s.changeMean, r.title.change)
		}
		leads[i] = Lead{Claim: c, Quote: s.quote, Clues: clues}
	}
	return leads
}

// nearest returns the greatest similarity of v to any of others, or zero.
func nearest(v []float32, others [][]float32) (best float64) {
	for _, other := range others {
		best = max(best, vector.Dot(v, other))
	}
	return best
}

func flag(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
