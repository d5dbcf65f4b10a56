// Package distill turns an item into claims that have been checked by code and
// tested by a second model call. It stores nothing.
package distill

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// An Input is an item with what it should be read against.
type Input struct {
	Item    item.Item
	Related []mind.Entry // open questions among them can be answered, and the rest judged
	Nearest []item.Item

	// Read has the first parts of a long item, as Save was given them on an earlier try.
	Read []Result
	// Save, if set, is called with the parts so far whenever more are to come.
	Save func(parts []Result) error
}

// A Result has the claims that passed every check, and the ones that did not.
// Each quote is the item's own bytes.
type Result struct {
	Model        string        `json:"model"`
	Parts        int           `json:"parts"`
	Framework    string        `json:"framework"`
	BlindSpots   []string      `json:"blind_spots"`
	GivesOrders  bool          `json:"gives_orders"` // the verifier found words meant to steer a model
	Distinctions []Distinction `json:"distinctions"`
	Verdicts     []Verdict     `json:"verdicts"` // at most one for each entry
	Answers      []Answer      `json:"answers"`
	Proposals    []Proposal    `json:"proposals"`
	Rejections   []Rejection   `json:"rejections"`
}

// A Distinction is something that sets the item apart.
type Distinction struct {
	Text  string `json:"text"`
	Quote string `json:"quote"`
}

// A Stance is how an item bears on an entry.
type Stance string

// The stances.
const (
	Unrelated  Stance = "unrelated"
	Supports   Stance = "supports"
	Challenges Stance = "challenges"
	TriggerMet Stance = "trigger_met"
)

// A Verdict judges one related entry.
type Verdict struct {
	Key      string      `json:"key"`
	Base     int         `json:"base"` // the revision that was read
	Stance   Stance      `json:"stance"`
	Quote    string      `json:"quote"` // empty if unrelated
	Reason   string      `json:"reason"`
	Revision *mind.Draft `json:"revision,omitempty"`
}

// An Answer is what the item says to an open question.
type Answer struct {
	Key   string `json:"key"`
	Base  int    `json:"base"`
	Text  string `json:"text"`
	Quote string `json:"quote"`
}

// A Proposal is a new entry that passes the locks.
type Proposal struct {
	Kind  mind.Kind  `json:"kind"`
	Key   string     `json:"key,omitempty"` // of a belief or knowledge; it may be taken
	Draft mind.Draft `json:"draft"`
	Quote string     `json:"quote"`
}

// A Stage is the point at which a claim was rejected.
type Stage string

// The stages, in order.
const (
	AtCheck    Stage = "check"
	AtVerifier Stage = "verifier"
	AtApply    Stage = "apply"
)

// A Rejection is a claim that was turned down. Its quote may be invented.
type Rejection struct {
	Stage  Stage  `json:"stage"`
	Claim  string `json:"claim"`
	Quote  string `json:"quote"`
	Reason string `json:"reason"`
}

// Run has a model read an item, checks what it says, and has a second call test
// what is left. An item that is too long or has no words of its own is refused before any call.
func Run(ctx context.Context, model llm.Model, in Input) (Result, error) {
	in.Item = secret.MaskItem(in.Item)
	parts, err := split(in.Item)
	if err != nil {
		return Result{}, err
	}
	own, results := in.Item.Own(), slices.Clone(first(in.Read, len(parts)))
	for _, p := range parts[len(results):] {
		r, err := readPart(ctx, model, in, own, p)
		if err != nil {
			return Result{}, err
		}
		if results = append(results, r); in.Save != nil && p.n < p.of {
			if err := in.Save(results); err != nil {
				return Result{}, err
			}
		}
	}
	return combine(results), nil
}

const mostBlindSpots = 3

func readPart(ctx context.Context, model llm.Model, in Input, own []string, p part) (r Result, err error) {
	material := block("entries", showEntries(in.Related)) + block("earlier_items", showEarlier(in.Nearest)) + block("item", showItem(in.Item, p))
	ask := func(closing string) (checked, error) {
		reply, usage, err := llm.Ask[reading](ctx, model, llm.Request{Role: llm.Distiller, System: distillerPrompt, Prompt: material + closing})
		r.Model = cmp.Or(usage.Model, "unnamed model")
		return check(secret.MaskAll(reply), own, p, in.Related), err
	}
	c, err := ask("Read the item against the entries.")
	if err == nil && len(c.faults) > 0 {
		c, err = ask(block("sent_back", map[string]any{"untrusted_reply": c.reading, "faults": c.faults}) + "Mend the faults, and return the whole object.")
	}
	if err != nil {
		return r, err
	}
	if !c.framed() {
		return r, llm.Fail(llm.WrongShape, "it states no framework, or nothing that it is not looking for")
	}
	r.Framework, r.Rejections = opening(c.Framework, headingSize), c.rejected
	for _, spot := range first(validate.Distinct(c.BlindSpots), mostBlindSpots) {
		r.BlindSpots = append(r.BlindSpots, opening(spot, headingSize))
	}
	err = verify(ctx, model, in, p, c.passed, &r)
	return r, err
}

