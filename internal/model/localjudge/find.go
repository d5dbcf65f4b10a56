package localjudge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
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
		if leads := r.leads(c, finding, misses[c.Entry.Key]); len(leads) > 0 && !finding.Tripped && !c.Entry.WrittenIn.Is(it) {
			all = append(all, leads)
		}
	}
	return all
}

// An item is weighed against a claim only if the watch relates them, something in it is
// this near in meaning or, by words alone, it has this share of the claim's rare words.
const (
	leastNearness = 0.3
	leastShared   = 0.25
)

// How near in meaning a sentence must be to an entry's trigger to be set against it, and to the entry for their figures to be compared.
const (
	nearATrigger = 0.45
	sameSubject  = 0.5
)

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
		tokens := english.Tokens(texts[i])
		s := sentence{quote: quote, terms: termSet{}, words: len(tokens), asks: strings.ContainsAny(texts[i], "?？"), denies: slices.ContainsFunc(tokens, english.IsNegator)}
		for _, term := range english.Terms(texts[i]) {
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

// leads gives each sentence its clues. Their order is that of the weights.
func (r reading) leads(c *Claim, finding watch.Finding, miss english.NearMiss) []Lead {
	near, wordings := make([]float64, len(r.body)), 1+len(c.Entry.Cues)
	triggers := make([]string, len(r.body))
	var nearTitle, nearGist float64
	if r.gist != nil {
		for i, s := range r.body {
			near[i], triggers[i] = nearest(s.vector, c.Vectors[:wordings]), c.triggerNear(s.vector)
		}
		nearTitle, nearGist = nearest(r.title.vector, c.Vectors[:wordings]), nearest(r.gist, c.Vectors[:wordings])
	}
	inItem, _ := c.shared(r.terms)
	total := max(c.total, 1e-9)
	if finding.Score == 0 && miss.Claim == "" && cmp.Or(triggers...) == "" && max(nearTitle, slices.Max(near)) < leastNearness && (r.gist != nil || inItem/total < leastShared) {
		return nil
	}
	leads := make([]Lead, len(r.body))
	for i, s := range r.body {
		around, rarest := c.shared(s.terms, r.title.terms, r.body[max(i-1, 0)].terms)
		rarity, otherAmount, otherDay := math.Log1p(around), c.figures.OtherAmountIn(s.quote), c.figures.OtherDayIn(s.quote)
		clues := []float64{
			// Is it about the same thing?
			finding.Score, inItem / total, rarity, rarest,
			// Does it say otherwise?
			flag(otherAmount), flag(otherDay), flag(s.asks), flag(s.denies),
			// Is it the item's main point?
			math.Log1p(float64(min(i, 30))), math.Log1p(float64(min(s.words, 40))),
		}
		if r.gist != nil {
			clues = append(clues, near[i], nearest(s.vector, c.Vectors[wordings:]), nearTitle, nearGist, s.change, s.changeMean, r.title.change)
		} else {
			own, _ := c.shared(s.terms)
			clues = append(clues, own/total, finding.Score*flag(strings.Contains(finding.Quote, s.quote)))
		}
		leads[i] = Lead{Claim: c, Quote: s.quote, Clues: clues, rarity: rarity, trigger: triggers[i], otherFigure: (otherAmount && c.figures.Priced() || otherDay) && near[i] >= sameSubject}
		if slices.Contains(miss.Sentences, s.quote) {
			leads[i].nearMiss, leads[i].trigger, leads[i].otherFigure = true, miss.Claim, miss.Amount
		}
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

// A Claim is an entry as the first pass looks for it.
type Claim struct {
	Entry   mind.Entry
	Vectors [][]float32 // of ClaimTexts, or nil to go by words alone

	rarity   map[string]float64 // of each of its terms
	terms    []string
	total    float64 // of rarity
	leeway   float64 // in log-odds
	figures  english.Figures
	triggers []string
}

// ClaimTexts returns what to embed of an entry: its value, its cues, and then its outcomes.
func ClaimTexts(e mind.Entry) []string { return slices.Concat([]string{e.Value}, e.Cues, e.Outcomes()) }

// Weigh finds out how rare the claim's terms are among the items. A rare
// name that a passage shares is strong evidence of the same subject.
func (c *Claim) Weigh(items int, holding func(term string) (int, error)) error {
	// A Mind with few items says little about rarity, so it starts from some imagined ones.
	const imagined, imaginedHolding = 300, 1
	c.terms, c.rarity, c.total = tellingTerms(c.Entry.Value), map[string]float64{}, 0
	for _, term := range c.terms {
		n, err := holding(term)
		if err != nil {
			return err
		}
		c.rarity[term] = math.Log(float64(items+imagined) / float64(n+imaginedHolding))
		c.total += c.rarity[term]
	}
	// Among a few items a passage has few chances to resemble the claim by accident, so each resemblance counts for more.
	const fewItems, mostLeeway = 40, 3
	c.leeway = min(max(0, math.Log(fewItems/float64(max(items, 1)))), mostLeeway)
	c.figures, c.triggers = english.FiguresOf(c.Entry.Value), c.Entry.NeedsJudgement()
	return nil
}

// tellingTerms returns a text's distinct terms, without the name of a currency, which any two prices share.
func tellingTerms(s string) []string {
	terms := slices.Compact(slices.Sorted(slices.Values(english.Terms(s))))
	for _, q := range english.Quantities(s) {
		if q.IsMoney() {
			currency := english.Terms(s[q.Start:q.End])
			terms = slices.DeleteFunc(terms, func(term string) bool {
				return slices.Contains(currency, term) && !strings.ContainsAny(term, "0123456789")
			})
		}
	}
	return terms
}

// shared returns the sum and the greatest of the rarities of the claim's terms that any of the sets has.
func (c *Claim) shared(sets ...termSet) (sum, greatest float64) {
	for _, term := range c.terms {
		if slices.ContainsFunc(sets, func(set termSet) bool { return set[term] }) {
			sum, greatest = sum+c.rarity[term], max(greatest, c.rarity[term])
		}
	}
	return sum, greatest
}

// triggerNear returns the trigger that is nearest to a sentence, if any is near.
func (c *Claim) triggerNear(sentence []float32) (trigger string) {
	least := nearATrigger
	for i, v := range c.Vectors[len(c.Vectors)-len(c.triggers):] {
		if near := vector.Dot(sentence, v); near >= least {
			trigger, least = c.triggers[i], near
		}
	}
	return trigger
}

type termSet map[string]bool
