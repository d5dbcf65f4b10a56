package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

// wordPiece is uncased BERT's tokenizer: each word is cut greedily into the
// longest pieces that the vocabulary has.
type wordPiece struct {
	ids          map[string]int32
	unknown      int32
	continuation string // marks a piece that does not start a word
	longestWord  int    // in runes; a longer one is unknown
}

func newWordPiece(model map[string]gjson.Result, control map[string]int32) *wordPiece {
	w := &wordPiece{
		ids:          make(map[string]int32, 1<<15),
		unknown:      control[model["unk_token"].Str],
		continuation: model["continuing_subword_prefix"].Str,
		longestWord:  int(model["max_input_chars_per_word"].Int()),
	}
	for piece, id := range model["vocab"].ForEach {
		w.ids[piece.Str] = int32(id.Num)
	}
	for token := range control {
		delete(w.ids, token)
	}
	return w
}

func (w *wordPiece) split(text string, enough int) (ids []int32) {
	for word := range strings.FieldsSeq(spacedLowerCase(text)) {
		if ids = w.appendWord(ids, word); len(ids) >= enough {
			break
		}
	}
	return ids
}

func (w *wordPiece) appendWord(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.longestWord {
		return append(ids, w.unknown)
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = w.continuation {
		id, size := w.longestPiece(prefix, word)
		if size == 0 {
			return append(ids[:before], w.unknown)
		}
		ids, word = append(ids, id), word[size:]
	}
	return ids
}

func (w *wordPiece) longestPiece(prefix, word string) (id int32, size int) {
	for size = len(word); size > 0; size-- {
		if id, ok := w.ids[prefix+word[:size]]; ok {
			return id, size
		}
	}
	return 0, 0
}

// spacedLowerCase drops accents and invisible characters, and makes each
// punctuation mark and ideograph a word of its own.
func spacedLowerCase(text string) string {
	var b strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			b.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Mn):
		case unicode.IsPunct(r) || (r < utf8.RuneSelf && unicode.IsSymbol(r)) || unicode.Is(ideographs, r):
			b.WriteByte(' ')
			b.WriteRune(r)
			b.WriteByte(' ')
		default:
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return b.String()
}

// ideographs are the blocks that BERT counts as Chinese, which are not quite unicode.Han.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
