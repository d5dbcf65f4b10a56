package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/harvest"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// passedOver has a digest for each proposal that was turned down, and for each document that a model is done with.
const passedOver store.RecordSet[string] = "harvest_passed_over"

// mostMailHarvested bounds what one harvest pays a model for.
const mostMailHarvested = 50

// A Harvesting says what to propose entries from.
type Harvesting struct {
	Paths   []string
	Files   []File
	ByModel bool
	Model   string // empty for the configured one
	Share   string // for each proposal
	From    string // whose mail to read; by default, that of whoever wrote nearly all of it
}

// A Proposal is an entry that a document states.
type Proposal struct {
	harvest.Proposal
	Revises string `json:"revises,omitempty"` // the key of the entry that was taken from an earlier wording
	ByModel bool   `json:"by_model,omitempty"`
	Share   string `json:"-"`                       // the top of a repository to write it to
	Last    bool   `json:"last_by_model,omitempty"` // once it is answered, its document is not sent to a model again
}

// A Harvest is what some documents propose.
type Harvest struct {
	Proposals []Proposal `json:"proposals"`
	Documents int        `json:"documents"`
	Known     int        `json:"known"` // proposals that were taken or turned down before
	// NotCurrent has the records that are rejected, withdrawn or superseded.
	NotCurrent []NotCurrent        `json:"not_current,omitempty"`
	Rejections []distill.Rejection `json:"rejections,omitempty"` // of what a model proposed
	Warnings   []string            `json:"warnings,omitempty"`
	Errors     []string            `json:"errors,omitempty"`
}

// NotCurrent is a record that is no longer in force, with the entries that are still held from it.
type NotCurrent struct {
	harvest.Ended
	Held []string `json:"still_held,omitempty"`
}

// A harvester is one harvest in progress.
type harvester struct {
	Harvest
	known map[string]bool
	held  []mind.Entry
	model llm.Model // nil for none
}

// Harvest proposes entries from documents, and stores nothing.
func (a *App) Harvest(ctx context.Context, in Harvesting) (_ Harvest, err error) {
	h := harvester{Harvest: Harvest{Proposals: []Proposal{}}, known: map[string]bool{}}
	if len(in.Paths) > 0 {
		err = a.caller.Needs(UseServerFiles)
	}
	if in.ByModel && err == nil {
		if err = a.mayAsk(in.Model); err == nil {
			h.model, err = a.model(ctx, in.Model)
		}
	}
	if err == nil {
		_, err = read(ctx, a, func(tx *store.Tx) (any, error) { return nil, h.recall(a, tx) })
	}
	if err != nil {
		return h.Harvest, a.failureTold(err)
	}
	var mail []item.Item
	for part := range partsOf(in.Paths, in.Files, format.Options{Outline: true, Zone: a.Now().Location()}) {
		result := part.Parse()
		var noted Ingested
		noted.Note(result)
		h.Warnings, h.Errors = append(h.Warnings, noted.Warnings...), append(h.Errors, noted.Errors...)
		for _, it := range result.Items {
			if result.Outline == nil {
				it.Attachments = nil // anyone may have written those
				mail = append(mail, it)
			} else if err := h.read(ctx, a, it, result.Outline); err != nil {
				return h.Harvest, err
			}
		}
	}
	for _, it := range h.ownMail(mail, in.From) {
		if err := h.read(ctx, a, it, nil); err != nil {
			return h.Harvest, err
		}
	}
	for i := range h.Proposals {
		h.Proposals[i].Share = in.Share
	}
	return h.Harvest, ctx.Err()
}

