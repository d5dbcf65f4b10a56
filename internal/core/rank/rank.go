// Package rank scores texts against a query. The index only says which items
// hold a term, which gives a shortlist; its items are then read and scored.
package rank

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Rarity is BM25's inverse document frequency of a term that holding of total items hold.
func Rarity(holding, total int) float64 {
	return math.Log(1 + (float64(max(total-holding, 0))+0.5)/(float64(holding)+0.5))
}

// mostTerms is how many distinct terms of a query count.
const mostTerms = 256

// A Query is what a search asks for.
type Query struct {
	terms    []string
	rarity   []float64       // of each term, set by Shortlist
	bits     []bits          // of each term
	position map[string]int  // in terms
	pairs    map[[2]int]bool // terms that follow each other
	initials english.Initials
	dates    []Date
	asksWhen bool
	literal  bool // it has only stop words, so they count
}

// Parse reads any text as a query. Nothing in it is syntax.
func Parse(query string) *Query {
	tokens := english.Tokens(query)
	q := &Query{position: map[string]int{}, pairs: map[[2]int]bool{}, dates: datesIn(query)}
	q.literal = !slices.ContainsFunc(tokens, func(t text.Token) bool { return !t.Stop })
	q.asksWhen = len(tokens) > 1 && (tokens[0].Word == "when" || strings.HasPrefix(strings.ToLower(query), "how long"))
	if q.asksWhen {
		for word := range timeWords() {
			q.initials.Add(word)
		}
	}
	previous := -1
	for _, t := range tokens {
		if t.Stop && !q.literal {
			continue
		}
		at, known := q.position[t.Term]
		if !known {
			if at = len(q.terms); at == mostTerms {
				break
			}
			q.position[t.Term], q.terms, q.rarity = at, append(q.terms, t.Term), append(q.rarity, 1)
			q.bits = append(q.bits, bitsOf(t.Term))
		}
		q.initials.Add(t.Term)
		if previous >= 0 && previous != at {
			q.pairs[[2]int{previous, at}] = true
		}
		previous = at
	}
	return q
}

// Unindexed reports whether the query has only words that the index leaves out.
func (q *Query) Unindexed() bool { return q.literal && len(q.terms) > 0 }

// Indexed returns the terms that the index can look up.
func (q *Query) Indexed() []string {
	if q.literal {
		return nil
	}
	return q.terms
}

// matches calls found with the position of each term of the query that t stands for.
func (q *Query) matches(t text.Token, found func(term int)) {
	if t.Term == "" || t.Stop && !q.literal {
		return
	}
	first, second, _ := text.Characters(t.Term)
	if at, ok := q.position[t.Term]; ok {
		found(at)
	}
	if first != "" && second != "" {
		for _, character := range [...]string{first, second} {
			if at, ok := q.position[character]; ok {
				found(at)
			}
		}
	}
}

// A brief item borrows the terms around it, at these shares.
const (
	fromQuestion     = 0.9 // that it follows, and so probably answers
	fromNeighbour    = 0.5 // the two before it and the one after
	fromLaterReply   = 0.35
	fromThread       = 0.25
	overlap          = 0.1 // for a term that it already has
	fromBestInThread = 0.2 // of the gap between their scores
)

const (
	phraseBonus = 0.25 // of the commoner term's rarity
	namedAuthor = 1.5
	toldWhen    = 1.4 // the query asks when, and the item has a word for a time
	onlyAsks    = 0.9
	usualLine   = 20   // terms
	substance   = 0.15 // offsets BM25's liking for a line that says next to nothing
)

// Score gives each reading its score: BM25, with terms borrowed from its
// neighbours and its thread, raised for a phrase, a named author or a named date.
// Nearness in meaning, where it is known, counts as a term does.
func (q *Query) Score(readings []*Reading, unread Crowd) {
	held := q.saturations(readings, unread)
	q.score(readings, held, q.rarity)
	q.addMeaning(readings, held)
}

// score takes how much each reading has of each term, and the terms' weights.
func (q *Query) score(readings []*Reading, held map[*Reading][]float64, weights []float64) {
	threads := map[string][]float64{} // the most that any item of a thread has of each term
	for _, r := range readings {
		if threads[r.Thread] == nil {
			threads[r.Thread] = make([]float64, len(weights))
		}
		for term, amount := range held[r] {
			threads[r.Thread][term] = max(threads[r.Thread][term], amount)
		}
	}
	best := map[string]float64{}
	for _, r := range readings {
		r.Score = q.words(r, held, threads[r.Thread], weights)
		best[r.Thread] = max(best[r.Thread], r.Score)
	}
	for _, r := range readings {
		if r.Brief() && r.Score > 0 {
			r.Score += fromBestInThread * (best[r.Thread] - r.Score)
		}
		r.Score = q.circumstances(r)
	}
}

