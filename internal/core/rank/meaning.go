package rank

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
)

const (
	// NearEnough is the nearness from which an item is a result though it has no word of the query.
	NearEnough = 0.35

	byChance      = 0.2 // the nearness that unrelated texts can have, which counts for nothing
	meaningWeight = 2.5 // of nearness beyond that, where the best score by words is 1
	mostOfQuery   = 0.7 // of its terms' rarity
)

// A Nearness says how near an item is to a query in meaning.
type Nearness struct {
	Value float64 // at most 1
	Row   int     // the nearest of its vectors
}

// NearnessOf averages the nearness of an item's nearest row and that of all its rows together. It is nil without rows.
func NearnessOf(query []float32, rows [][]float32) *Nearness {
	if len(rows) == 0 {
		return nil
	}
	nearest := Nearness{Value: -1}
	for i, row := range rows {
		if similarity := vector.Dot(query, row); similarity > nearest.Value {
			nearest = Nearness{similarity, i}
		}
	}
	if len(rows) > 1 && slices.Equal(rows[0], rows[1]) { // the first sentence stands in for a subject line
		rows = rows[1:]
	}
	nearest.Value = (nearest.Value + vector.Dot(query, vector.Mean(rows))) / 2
	return &nearest
}

// addMeaning scores readings again, with nearness as one more term, once they have been scored by words.
func (q *Query) addMeaning(readings []*Reading, held map[*Reading][]float64) {
	var bestScore, nearest float64
	for _, r := range readings {
		if bestScore = max(bestScore, r.Score); r.Nearness != nil {
			nearest = max(nearest, r.Nearness.Value-byChance)
		}
	}
	if nearest == 0 {
		return
	}
	bestScore = cmp.Or(bestScore, 1)
	for _, r := range readings {
		// Without vectors, a document is taken to be as near as its words suggest, so that it keeps its place.
		amount := nearest * r.Score / bestScore
		if r.Nearness != nil {
			amount = max(0, r.Nearness.Value-byChance)
		}
		held[r] = append(held[r], amount)
	}
	exact := q.exactMatches(readings)
	q.score(readings, held, append(slices.Clone(q.rarity), meaningWeight*bestScore))
	lead := slices.MaxFunc(readings, byScore).Score
	for _, r := range exact {
		r.Score += lead
	}
}

func byScore(a, b *Reading) int { return cmp.Compare(a.Score, b.Score) }

// exactMatches returns the best readings by words, for as long as they have most of the query.
// They stay first, since embeddings hardly tell one name or number from another.
func (q *Query) exactMatches(readings []*Reading) []*Reading {
	best := slices.SortedStableFunc(slices.Values(readings), func(a, b *Reading) int { return byScore(b, a) })
	if end := slices.IndexFunc(best, func(r *Reading) bool { return !q.MostlyIn(r) }); end >= 0 {
		return best[:end]
	}
	return best
}

// MostlyIn reports whether a document has most of the query's terms, with rare ones counting for more.
func (q *Query) MostlyIn(r *Reading) bool {
	var has, all float64
	for term, rarity := range q.rarity {
		if all += rarity; r.counts[term] > 0 || slices.Contains(r.inAuthor, term) {
			has += rarity
		}
	}
	return has > 0 && has >= mostOfQuery*all
}

// HasSubject reports whether the query has more than stop words, and so something to mean.
func (q *Query) HasSubject() bool { return !q.literal }

// MayName reports whether a query has a word that could be a name.
func MayName(query string) bool {
	return slices.ContainsFunc(english.Tokens(query), func(t text.Token) bool { return couldBeName(query, t) })
}

func couldBeName(query string, t text.Token) bool {
	initial, _ := utf8.DecodeRuneInString(query[t.Start:])
	return !t.Stop && unicode.IsUpper(initial)
}

// WithoutAuthors returns a query without the names of some authors, unless it has nothing else.
// Words find what a person wrote. An embedding would find those who mention them, whatever about.
func WithoutAuthors(query string, authors []string) string {
	names := english.Terms(strings.Join(authors, " "))
	var rest strings.Builder
	from := 0
	for _, t := range english.Tokens(query) {
		if t.Start >= from && couldBeName(query, t) && slices.Contains(names, t.Term) {
			rest.WriteString(query[from:t.Start])
			from = t.End
		}
	}
	if rest.WriteString(query[from:]); !Parse(rest.String()).HasSubject() {
		return query
	}
	return rest.String()
}
