package distill

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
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
	if e, held := find(related, p.Key); held && e.Kind.Confident() {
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