// saturations gives BM25's weight for how often each reading has each term.
func (q *Query) saturations(readings []*Reading, unread Crowd) map[*Reading][]float64 {
	const k1, b = 1.2, 0.75
	total := float64(1 + unread.length)
	for _, r := range readings {
		total += float64(r.length)
	}
	held := make(map[*Reading][]float64, len(readings))
	for _, r := range readings {
		norm := k1 * (1 - b + b*float64(r.length*(len(readings)+unread.documents))/total)
		amounts := make([]float64, len(q.terms))
		for term, count := range r.counts {
			if slices.Contains(r.inAuthor, term) {
				amounts[term] = 1
			} else {
				amounts[term] = float64(count) * (k1 + 1) / (float64(count) + norm)
			}
		}
		held[r] = amounts
	}
	return held
}

func (q *Query) words(r *Reading, held map[*Reading][]float64, thread, weights []float64) (score float64) {
	amounts := slices.Clone(held[r])
	if r.Brief() {
		borrow := func(from []float64, share float64) {
			for term, amount := range from {
				amounts[term] = max(amounts[term], share*amount) + overlap*min(amounts[term], share*amount)
			}
		}
		if before := r.Before; before != nil {
			if before.asks {
				borrow(held[before], fromQuestion)
			} else {
				borrow(held[before], fromNeighbour)
			}
			borrow(held[before.Before], fromNeighbour)
		}
		if after := r.After; after != nil {
			borrow(held[after], fromNeighbour)
			borrow(held[after.After], fromLaterReply)
		}
		borrow(thread, fromThread)
	}
	for term, amount := range amounts {
		score += weights[term] * amount
	}
	for _, pair := range r.pairs {
		score += phraseBonus * min(q.rarity[pair[0]], q.rarity[pair[1]])
	}
	return score
}

// circumstances weighs who wrote a document, when, and in what manner.
func (q *Query) circumstances(r *Reading) float64 {
	score, near := r.Score, 0.0
	for _, d := range q.dates {
		near = max(near, d.nearness(r.Time))
	}
	if near > 0.1 {
		score = (score + dateWeight*near) * (1 + near)
	}
	if len(r.inAuthor) > 0 {
		score *= namedAuthor
	}
	if r.tellsWhen {
		score *= toldWhen
	}
	if r.Brief() {
		score *= math.Pow(float64(1+r.length)/usualLine, substance)
		if r.asks {
			score *= onlyAsks
		}
	}
	return score
}

// A Document is an item or an entry, as a search sees it.
type Document struct {
	Texts  []string
	Author string
	Thread string
	Time   time.Time
}

// A Reading is what a document has of one query.
type Reading struct {
	Document
	// Before and After are its neighbours in its thread, where those were read.
	Before, After *Reading
	Nearness      *Nearness // nil in a search by words alone, and for a document without vectors
	Score         float64

	counts    []int    // of each term
	pairs     [][2]int // those of the query's that it has
	inAuthor  []int    // terms
	length    int
	asks      bool // it ends with a question
	tellsWhen bool
}

var tokenBuffers = sync.Pool{New: func() any { return new([]text.Token) }}

// Read finds the query's terms in a document.
func (q *Query) Read(d Document) *Reading {
	r := &Reading{Document: d, counts: make([]int, len(q.terms))}
	for _, t := range english.Tokens(d.Author) {
		q.matches(t, func(term int) { r.inAuthor = append(r.inAuthor, term) })
	}
	tokens, _ := tokenBuffers.Get().(*[]text.Token)
	defer tokenBuffers.Put(tokens)
	for _, s := range d.Texts {
		*tokens = q.initials.AppendTokens((*tokens)[:0], s)
		previous, previousAt := 0, -pairReach-1
		for _, t := range *tokens {
			if t.Stop && !q.literal {
				continue
			}
			r.length++
			r.tellsWhen = r.tellsWhen || q.asksWhen && isTimeWord(t)
			q.matches(t, func(term int) {
				r.counts[term]++
				if pair := [2]int{previous, term}; r.length-previousAt <= pairReach && q.pairs[pair] && !slices.Contains(r.pairs, pair) {
					r.pairs = append(r.pairs, pair)
				}
				previous, previousAt = term, r.length
			})
		}
		if end := strings.LastIndexAny(s, ".!?。？"); end >= 0 {
			r.asks = s[end] == '?' || strings.HasPrefix(s[end:], "？")
		}
	}
	return r
}