// recall finds what earlier harvests have led to.
func (h *harvester) recall(a *App, tx *store.Tx) error {
	s, err := a.state(tx)
	if err != nil {
		return err
	}
	for _, e := range s.Shared {
		if e.WrittenIn != nil {
			h.known[e.WrittenIn.Passage] = true
		}
		if e.WrittenIn != nil && e.Status == mind.Open {
			h.held = append(h.held, *e)
		}
		if e.Status == mind.Open && (e.WrittenIn == nil || !e.Personal()) {
			h.known[harvest.Sum(e.Value)] = true
		}
	}
	sums, err := passedOver.All(tx)
	for _, sum := range sums {
		h.known[sum] = true
	}
	return err
}

// ownMail returns the latest messages of one sender. Anyone else's words are not what the person relies on.
func (h *harvester) ownMail(mail []item.Item, from string) []item.Item {
	if len(mail) == 0 {
		return nil
	}
	if h.model == nil {
		h.Warnings = append(h.Warnings, "passed over "+display.Count(len(mail), "message")+", since only a model can harvest those")
		return nil
	}
	sent := map[string]int{}
	for _, it := range mail {
		name, address := item.SplitAuthor(it.Author)
		sender := strings.ToLower(cmp.Or(address, name))
		if sent[sender]++; from == "" && 5*sent[sender] > 4*len(mail) {
			from = sender
		}
	}
	own := without(mail, func(it item.Item) bool {
		return from == "" || !it.From(from) || it.Event != nil || distill.Readable(it) != nil
	})
	if len(own) == 0 {
		h.Warnings = append(h.Warnings, "passed over "+display.Count(len(mail), "message")+", since none is known to be yours; say whose to read")
	}
	own = without(own, func(it item.Item) bool { return h.known[it.Digest] })
	slices.SortStableFunc(own, func(x, y item.Item) int { return y.Time.Compare(x.Time) })
	if len(own) > mostMailHarvested {
		h.Warnings = append(h.Warnings, fmt.Sprintf("read only the latest %d of your %s", mostMailHarvested, display.Count(len(own), "message")))
	}
	return firstOf(own, mostMailHarvested)
}

func (h *harvester) read(ctx context.Context, a *App, it item.Item, outline []item.Block) error {
	h.Documents++
	stated, ended := harvest.Read(it.Title+" "+filepath.Base(it.Location), secret.MaskAll(outline))
	earlier := without(h.held, func(e mind.Entry) bool { return e.WrittenIn.Identity != it.Identity })
	for _, record := range ended {
		record.Path = it.Location
		from := without(earlier, func(e mind.Entry) bool { return record.Part != "" && e.WrittenIn.Part != record.Part })
		h.NotCurrent = append(h.NotCurrent, NotCurrent{record, keysOf(from)})
	}
	earlier = without(earlier, func(e mind.Entry) bool {
		return slices.ContainsFunc(stated, func(p harvest.Proposal) bool { return p.Passage == e.WrittenIn.Passage })
	})
	for _, p := range stated {
		if h.add(Proposal{Proposal: p}, it) {
			if i := slices.IndexFunc(earlier, p.Rewords); i >= 0 {
				h.Proposals[len(h.Proposals)-1].revise(earlier[i])
				earlier = slices.Delete(earlier, i, i+1)
			}
		}
	}
	if h.model == nil || h.known[it.Digest] || slices.ContainsFunc(ended, func(e harvest.Ended) bool { return e.Part == "" }) {
		return ctx.Err()
	}
	found, rejected, err := distill.Harvest(ctx, h.model, it)
	before := len(h.Proposals)
	for _, p := range found {
		if !slices.ContainsFunc(stated, p.Overlaps) {
			if p.Line = harvest.LineOf(outline, p.Quote); outline == nil {
				p.Part = "message of " + it.Time.Format("2 Jan 2006 15:04")
			}
			h.add(Proposal{Proposal: p, ByModel: true}, it)
		}
	}
	switch h.Rejections = append(h.Rejections, rejected...); {
	case err == nil && len(h.Proposals) > before:
		h.Proposals[len(h.Proposals)-1].Last = true
	case err != nil && ctx.Err() == nil:
		h.Errors = append(h.Errors, it.Location+": "+a.failureTold(err).Error())
		if _, halted := errors.AsType[jobs.Halt](err); halted || llm.ProviderFault(err) {
			h.model = nil // every other call would fail too
		}
	}
	return ctx.Err()
}

