package localjudge

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

// Models are the two that the judge runs.
type Models interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	Entail(ctx context.Context, pairs []meaning.Pair) ([]meaning.Odds, error)
}

// The likelihoods from which a pair is stored, and from which the entailment model may read it.
const (
	WorthKeeping = 0.002
	WorthJudging = 0.05
)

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
	Claim       *Claim
	Quote       string
	Clues       []float64
	rarity      float64 // of the words that it, the sentence before it and the title share with the claim
	trigger     string  // the claim's trigger that it is near in meaning, if any
	otherFigure bool
	nearMiss    bool // it is a sentence of a rule's near miss, and trigger is what that would have to mean
}

// Pairs returns a pair for each claim that the item could undercut.
// vectors are those of Cut(it).Texts(), unless the Finder goes by words alone.
func (f *Finder) Pairs(it item.Item, vectors [][]float32) (pairs []mind.Verdict) {
	combiner := fitted().Meaning
	if f.changes == nil {
		combiner = fitted().Words
	}
	for _, leads := range f.Leads(it, vectors) {
		if pair := combiner.Pair(it, leads); pair.Likelihood >= WorthKeeping {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Pair picks the two likeliest of one claim's leads in an item. One often names the subject, and the other has the news.
func (c Combiner) Pair(it item.Item, leads []Lead) mind.Verdict {
	chances := make([]float64, len(leads))
	for i, lead := range leads {
		chances[i] = logistic(c.logOdds(lead.Clues) + lead.Claim.leeway)
		if lead.nearMiss {
			chances[i] = max(chances[i], worthJudgingAfter)
		}
	}
	order := bestFirst(chances, func(chance float64) float64 { return chance })
	likelihood := chances[order[0]]
	for i, lead := range leads {
		if lead.nearMiss {
			order = slices.Insert(slices.DeleteFunc(order, func(j int) bool { return j == i }), 0, i)
		}
	}
	best, found := order[0], &mind.Found{Leeway: leads[0].Claim.leeway, NearMiss: leads[order[0]].nearMiss}
	for _, i := range slices.Sorted(slices.Values(order[:min(2, len(order))])) {
		found.Sentences, found.Rarity = append(found.Sentences, leads[i].Quote), max(found.Rarity, leads[i].rarity)
		found.OtherFigure = found.OtherFigure || leads[i].otherFigure
	}
	found.Trigger = cmp.Or(leads[best].trigger, leads[order[min(1, len(order)-1)]].trigger)
	e := leads[best].Claim.Entry
	return mind.Verdict{
		Evidence: mind.Evidence{
			Key: e.Key, Item: it.ID, Label: mind.Related, Quote: leads[best].Quote, Title: it.Title, Time: it.Time,
			Score: likelihood * mind.WorthReading, // so it is never enough for the brief until a judge has read it
		},
		Wording: e.Wording(), Likelihood: likelihood, Found: found,
	}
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
	reading := watch.Read(it)
	misses := f.index.NearMisses(reading)
	for _, finding := range f.index.Match(reading) {
		if !found[finding.Key].Tripped {
			found[finding.Key] = finding
		}
	}
	for _, c := range f.claims {
		finding := found[c.Entry.Key]
		if leads := r.leads(c, finding, misses[c.Entry.Key]); len(leads) > 0 && !finding.Tripped {
			all = append(all, leads)
		}
	}
	return all
}