// pairReach is how far apart two terms may be and still count as a phrase.
const pairReach = 2

// Brief reports whether the document is too short to stand without its thread, as a line of chat is.
func (r *Reading) Brief() bool {
	const longest = 80 // terms
	return r.Thread != "" && r.length <= longest
}

func isTimeWord(t text.Token) bool {
	isYear := len(t.Word) == 4 && "1900" <= t.Word && t.Word < "2100"
	return isYear || timeWords()[t.Term]
}

// timeWords has the terms that place an event in time.
var timeWords = sync.OnceValue(func() map[string]bool {
	terms := map[string]bool{}
	for _, term := range english.Terms(`yesterday today tomorrow tonight ago last next recently week weekend month year
		monday tuesday wednesday thursday friday saturday sunday
		january february march april june july august september october november december`) {
		terms[term] = true
	}
	return terms
})

// longestPassage is the size in bytes past which a quote takes no second sentence.
const longestPassage = 400

// Quote returns the verbatim passage of texts that answers the query best: a
// sentence, or two in a row if the second adds to it. With no term of the query
// in them, it is the longest sentence.
func (q *Query) Quote(texts []string) string {
	const secondSentence = 0.9 // so that one is preferred to two that say no more
	best, bestScore := "", -1.0
	offer := func(passage string, score float64) {
		if score > bestScore || score == bestScore && len(best) < len(passage) && len(passage) <= longestPassage {
			best, bestScore = passage, score
		}
	}
	var tokens []text.Token
	for _, s := range texts {
		spans := english.SentenceSpans(s)
		latest := make([]int, len(q.terms)) // the last sentence with each term, counted from 1
		previous := 0.0
		for i, span := range spans {
			alone, added := 0.0, 0.0
			tokens = q.initials.AppendTokens(tokens[:0], s[span[0]:span[1]])
			for _, t := range tokens {
				q.matches(t, func(term int) {
					if latest[term] != i+1 {
						alone += q.rarity[term]
					}
					if latest[term] < i {
						added += q.rarity[term]
					}
					latest[term] = i + 1
				})
			}
			offer(s[span[0]:span[1]], alone)
			if added > 0 && previous > 0 && span[1]-spans[i-1][0] <= longestPassage {
				offer(s[spans[i-1][0]:span[1]], secondSentence*(previous+added))
			}
			previous = alone
		}
	}
	return best
}

// A Date is a day or a month. What is not known of it is 0.
type Date struct{ year, month, day int }

// DayOf returns the day of a moment, in its own zone.
func DayOf(t time.Time) Date { return Date{t.Year(), int(t.Month()), t.Day()} }

// Terms returns what an item written on d is indexed under. No word looks like them.
func (d Date) Terms() []string {
	var terms []string
	for i, part := range []int{d.year, d.month, d.day} {
		if part > 0 {
			terms = append(terms, "§"+"ymd"[i:i+1]+strconv.Itoa(part))
		}
	}
	return terms
}

func datesIn(query string) (dates []Date) {
	const most = 4
	for _, date := range english.Dates(query) {
		if parts := strings.Split(date, "-"); len(parts) == 3 && len(dates) < most {
			var d Date
			for i, part := range []*int{&d.year, &d.month, &d.day} {
				*part, _ = strconv.Atoi(parts[i]) // an empty part is unknown
			}
			dates = append(dates, d)
		}
	}
	return dates
}

// nearness is 1 for an item written on d. It fades more slowly after d than
// before, since people mostly write of what has just happened.
func (d Date) nearness(written time.Time) float64 {
	const daysBefore, daysAfter = 2, 5
	on := DayOf(written)
	if d.year == 0 {
		d.year = on.year
	}
	first := time.Date(d.year, time.Month(d.month), max(d.day, 1), 0, 0, 0, 0, time.UTC)
	last := first
	if d.day == 0 {
		last = first.AddDate(0, 1, -1)
	}
	day := time.Date(on.year, time.Month(on.month), on.day, 0, 0, 0, 0, time.UTC)
	away := max(0, first.Sub(day).Hours()/24/daysBefore, day.Sub(last).Hours()/24/daysAfter)
	return 1 / (1 + away*away)
}
