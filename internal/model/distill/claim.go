package distill

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A claim is one thing that the distiller said, in the form in which every check takes it.
type claim struct {
	label     string // for a person
	key       string // of the entry that it is about, if any
	quote     string
	quoteless bool     // it says that there is nothing to quote
	asserts   []string // the model's own statements
	broken    error    // the lock that it breaks

	kind string // with said, what the verifier is shown
	said any
	keep func(r *Result, quote string)
}

func (c claim) rejected(at Stage, reason string) Rejection {
	return Rejection{Stage: at, Claim: opening(c.label, headingSize), Quote: opening(c.quote, headingSize), Reason: opening(reason, headingSize)}
}

func claimsIn(r reading, related []mind.Entry) (claims []claim) {
	for _, d := range r.Distinctions {
		c := claim{
			label: "distinction: " + d.Text, quote: d.Quote, asserts: []string{d.Text}, kind: "distinction", said: d,
			keep: func(r *Result, quote string) { r.Distinctions = append(r.Distinctions, Distinction{d.Text, quote}) },
		}
		claims = append(claims, c.needing(d.Text))
	}
	for _, v := range r.Verdicts {
		claims = append(claims, verdictClaim(v, related))
	}
	for _, a := range r.Answers {
		claims = append(claims, answerClaim(a, related))
	}
	for _, p := range r.Proposals {
		claims = append(claims, proposalClaim(p, related))
	}
	return claims
}

func (c claim) needing(text string) claim {
	if c.broken == nil && strings.TrimSpace(text) == "" {
		c.broken = errors.New("it has no text")
	}
	return c
}

func find(entries []mind.Entry, key string) (mind.Entry, bool) {
	if i := slices.IndexFunc(entries, func(e mind.Entry) bool { return e.Key == key }); i >= 0 {
		return entries[i], true
	}
	return mind.Entry{}, false
}

func verdictClaim(v saidVerdict, related []mind.Entry) claim {
	e, shown := find(related, v.Key)
	if v.Stance == Unrelated {
		v.Quote, v.Revision = "", nil
	}
	revision := v.Revision.draft()
	c := claim{
		label: fmt.Sprintf("%s %s: %s", strings.ReplaceAll(string(v.Stance), "_", " "), v.Key, v.Reason),
		key:   v.Key, quote: v.Quote, quoteless: v.Stance == Unrelated, asserts: []string{v.Reason}, kind: "verdict", said: v,
		keep: func(r *Result, quote string) {
			r.Verdicts = append(r.Verdicts, Verdict{Key: v.Key, Base: e.Revision, Stance: v.Stance, Quote: quote, Reason: v.Reason, Revision: revision})
		},
	}
	switch {
	case !shown:
		c.broken = errors.New("the model was shown no entry with that key")
	case e.Kind == mind.Question && v.Stance != Unrelated:
		c.broken = errors.New("a question is answered, not judged")
	case v.Stance == TriggerMet && len(e.ReviseIf)+len(e.Tripwires()) == 0:
		c.broken = errors.New("the entry has no trigger")
	case revision != nil:
		c.asserts = append(c.asserts, v.Revision.Value)
		_, c.broken = mind.Propose(e, *revision, mind.Mark{})
	}
	return c
}

func answerClaim(a saidAnswer, related []mind.Entry) claim {
	e, shown := find(related, a.Key)
	c := claim{
		label: fmt.Sprintf("answer to %s: %s", a.Key, a.Text), key: a.Key, quote: a.Quote, asserts: []string{a.Text}, kind: "answer", said: a,
		keep: func(r *Result, quote string) {
			r.Answers = append(r.Answers, Answer{Key: a.Key, Base: e.Revision, Text: a.Text, Quote: quote})
		},
	}
	if !shown || e.Kind != mind.Question {
		c.broken = errors.New("the model was shown no question with that key")
	}
	return c.needing(a.Text)
}

func proposalClaim(p saidProposal, related []mind.Entry) claim {
	kind, err := mind.ParseKind(strings.TrimSpace(string(p.Kind)))
	label := fmt.Sprintf("%s: %s", p.Kind, p.Text)
	if p.Kind, p.Key = kind, strings.TrimSpace(p.Key); !kind.Conditional() {
		p.Key = ""
	}
	if e, held := find(related, p.Key); held && e.Kind.Claims() {
		return verdictClaim(p.against(e), related)
	}
	if kind.Conditional() {
		p.Key = slug(p.Key)
	}
	c := claim{
		label: label, quote: p.Quote, asserts: []string{p.Text, p.Framing, p.Enables}, kind: "new entry", said: p,
		keep: func(r *Result, quote string) {
			r.Proposals = append(r.Proposals, Proposal{Kind: kind, Key: p.Key, Draft: p.draft(), Quote: quote})
		},
	}
	if kind == mind.Question { // it asserts nothing
		c.asserts = nil
	}
	if err != nil || kind == mind.Decision {
		c.broken = errors.New("a model proposes only in the seven categories")
		return c
	}
	_, c.broken = mind.Apply(nil, mind.Change{Action: mind.Hold, Kind: kind, Key: "new", Draft: p.draft()}, mind.Mark{})
	return c
}

