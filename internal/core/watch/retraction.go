package watch

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// DOI returns, in lower case, the DOI in a citation: bare, after "doi:" or in a doi.org address.
func DOI(cite string) (string, bool) {
	if dois := doisIn(cite); len(dois) > 0 {
		return dois[0], true
	}
	return "", false
}

func doisIn(s string) []string {
	var dois []string
	for field := range strings.FieldsSeq(strings.ToLower(s)) {
		if _, path, ok := strings.Cut(field, "doi.org/"); ok {
			field = path[:strings.IndexAny(path+"?", "?#")]
			if unescaped, err := url.PathUnescape(field); err == nil {
				field = unescaped
			}
		}
		field = strings.TrimPrefix(strings.TrimLeft(field, `([<"'“`), "doi:")
		prefix, suffix, _ := strings.Cut(field, "/")
		suffix = strings.TrimRight(suffix, `.,;:!?]>"'”`)
		for strings.HasSuffix(suffix, ")") && strings.Count(suffix, ")") > strings.Count(suffix, "(") {
			suffix = strings.TrimRight(suffix[:len(suffix)-1], ".,;")
		}
		if strings.HasPrefix(prefix, "10.") && len(prefix) >= 7 && strings.Trim(prefix, "0123456789.") == "" && suffix != "" {
			dois = append(dois, prefix+"/"+suffix)
		}
	}
	return dois
}

// A retraction fires on a notice that names this DOI.
type retraction string

func (r retraction) needs() [][]string {
	prefix, _, _ := strings.Cut(string(r), "/")
	terms := text.Terms(prefix)
	return [][]string{slices.Concat(terms, []string{"retract"}), slices.Concat(terms, []string{"withdraw"})}
}

func (retraction) nearly(*cutter) (NearMiss, bool) { return NearMiss{}, false }

// fires gives only the first sentence, since a paper is retracted once.
func (r retraction) fires(cut *cutter) []int {
	title, sentences := cut.r.item.Title, cut.all()
	notice, _ := retracts(sentence{title, text.Tokens(title)})
	cited := false // whether a list of references has begun
	for i, s := range sentences {
		cited = cited || s.wordIn(0, "references bibliography") && (len(s.tokens) == 1 || s.breaksAt(1))
		if !strings.Contains(s.text, "10.") || !slices.Contains(doisIn(s.text), string(r)) {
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
func (r retraction) ownClause(s sentence) sentence {
	if len(doisIn(s.text)) > 1 {
		for part := range strings.SplitSeq(strings.NewReplacer(" but ", "; ", " while ", "; ", " whereas ", "; ").Replace(s.text), "; ") {
			if slices.Contains(doisIn(part), string(r)) {
				return sentence{part, text.Tokens(part)}
			}
		}
	}
	return s
}

// saidAround reads the sentences near the i-th, up to one about another DOI.
// A citation is often cut into several sentences, hence the longer reach back.
func saidAround(sentences []sentence, i int) (says, speaks bool) {
	for _, reach := range [][2]int{{1, 2}, {-1, 5}} {
		for n := 1; n <= reach[1]; n++ {
			j := i + n*reach[0]
			if j < 0 || j >= len(sentences) || len(doisIn(sentences[j].text)) > 0 {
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
func retracts(s sentence) (says, speaks bool) {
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