// add reports whether the proposal is new.
func (h *harvester) add(p Proposal, from item.Item) bool {
	if h.known[p.Passage] || h.known[harvest.Sum(p.Value)] || h.known[harvest.Sum(p.Quote)] {
		if !slices.ContainsFunc(h.Proposals, func(other Proposal) bool {
			return other.Passage == p.Passage || strings.EqualFold(other.Value, p.Value)
		}) {
			h.Known++
		}
		return false
	}
	p.Path, p.Identity, p.Digest = from.Location, from.Identity, from.Digest
	h.known[p.Passage], h.known[harvest.Sum(p.Value)], h.Proposals = true, true, append(h.Proposals, p)
	return true
}

// revise makes the proposal one for an entry. What the person has examined since keeps its kind, and the alternatives that this needs.
func (p *Proposal) revise(e mind.Entry) {
	if p.Revises = e.Key; !e.Kind.Becomes(p.Kind) {
		p.Kind, p.Alternatives = e.Kind, validate.Distinct(slices.Concat(p.Alternatives, e.Alternatives), p.Value)
		if p.ReviseIf == nil {
			p.ReviseIf = e.ReviseIf
		}
	}
}

// Holding returns what taking the proposal holds.
func (p Proposal) Holding() Holding {
	return Holding{Kind: p.Kind, Key: p.Revises, Draft: p.Draft(), Reason: "taken from " + filepath.Base(p.Path), InView: Seeing(), Share: p.Share}
}

// Take holds proposals. It leaves judging them to Notice, which is quicker for many at once.
func (a *App) Take(ctx context.Context, proposals ...Proposal) (taken []Changed, err error) {
	if err := a.caller.Needs(ChangeMind); err != nil {
		return nil, err
	}
	for _, p := range proposals {
		changed, err := a.hold(ctx, p.Holding())
		if err == nil && p.Last {
			err = a.passOver(ctx, p.Digest)
		}
		if err != nil {
			return taken, err
		}
		taken = append(taken, changed)
	}
	return taken, nil
}

// TurnDown keeps proposals from being made again, until their words change.
func (a *App) TurnDown(ctx context.Context, proposals ...Proposal) error {
	var sums []string
	for _, p := range proposals {
		if sums = append(sums, p.Passage); p.Last {
			sums = append(sums, p.Digest)
		}
	}
	if err := cmp.Or(a.caller.Needs(AnswerAlerts), mind.CheckText(sums...)); err != nil {
		return err
	}
	return a.passOver(ctx, sums...)
}

func (a *App) passOver(ctx context.Context, sums ...string) error {
	_, err := write(ctx, a, func(tx *store.Tx) (_ any, err error) {
		for _, sum := range sums {
			err = cmp.Or(err, passedOver.Put(tx, store.Tag{ID: sum}, sum))
		}
		return nil, err
	})
	return err
}

// PlaceOf finds a quote in a file of the folder where an agent works.
func (a *App) PlaceOf(folder, path, quote string) (*mind.Place, error) {
	path, err := a.ProjectFile(folder, path)
	if err != nil {
		return nil, err
	}
	for part := range format.Walk(path, format.Options{Outline: true}) {
		result := part.Parse()
		for _, it := range result.Items {
			if found, ok := distill.FindQuote(it.Own(), quote); ok {
				return &mind.Place{Path: it.Location, Line: harvest.LineOf(result.Outline, found), Identity: it.Identity, Digest: it.Digest, Passage: harvest.Sum(found)}, nil
			}
		}
		err = cmp.Or(err, result.Err)
	}
	return nil, cmp.Or(err, fault.Invalid("that quote is not in the file", "copy its words exactly, without their markup"))
}
