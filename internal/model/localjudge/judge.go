package localjudge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

const (
	longestSentence = 45 // words that the entailment model reads

	// The log-odds of a first reading below which a pair is harmless, and from which it gets a second and may alert.
	harmless         = -2
	worthAnotherLook = 3

	// An entry whose subject comes up all the time would use up the model's time, so after a few pairs it needs likelier ones.
	fewPairs          = 4
	worthJudgingAfter = 0.1

	// What counts for and against a passage, in log-odds.
	otherFigureBonus   = 1   // models are poor at numbers, so code compares them
	leewayKept         = 0.5 // of the first pass's, for a small Mind
	olderPenalty       = 0.5 // its holder may have known it when they wrote the entry
	alreadyReadPenalty = 2   // and if the Mind had it too, they were shown it then
	dismissalPenalty   = 0.7 // the judge has lately been wrong about this entry; half as much again if repeatedly

	// The least log-odds of a rule's near miss that the model has borne out.
	amountBorneOut = 0.5
	phraseBorneOut = -1

	// AlertAt is the score from which a verdict opens an alert.
	AlertAt = 0.4

	// Lately is how far back a Case's counts go.
	Lately = 90 * 24 * time.Hour
)

// A Case is a pair to judge, with what is known of its entry.
type Case struct {
	Entry      mind.Entry
	Pair       mind.Verdict
	Told       []mind.Evidence // the entry's challenges so far
	Dismissals int             // how many of those its holder has lately dismissed
	Judged     int             // how many of the entry's pairs have lately come before a judge
}

// WorthReading reports whether the entailment model should read the case.
func (c Case) WorthReading() bool {
	return c.Pair.Likelihood >= worthJudgingAfter || c.Pair.Likelihood >= WorthJudging && c.Judged < fewPairs
}