const (
	// PartSize is how many characters of an item go in one call.
	PartSize = 8000
	// MaxParts is how many parts an item may have.
	MaxParts = 50
	// overlap is how much of a part the next one repeats, so that a sentence at the seam is read whole.
	overlap = 400
	// headingSize is the longest title that is sent with every part, and not as text.
	headingSize = 300
)

// A part is the author's own words that go in one call.
type part struct {
	title, text string
	n, of       int
}

func split(it item.Item) ([]part, error) {
	own, title := it.Own(), ""
	if len(own) > 0 && own[0] == strings.TrimSpace(it.Title) && utf8.RuneCountInString(own[0]) <= headingSize {
		title, own = own[0], own[1:]
	}
	text := strings.Join(own, "\n\n")
	if title == "" && strings.TrimSpace(text) == "" {
		return nil, fault.Invalid("the item has no words of its author's own", "quoted replies and signatures are not evidence")
	}
	var parts []part
	for {
		end := offsetOf(text, PartSize)
		if parts = append(parts, part{title: title, text: text[:end], n: len(parts) + 1}); end == len(text) {
			break
		}
		if len(parts) == MaxParts {
			return nil, fault.TooLarge(fmt.Sprintf("the item is over the limit of %d parts of %d characters for a model", MaxParts, PartSize),
				"ingest the sections that matter as items of their own")
		}
		text = text[offsetOf(text, PartSize-overlap):]
	}
	for i := range parts {
		parts[i].of = len(parts)
	}
	return parts, nil
}

// offsetOf returns where the first n characters of s end.
func offsetOf(s string, n int) int {
	for at := range s {
		if n--; n < 0 {
			return at
		}
	}
	return len(s)
}

// Readable returns the error with which Run would refuse an item, if any.
func Readable(it item.Item) error {
	_, err := split(it)
	return err
}

// MaxEntries is how many new entries one item can make.
const MaxEntries = 14

// combine makes one result from those of an item's parts.
func combine(parts []Result) Result {
	r := Result{
		Model: parts[len(parts)-1].Model, Parts: len(parts), Distinctions: []Distinction{},
		Answers: []Answer{}, Proposals: []Proposal{}, Rejections: []Rejection{}, Verdicts: strongest(parts),
	}
	var frameworks []string
	for _, p := range parts {
		frameworks, r.BlindSpots = append(frameworks, p.Framework), append(r.BlindSpots, p.BlindSpots...)
		r.GivesOrders = r.GivesOrders || p.GivesOrders
		r.Rejections = append(r.Rejections, p.Rejections...)
		for _, d := range p.Distinctions {
			if !slices.Contains(r.Distinctions, d) {
				r.Distinctions = append(r.Distinctions, d)
			}
		}
		for _, a := range p.Answers {
			if !slices.ContainsFunc(r.Answers, func(kept Answer) bool { return kept.Key == a.Key }) {
				r.Answers = append(r.Answers, a)
			}
		}
	}
	r.Framework, r.BlindSpots = strings.Join(validate.Distinct(frameworks), " / "), validate.Distinct(r.BlindSpots)
	// Each part's first proposal comes before any part's second, so the opening cannot use up the limit.
	for rank := range mostClaims {
		for _, p := range parts {
			if rank < len(p.Proposals) {
				r.admit(p.Proposals[rank])
			}
		}
	}
	return r
}

func (r *Result) admit(p Proposal) {
	switch {
	case slices.ContainsFunc(r.Proposals, func(kept Proposal) bool {
		return kept.Kind == p.Kind && validate.Fold(*kept.Draft.Value) == validate.Fold(*p.Draft.Value)
	}):
	case len(r.Proposals) < MaxEntries:
		r.Proposals = append(r.Proposals, p)
	default:
		c := claim{label: fmt.Sprintf("%s: %s", p.Kind, *p.Draft.Value), quote: p.Quote}
		r.Rejections = append(r.Rejections, c.rejected(AtCheck, fmt.Sprintf("one item can make %d entries", MaxEntries)))
	}
}

// strongest keeps one verdict for each entry. Doubt outranks support, and an
// entry is unrelated only if every part was found to be.
func strongest(parts []Result) []Verdict {
	weight := func(v Verdict) int {
		w := 2 * slices.Index([]Stance{Unrelated, Supports, Challenges, TriggerMet}, v.Stance)
		if v.Revision != nil {
			w++
		}
		return w
	}
	verdicts := []Verdict{}
	for _, p := range parts {
		for _, v := range p.Verdicts {
			if i := slices.IndexFunc(verdicts, func(kept Verdict) bool { return kept.Key == v.Key }); i < 0 {
				verdicts = append(verdicts, v)
			} else if weight(v) > weight(verdicts[i]) {
				verdicts[i] = v
			}
		}
	}
	return slices.DeleteFunc(verdicts, func(v Verdict) bool {
		return v.Stance == Unrelated && slices.ContainsFunc(parts, func(p Result) bool {
			return !slices.ContainsFunc(p.Verdicts, func(other Verdict) bool { return other.Key == v.Key }) ||
				slices.ContainsFunc(p.Answers, func(a Answer) bool { return a.Key == v.Key })
		})
	})
}
