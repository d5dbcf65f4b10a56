package localjudge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/meaning"
	"github.com/mindful-harness/mindful-harness/internal/mind"
)

const (
	longestSentence = 45 // words that the entailment model reads

	// Log-odds: those of a first reading from which a pair gets a second and may alert, and those of a reading that is left out.
	worthAnotherLook = 3
	unasked          = -6

	// What counts against a passage, in log-odds. Neither is enough to silence a plain contradiction.
	olderPenalty     = 0.5 // its holder may have known it when they wrote the entry
	dismissalPenalty = 0.5 // the judge has lately been wrong about this entry; half as much again if repeatedly

	// DismissalsLast is how long a dismissal makes the judge more careful.
	DismissalsLast = 90 * 24 * time.Hour
)

// A Case is a pair to judge, with what is known of its entry.
type Case struct {
	Entry      mind.Entry
	Pair       mind.Verdict
	Told       []mind.Evidence // the entry's challenges so far
	Dismissals int             // how many of those its holder has lately dismissed
}

// Judge has the entailment model, which is called name, read each case.
func Judge(ctx context.Context, models Models, name string, cases []Case) ([]mind.Verdict, error) {
	clues, err := SecondPass(ctx, models, cases)
	if err != nil {
		return nil, err
	}
	verdicts := make([]mind.Verdict, len(cases))
	for i, c := range cases {
		verdicts[i] = fitted().Decide(c, clues[i])
		if verdicts[i].Judge = mind.LocalJudge(name); verdicts[i].Label == mind.Challenged {
			if err := explain(ctx, models, c.Entry, &verdicts[i]); err != nil {
				return nil, err
			}
		}
	}
	return verdicts, nil
}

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
		// To meet one of the entry's own triggers is as good as to contradict it.
		clues[i] = []float64{max(ends[i], met[i]), max(denies[i], met[i]), cases[i].Pair.Found.Rarity}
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
	measures := slices.Repeat([]float64{unasked}, len(cases))
	for at, i := range asked {
		measures[i] = measure(odds[at])
	}
	return measures, nil
}

// Decide turns a case's clues into a verdict.
func (w Weights) Decide(c Case, clues []float64) mind.Verdict {
	v, odds := c.Pair, w.Verdict.logOdds(clues)
	if v.Predates(c.Entry) {
		odds -= olderPenalty
	}
	odds -= dismissalPenalty * min(float64(c.Dismissals), 1.5)
	v.Stage, v.Label, v.Score = mind.JudgedLocally, mind.Related, logistic(odds)
	if v.Score >= w.AlertAt && clues[0] >= worthAnotherLook {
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