// Judge has the entailment model, which is called name, read each case.
func Judge(ctx context.Context, models Models, name string, cases []Case) ([]mind.Verdict, error) {
	var verdicts []mind.Verdict
	var read []Case
	for _, c := range cases {
		if c.WorthReading() {
			read = append(read, c)
			continue
		}
		c.Pair.Stage, c.Pair.Judge = mind.JudgedLocally, mind.LocalJudge(firstPass)
		verdicts = append(verdicts, c.Pair)
	}
	clues, err := SecondPass(ctx, models, read)
	if err != nil {
		return nil, err
	}
	for i, c := range read {
		v := fitted().Decide(c, clues[i], AlertAt)
		if v.Judge = mind.LocalJudge(name); v.Label == mind.Challenged {
			if err := explain(ctx, models, c.Entry, &v); err != nil {
				return nil, err
			}
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

// firstPass names the judge of a pair that the entailment model did not read.
const firstPass = "first pass"

// SecondPass returns each case's clues. Two are the
// log-odds that the passage contradicts the entry's lasting, and the entry as it stands. The third is how rare
// the words are that they share, since such models find contradictions between texts about different things.
func SecondPass(ctx context.Context, models Models, cases []Case) ([][]float64, error) {
	ends, err := ask(ctx, models, cases, func(i int) string { return lasting(cases[i].Entry) }, contradiction)
	if err != nil {
		return nil, err
	}
	met, err := ask(ctx, models, cases, func(i int) string { return cases[i].Pair.Found.Trigger }, entailment)
	if err != nil {
		return nil, err
	}
	denies, err := ask(ctx, models, cases, func(i int) string {
		if ends[i] < worthAnotherLook {
			return ""
		}
		return cases[i].Entry.Value
	}, contradiction)
	clues := make([][]float64, len(cases))
	for i := range denies {
		found := cases[i].Pair.Found
		found.BorneOut = found.NearMiss && met[i] >= worthAnotherLook
		// To meet one of the entry's own triggers is as good as to contradict it. News of a
		// coming change agrees with the entry as it stands, so agreement there counts for nothing.
		clues[i] = []float64{max(ends[i], met[i]), max(denies[i], met[i], 0), found.Rarity}
	}
	return clues, err
}

// lasting says what holding an entry implies. "The fee will rise" does not contradict "The fee is $25", but it does contradict this.
func lasting(e mind.Entry) string {
	return strings.TrimRight(e.Value, ".!") + ", and that will not change."
}

func contradiction(o meaning.Odds) float64 { return logOdds(o.Contradicts) }
func entailment(o meaning.Odds) float64    { return logOdds(o.Entails) }

// ask sets each case's passage against a hypothesis, unless that is empty, and returns one measure of the answers.
func ask(ctx context.Context, models Models, cases []Case, hypothesis func(i int) string, measure func(meaning.Odds) float64) ([]float64, error) {
	var pairs []meaning.Pair
	var asked []int
	for i, c := range cases {
		if h := hypothesis(i); h != "" {
			pairs, asked = append(pairs, meaning.Pair{Premise: premise(c.Pair.Title, c.Pair.Found.Sentences...), Hypothesis: h}), append(asked, i)
		}
	}
	odds, err := models.Entail(ctx, pairs)
	if err != nil {
		return nil, err
	}
	measures := slices.Repeat([]float64{math.Inf(-1)}, len(cases))
	for at, i := range asked {
		measures[i] = measure(odds[at])
	}
	return measures, nil
}

// Decide turns a case's clues into a verdict.
func (w Weights) Decide(c Case, clues []float64, alertAt float64) mind.Verdict {
	v, odds := c.Pair, w.Verdict.logOdds(clues)+leewayKept*c.Pair.Found.Leeway
	if v.Found.OtherFigure && clues[0] >= worthAnotherLook {
		odds += otherFigureBonus
	}
	// The holder's own rule says that this matters, however few words it shares with the entry. Code has
	// checked an amount, so that alerts. Words that merely stand in one sentence only earn a place in the brief.
	if v.Found.BorneOut && v.Found.OtherFigure {
		odds = max(odds, amountBorneOut)
	} else if v.Found.BorneOut {
		odds = max(odds, phraseBorneOut)
	}
	if v.Predates(c.Entry) && v.Found.AlreadyRead {
		odds -= alreadyReadPenalty
	} else if v.Predates(c.Entry) {
		odds -= olderPenalty
	}
	odds -= dismissalPenalty * min(float64(c.Dismissals), 1.5)
	v.Stage, v.Label, v.Score = mind.JudgedLocally, mind.Related, logistic(odds)
	if clues[0] < harmless {
		v.Score *= mind.WorthReading // words in common are no reason to read what agrees with the entry
	}
	states := slices.ContainsFunc(v.Found.Sentences, func(sentence string) bool { return !english.Asks(sentence) })
	if v.Score >= alertAt && clues[0] >= worthAnotherLook && states {
		v.Label = mind.Challenged
	}
	isNews := func(sentence string) bool {
		as := v.Evidence
		as.Quote = sentence
		return !slices.ContainsFunc(c.Told, as.Retells)
	}
	if !slices.ContainsFunc(v.Found.Sentences, isNews) {
		v.Label = mind.Retold
	}
	return v
}

// premise puts the subject line before the sentences, since it often says what "it" is.
func premise(title string, sentences ...string) string {
	var words []string
	if title = subject(title); title != "" && subject(sentences[0]) != title {
		words = append(words, firstWords(title)+".")
	}
	for _, sentence := range sentences {
		words = append(words, firstWords(forModel(sentence)))
	}
	return strings.Join(words, " ")
}

func firstWords(s string) string {
	words := strings.Fields(s)
	return strings.Join(words[:min(len(words), longestSentence)], " ")
}

const (
	mostOutcomesRead = 6
	clearLead        = 2 // in log-odds, of one outcome over the next
)

// explain finds which of a challenge's sentences decides it, and which outcome that points to.
func explain(ctx context.Context, models Models, e mind.Entry, v *mind.Verdict) error {
	if sentences := v.Found.Sentences; len(sentences) > 1 && !v.Found.NearMiss {
		pairs := make([]meaning.Pair, len(sentences))
		for i, sentence := range sentences {
			pairs[i] = meaning.Pair{Premise: premise(v.Title, sentence), Hypothesis: lasting(e)}
		}
		odds, err := models.Entail(ctx, pairs)
		if err != nil {
			return err
		}
		// A subject line can make both contradict, and then the first pass's choice stands.
		if order := bestFirst(odds, contradiction); contradiction(odds[order[0]])-contradiction(odds[order[1]]) >= clearLead/2 {
			v.Quote = sentences[order[0]]
		}
	}
	var err error
	v.PointsTo, err = outcomeOf(ctx, models, premise(v.Title, v.Quote), e)
	return err
}

// outcomeOf returns the alternative or trigger that follows from a premise, or fits it clearly
// better than the others do. To name none is better than to name the wrong one.
func outcomeOf(ctx context.Context, models Models, premise string, e mind.Entry) (string, error) {
	var pairs []meaning.Pair
	for _, outcome := range e.Outcomes() {
		pairs = append(pairs, meaning.Pair{Premise: premise, Hypothesis: outcome})
	}
	odds, err := models.Entail(ctx, pairs[:min(len(pairs), mostOutcomesRead)])
	if len(odds) < 2 || err != nil {
		return "", err
	}
	order := bestFirst(odds, entailment)
	best, next := odds[order[0]], odds[order[1]]
	if entailment(best) > 0 || best.Entails > best.Contradicts && entailment(best)-entailment(next) >= clearLead {
		return pairs[order[0]].Hypothesis, nil
	}
	return "", nil
}

// bestFirst returns the positions of all, in falling order of a measure.
func bestFirst[T any](all []T, measure func(T) float64) []int {
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(measure(all[b]), measure(all[a])) })
	return order
}
