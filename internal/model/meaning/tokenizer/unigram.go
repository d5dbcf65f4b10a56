package tokenizer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	wordStart      = "▁" // stands for the space before a word
	unknownPenalty = 10  // how far an unknown character scores below the rarest piece
)

// unigram is SentencePiece's tokenizer: each word is cut into the pieces whose
// scores have the highest sum.
type unigram struct {
	ids          map[string]int32
	scores       []float64 // by id
	longestPiece int       // in bytes
	unknown      int32
	unknownScore float64
	characters   charMap
	trims        bool // strips the text before mapping its characters
	dropsSpace   bool // splits at any white space, so none at the end becomes a token
}

func newUnigram(spec, model map[string]gjson.Result, control map[string]int32) (*unigram, error) {
	vocabulary := model["vocab"]
	u := &unigram{
		ids:        make(map[string]int32, strings.Count(vocabulary.Raw, "[")),
		unknown:    int32(model["unk_id"].Int()),
		trims:      spec["normalizer"].Get(`normalizers.#(type=="Strip")`).Exists(),
		dropsSpace: spec["pre_tokenizer"].Get(`pretokenizers.#(type=="WhitespaceSplit")`).Exists(),
	}
	vocabulary.ForEach(func(_, entry gjson.Result) bool {
		entry.ForEach(func(_, part gjson.Result) bool { // a piece, then its score
			if part.Type == gjson.String {
				u.ids[part.Str] = int32(len(u.scores))
				u.longestPiece = max(u.longestPiece, len(part.Str))
			} else {
				u.scores = append(u.scores, part.Num)
				u.unknownScore = min(u.unknownScore, part.Num-unknownPenalty)
			}
			return true
		})
		return true
	})
	for token := range control {
		delete(u.ids, token)
	}
	precompiled := spec["normalizer"]
	if step := precompiled.Get(`normalizers.#(type=="Precompiled")`); step.Exists() {
		precompiled = step
	}
	var err error
	u.characters, err = parseCharMap(precompiled.Get("precompiled_charsmap").Str)
	return u, err
}

func (u *unigram) split(text string, enough int) (ids []int32) {
	if u.trims {
		text = strings.TrimSpace(text)
	}
	text = u.characters.apply(text)
	words := strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' })
	if u.dropsSpace {
		words = strings.FieldsSeq(text)
	}
	for word := range words {
		if ids = append(ids, u.likeliestPieces(wordStart+word)...); len(ids) >= enough {
			return ids
		}
	}
	if !u.dropsSpace && strings.HasSuffix(text, " ") {
		ids = append(ids, u.likeliestPieces(wordStart)...)
	}
	return ids
}

// likeliestPieces is Viterbi's algorithm.
func (u *unigram) likeliestPieces(word string) (ids []int32) {
	type cut struct {
		score   float64
		from    int
		id      int32
		reached bool
	}
	best := make([]cut, len(word)+1) // the best way to reach each byte
	offer := func(from, to int, id int32, score float64) {
		if score += best[from].score; !best[to].reached || score > best[to].score {
			best[to] = cut{score, from, id, true}
		}
	}
	for from, r := range word {
		next := from + utf8.RuneLen(r)
		for to := next; to <= min(len(word), from+u.longestPiece); to++ {
			if id, ok := u.ids[word[from:to]]; ok {
				offer(from, to, id, u.scores[id])
			} else if to == next {
				offer(from, to, u.unknown, u.unknownScore)
			}
		}
	}
	for at := len(word); at > 0; at = best[at].from {
		// A run of unknown characters is one token.
		if id := best[at].id; id != u.unknown || len(ids) == 0 || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids)
	return ids
}