// against restates a proposal that takes a held entry's key, so that it is verified as what it amounts to.
func (p saidProposal) against(e mind.Entry) saidVerdict {
	v := saidVerdict{Key: e.Key, Quote: p.Quote, Reason: p.Text, Stance: Supports}
	if validate.Fold(p.Text) != validate.Fold(e.Value) || (p.Confidence != nil && *p.Confidence < e.Confidence) {
		v.Stance, v.Revision = Challenges, &saidRevision{Value: p.Text, Confidence: p.Confidence, Alternatives: p.Alternatives}
	}
	return v
}

const keySize = 40

// slug makes a key that is safe to paste into a command.
func slug(key string) string {
	key = strings.Join(wordsOf(strings.ReplaceAll(key, "'", "")), "-")
	return strings.Trim(strings.ReplaceAll(key[:offsetOf(key, keySize)], "'", ""), "-")
}

const (
	mostClaims = 60   // in one reply
	claimSize  = 4000 // characters, with its quote
)

// A checked is a reading after code has been through it.
type checked struct {
	reading
	passed   []claim
	rejected []Rejection
	faults   []string // those that are worth sending back
}

func check(r reading, own []string, p part, related []mind.Entry) checked {
	result := checked{reading: r}
	if !r.framed() {
		result.faults = append(result.faults, "framework and blind_spots are required")
	}
	theirs := []string{p.title, p.text}
	for _, e := range related {
		if e.Origin.Kind != mind.Model {
			theirs = slices.Concat(theirs, []string{e.Value, e.Framing}, e.Alternatives, e.ReviseIf)
		}
	}
	claims := claimsIn(r, related)
	for _, c := range first(claims, mostClaims) {
		reason := c.flaw(own, p)
		if err := CheckWording(theirs, c.asserts...); reason == "" && err != nil {
			reason = err.Error()
			result.faults = append(result.faults, c.label+": "+reason)
		}
		if reason != "" {
			result.rejected = append(result.rejected, c.rejected(AtCheck, reason))
			continue
		}
		c.quote, _ = FindQuote(own, c.quote)
		result.passed = append(result.passed, c)
	}
	if extra := len(claims) - mostClaims; extra > 0 {
		result.rejected = append(result.rejected, Rejection{
			Stage: AtCheck, Claim: fmt.Sprintf("%d more claims", extra), Reason: fmt.Sprintf("one reply may make %d", mostClaims),
		})
	}
	return result
}

// flaw says why a claim cannot stand, whatever its wording.
func (c claim) flaw(own []string, p part) string {
	if c.broken != nil {
		return c.broken.Error()
	}
	if utf8.RuneCountInString(c.label+c.quote) > claimSize || len(llm.Data(c.said)) > claimSize*utf8.UTFMax {
		return fmt.Sprintf("it is longer than %d characters", claimSize)
	}
	if err := mind.CheckText(c.label); err != nil {
		return err.Error()
	}
	// A part joins stretches that were apart, and the verifier sees only the part, so both must have it.
	_, inItem := FindQuote(own, c.quote)
	_, inPart := FindQuote([]string{p.title, p.text}, c.quote)
	if !c.quoteless && (!inItem || !inPart) {
		return "the quote is not in the author's own words"
	}
	return ""
}

// FindQuote looks for a quote in each text however either is wrapped, and returns the text's own bytes.
func FindQuote(texts []string, quote string) (string, bool) {
	words := strings.Fields(quote)
	if len(words) == 0 {
		return "", false
	}
	for _, text := range texts {
		if found, ok := verbatim(text, words); ok {
			return found, true
		}
	}
	return "", false
}

func verbatim(text string, words []string) (string, bool) {
	for from := 0; ; from++ {
		start := strings.Index(text[from:], words[0])
		if start < 0 {
			return "", false
		}
		from += start
		rest, matched := text[from:], true
		for _, word := range words {
			if rest, matched = strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n\u00a0"), word); !matched {
				break
			}
		}
		if matched {
			return text[from : len(text)-len(rest)], true
		}
	}
}

const (
	absolutes = "always never definitely certainly undoubtedly unquestionably indisputably undeniably obviously " +
		"absolutely inevitably inevitable impossible guaranteed proves"
	// hedges make an absolute word that follows in the same clause conditional, as in "may never".
	hedges = "could may might perhaps possibly if whether unless not almost nearly seems says said claims"
)

// CheckWording refuses text from a model that leaves no room for being wrong, unless
// it repeats a phrase from theirs, which others wrote. It knows English only.
func CheckWording(theirs []string, texts ...string) error {
	for _, text := range texts {
		for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".,;:!?\n", r) }) {
			words := wordsOf(clause)
			for i, word := range words {
				if among(word, hedges) || strings.HasSuffix(word, "n't") {
					break
				}
				if among(word, absolutes) && !borrowed(theirs, words, i) {
					return fault.Invalid(fmt.Sprintf("%q is absolute wording", word), `say "could be" or "so far"`)
				}
			}
		}
	}
	return nil
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func wordsOf(s string) []string {
	s = strings.ReplaceAll(strings.ToLower(s), "’", "'")
	words := strings.FieldsFunc(s, func(r rune) bool { return r != '\'' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
	}
	return words
}

// borrowed reports whether theirs has the word at i beside the same neighbour.
func borrowed(theirs, words []string, i int) bool {
	return slices.ContainsFunc(theirs, func(text string) bool {
		source := " " + strings.Join(wordsOf(text), " ") + " "
		has := func(from int) bool {
			return from >= 0 && from+1 < len(words) && strings.Contains(source, " "+words[from]+" "+words[from+1]+" ")
		}
		return has(i-1) || has(i)
	})
}
