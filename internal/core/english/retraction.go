package english

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A retraction fires on a notice that names this DOI.
type retraction string

// Retraction returns the pattern of a notice that retracts the paper with a DOI.
func Retraction(doi string) Pattern { return retraction(doi) }

func (r retraction) Needs() [][]string {
	prefix, _, _ := strings.Cut(string(r), "/")
	terms := Terms(prefix)
	return [][]string{slices.Concat(terms, []string{"retract"}), slices.Concat(terms, []string{"withdraw"})}
}

func (retraction) Nearly(Text) (NearMiss, bool) { return NearMiss{}, false }

// Find gives only the first sentence, since a paper is retracted once.
func (r retraction) Find(in Text) []int {
	title, sentences := in.Title(), make([]Sentence, in.Len())
	for i := range sentences {
		sentences[i] = in.Sentence(i)
	}
	notice, _ := retracts(Sentence{title, Tokens(title)})
	cited := false // whether a list of references has begun
	for i, s := range sentences {
		cited = cited || s.wordIn(0, "references bibliography") && (len(s.tokens) == 1 || s.breaksAt(1))
		if !strings.Contains(s.text, "10.") || !slices.Contains(text.DOIs(s.text), string(r)) {
			continue
		}
		if says, speaks := retracts(r.ownClause(s)); speaks {
			if says {
				return []int{i}
			}
			continue
		}
		if cited || slices.ContainsFunc(s.tokens, func(t text.Token) bool { return text.Among(t.Term, "cite see unaffect stand") }) {
			continue
		}
		if says, speaks := saidAround(sentences, i); says || notice && !speaks {
			return []int{i}
		}
	}
	return nil
}

// ownClause returns the part of s that names the DOI, if s contrasts several.
func (r retraction) ownClause(s Sentence) Sentence {
	if len(text.DOIs(s.text)) > 1 {
		for part := range strings.SplitSeq(strings.NewReplacer(" but ", "; ", " while ", "; ", " whereas ", "; ").Replace(s.text), "; ") {
			if slices.Contains(text.DOIs(part), string(r)) {
				return Sentence{part, Tokens(part)}
			}
		}
	}
	return s
}

// saidAround reads the sentences near the i-th, up to one about another DOI.
// A citation is often cut into several sentences, hence the longer reach back.
func saidAround(sentences []Sentence, i int) (says, speaks bool) {
	for _, reach := range [][2]int{{1, 2}, {-1, 5}} {
		for n := 1; n <= reach[1]; n++ {
			j := i + n*reach[0]
			if j < 0 || j >= len(sentences) || len(text.DOIs(sentences[j].text)) > 0 {
				break
			}
			if says, speaks = retracts(sentences[j]); speaks {
				return says, true
			}
		}
	}
	return false, false
}

// retracts reports whether s says that something is retracted, and whether it speaks of that at all.
func retracts(s Sentence) (says, speaks bool) {
	for i, t := range s.tokens {
		if !s.wordIn(i, "retract retracts retracted retracting retraction withdrawn") || s.token(i+1).Word == "watch" {
			continue
		}
		speaks = true
		supposed := s.wordIn(i-1, "if whether") || s.wordIn(i-2, "should may might could") ||
			strings.HasSuffix(s.text, "?") || t.Word == "retraction" && s.wordIn(i+1, "rate rates policy")
		says = says || !supposed && !s.negated(i, i)
	}
	return says, speaks
}
