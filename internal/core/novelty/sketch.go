package novelty

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

const (
	keysKept   = 32
	titleBytes = 200
	leadBytes  = 900 // of an item's own text: its opening says what it is about

	titleWeight = 60
	leadWeight  = 40 // falls to half by the end of the lead
	againWeight = 15 // for each further use
	mostWeight  = 120
)

// A Sketch is an item's leading words.
type Sketch struct {
	trace
	words []word // one for each key
}

type word struct {
	written string
	key     key
	place   int32 // counted in words, with a gap wherever more than a space divides two
}

// A sketcher gathers the words of one item.
type sketcher struct {
	tokens []text.Token
	words  []word
	author []uint32
	seen   [1024]uint16 // open addressing: a position in words, plus one
	place  int32
}

var sketchers = sync.Pool{New: func() any { return new(sketcher) }}

// Draw sketches an item's title and the opening of its own words. It returns
// nil if there are none. It is safe for many goroutines.
func Draw(it item.Item, own []string) *Sketch {
	if len(own) == 0 {
		return nil
	}
	k := sketchers.Get().(*sketcher)
	defer k.release()
	for _, t := range k.read(cut(it.Author, titleBytes)) {
		k.author = append(k.author, termHash(t.Term))
	}
	s := &Sketch{trace: trace{Written: it.Time.Unix(), Identity: hash(it.Identity)}}
	s.Strand.Thread = hash(cmp.Or(it.Thread, it.Identity))
	if title := subject(cut(it.Title, titleBytes)); title != "" {
		k.add(title, titleWeight)
		s.Strand.Subject = hash(strings.ToLower(title))
		if it.Author != "" {
			s.Signer = hash(it.Author)
		}
	}
	if own[0] == strings.TrimSpace(it.Title) {
		own = own[1:]
	}
	k.addLead(own)
	if s.words = k.weightiest(); len(s.words) == 0 {
		return nil
	}
	for i, w := range s.words {
		s.Keys[i] = w.key
	}
	return s
}

func (k *sketcher) release() {
	*k = sketcher{tokens: k.tokens[:0], words: k.words[:0], author: k.author[:0]}
	sketchers.Put(k)
}

func (k *sketcher) read(s string) []text.Token {
	k.tokens = text.AppendTokens(k.tokens[:0], s)
	return k.tokens
}

func (k *sketcher) addLead(own []string) {
	left := leadBytes
	for _, stretch := range own {
		for line := range strings.Lines(stretch) {
			if line = cut(line, left); !isGreeting(line) {
				k.add(line, leadWeight*key(leadBytes+left)/(2*leadBytes))
			}
			if left -= len(line); left < utf8.UTFMax || line == "" {
				return
			}
		}
	}
}

func (k *sketcher) add(line string, weight key) {
	end := -2
	for _, t := range k.read(line) {
		if k.place++; t.Start > end+1 || t.Start == end+1 && line[end] != ' ' {
			k.place++
		}
		end = t.End
		if t.Stop || !isWord(line, t) {
			continue
		}
		term := termHash(t.Term)
		at := term % uint32(len(k.seen))
		for k.seen[at] != 0 && k.words[k.seen[at]-1].key.term() != term {
			at = (at + 1) % uint32(len(k.seen))
		}
		if k.seen[at] != 0 {
			if w := &k.words[k.seen[at]-1]; w.key&0xff+againWeight <= mostWeight {
				w.key += againWeight
			}
		} else if !filler()[term] && !slices.Contains(k.author, term) {
			k.words = append(k.words, word{line[t.Start:t.End], key(term<<8) | weight, k.place})
			k.seen[at] = uint16(len(k.words))
		}
	}
}

// weightiest returns the words to keep, in the order of their keys.
func (k *sketcher) weightiest() []word {
	var room [256]uint64
	order := room[:0] // a sort key above a position in words
	for i, w := range k.words {
		order = append(order, uint64(0xff-w.key&0xff)<<16|uint64(i))
	}
	if len(order) > keysKept {
		slices.Sort(order)
		order = order[:keysKept]
	}
	for i, o := range order {
		order[i] = uint64(k.words[uint16(o)].key)<<16 | o&0xffff
	}
	slices.Sort(order)
	kept := make([]word, len(order))
	for i, o := range order {
		kept[i] = k.words[uint16(o)]
	}
	return kept
}
