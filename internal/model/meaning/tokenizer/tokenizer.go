// Package tokenizer turns text into a model's token ids, as Hugging Face's
// tokenizers library does for the WordPiece and Unigram models that we pin.
// It differs in two ways: no text can spell a control token such as [SEP], and
// pieces that tie, as in a row of dashes, may come in another order.
package tokenizer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// mostBytes bounds the work on a huge text. It is far more than a model reads.
const mostBytes = 16 << 10

// A Tokenizer is safe for many goroutines.
type Tokenizer struct {
	// split returns the ids of a text. It may stop once it has enough.
	split      func(text string, enough int) []int32
	start, end int32 // [CLS] and [SEP], or the model's like
}

// Parse reads a tokenizer.json.
func Parse(file string) (*Tokenizer, error) {
	spec := gjson.Parse(file).Map()
	model := spec["model"].Map()
	control := map[string]int32{}
	for _, token := range spec["added_tokens"].Array() {
		control[token.Get("content").Str] = int32(token.Get("id").Int())
	}
	template := spec["post_processor"].Get("single.#.SpecialToken.id").Array()
	if len(template) != 2 {
		return nil, errors.New("the tokenizer has no start and end tokens")
	}
	t := &Tokenizer{start: control[template[0].Str], end: control[template[1].Str]}
	switch kind := model["type"].Str; kind {
	case "WordPiece":
		t.split = newWordPiece(model, control).split
	case "Unigram":
		u, err := newUnigram(spec, model, control)
		if err != nil {
			return nil, err
		}
		t.split = u.split
	default:
		return nil, fmt.Errorf("tokenizers of type %q are not supported", kind)
	}
	return t, nil
}

// One returns at most limit ids: the start token, the text and the end token.
func (t *Tokenizer) One(text string, limit int) []int32 {
	ids := append([]int32{t.start}, t.ids(text, limit-2)...)
	return append(ids, t.end)
}

// Two returns at most limit ids for a pair of texts. The first is cut to fit.
// The second is cut only if it would leave the first less than half the room.
func (t *Tokenizer) Two(first, second string, limit int) []int32 {
	room := limit - 3
	a := t.ids(first, room)
	b := t.ids(second, room-min(len(a), room/2))
	ids := append([]int32{t.start}, a[:min(len(a), room-len(b))]...)
	ids = append(append(ids, t.end), b...)
	return append(ids, t.end)
}

func (t *Tokenizer) ids(text string, limit int) []int32 {
	text = strings.ToValidUTF8(text[:min(len(text), mostBytes)], "\uFFFD")
	ids := t.split(text, limit)
	return ids[:min(len(ids), limit)]
}
