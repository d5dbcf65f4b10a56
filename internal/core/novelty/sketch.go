// Package novelty compares each item with a bounded window of earlier ones, and
// groups those that resemble each other into categories. Apart from a
// category's name, all that it keeps is hashes.
package novelty

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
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
	k.tokens = english.AppendTokens(k.tokens[:0], s)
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

// A key is a term's hash in its upper 24 bits, and the term's weight in the rest.
type key uint32

func (k key) term() uint32    { return uint32(k >> 8) }
func (k key) weight() float32 { return float32(k & 0xff) }

// A trace is what the window keeps of an item. Its layout is stored.
type trace struct {
	ID       int64 // 0 in an empty slot
	Turn     int64 // counts up as traces are added
	Written  int64 // Unix seconds
	Identity uint32
	Signer   uint32 // its author, if it has a title too
	Strand   strand
	Keys     [keysKept]key // ascending, then zeros
}

func (t *trace) keys() []key {
	if end := slices.Index(t.Keys[:], 0); end >= 0 {
		return t.Keys[:end]
	}
	return t.Keys[:]
}

// A strand has the hashes by which items are known to be one conversation.
type strand struct {
	Thread  uint32 `json:"thread"`
	Subject uint32 `json:"subject,omitempty"`
}

func (s strand) same(other strand) bool {
	return s.Thread == other.Thread || s.Subject != 0 && s.Subject == other.Subject
}

// hash is FNV-1a. Hashes are stored, so it must not change.
func hash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h
}

func termHash(term string) uint32 { return hash(term) * 2654435761 >> 8 }

// fillerWords turn up in correspondence whatever its subject. The list is a
// language model's recollection of general English, counted from no corpus.
const fillerWords = `hello hi hey dear regards cheers sincerely thank thanks please sorry welcome appreciate wish hope
yes yeah yep ok okay oh wow sure glad happy love like enjoy fun nice good great best better bad fine cool awesome
amazing wonderful lovely super totally definitely absolutely actually probably maybe possible possibly especially
able add agree allow answer appear ask attach become begin believe bring call change check come consider continue
expect feel find follow get give go guess happen hear help include keep know leave let look make mean mention
need note put read remember remind run say see seem send set share show sound start stay suggest take talk tell
think try turn understand update use want wonder work write
bit case example fact idea issue kind lot matter part people person place point problem question reason sort stuff
thing way time moment day week month year today tomorrow yesterday tonight morning afternoon evening ago soon now
monday tuesday wednesday thursday friday saturday sunday weekend mon tue wed thu fri
january february march april june july august september october november december
jan feb mar apr jun jul aug sep oct nov dec
one two three four five first second last next new old recent recently current currently early late later
always sometimes away back down big small little long short important different similar right well real whole
enough far instead together less least several available email mail message`

var filler = sync.OnceValue(func() map[uint32]bool {
	terms := map[uint32]bool{}
	for _, term := range english.Terms(fillerWords) {
		terms[termHash(term)] = true
	}
	return terms
})

// isWord tells a word from a number, an initial, or a piece of an address or of code.
func isWord(line string, t text.Token) bool {
	const joiners = "/@_=\\"
	if first := line[t.Start]; t.End-t.Start < 3 && !isCapital(line[t.End-1]) || t.End-t.Start < 2 || first <= '9' {
		return false
	}
	if t.Start > 0 {
		before := line[t.Start-1]
		if before != ' ' && (strings.IndexByte(joiners, before) >= 0 || before == '.' && !isCapital(line[t.Start])) {
			return false
		}
	}
	if rest := line[t.End:]; len(rest) > 1 && rest[0] != ' ' {
		return strings.IndexByte(joiners, rest[0]) < 0 && !strings.HasPrefix(rest, ":/") && (rest[0] != '.' || rest[1]-'a' >= 26)
	}
	return true
}

func isCapital(c byte) bool { return c-'A' < 26 }

// isGreeting recognises lines such as "Hi Ana," and "Best regards,".
func isGreeting(line string) bool {
	const longest = 30
	line = strings.TrimSpace(line)
	return len(line) <= longest && strings.HasSuffix(line, ",")
}

// subject returns a title without its list tags and prefixes such as "Re:".
func subject(title string) string {
	const longestPrefix = len("Fwd")
	for {
		title = strings.TrimSpace(title)
		if end := strings.IndexByte(title, ']'); end > 0 && title[0] == '[' {
			title = title[end+1:]
		} else if end := strings.IndexByte(title, ':'); end > 0 && end <= longestPrefix {
			title = title[end+1:]
		} else {
			return title
		}
	}
}

// cut shortens s to at most size bytes, at a space if it has one.
func cut(s string, size int) string {
	if len(s) <= size {
		return s
	}
	if space := strings.LastIndexByte(s[:size+1], ' '); space >= 0 {
		return s[:space]
	}
	for size > 0 && !utf8.RuneStart(s[size]) {
		size--
	}
	return s[:size]
}
