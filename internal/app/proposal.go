package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// ErrNeedsPerson is in the chain of the error for a change to a person's entry by anyone else.
var ErrNeedsPerson = mind.ErrNeedsPerson

// Propose opens a challenge on an entry, with a revision that its holder can accept.
func (a *App) Propose(ctx context.Context, h Holding) (mind.Evidence, error) {
	if err := a.mayDraft(&h.Draft); err != nil {
		return mind.Evidence{}, err
	}
	if err := mind.CheckText(h.Reason); err != nil {
		return mind.Evidence{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (ev mind.Evidence, err error) {
		h := a.withKeys(tx, h)
		e, err := a.visibleEntry(tx, h.Key)
		if err != nil {
			return ev, err
		}
		if h.Kind != e.Kind && (e.Kind != mind.Assumption || h.Kind != mind.Belief) || !e.Watched() {
			return ev, fault.Refused(fmt.Sprintf("%q is %s (%s), and takes no such proposal", e.Key, e.Kind.One(), e.Status), "use another key, or tell the person")
		}
		v, err := a.agentFilter(tx)
		if err != nil {
			return ev, err
		}
		proposal, err := propose(v.entryIn(tx), e, h.Draft, tx.Now)
		if err != nil {
			return ev, err
		}
		if proposal == nil {
			return ev, fault.Invalid(fmt.Sprintf("%q already says that", e.Key), "leave it as it is")
		}
		return addProposal(tx, e, proposal, a.caller.Origin, h.Reason)
	})
}

// propose returns nil for a draft that changes nothing.
func propose(find func(key string) (*mind.Entry, error), e mind.Entry, d mind.Draft, now time.Time) (*mind.Proposal, error) {
	proposal, err := mind.Propose(e, secret.MaskAll(d), mind.Mark{At: now})
	if e.RestsOn = d.RestsOn; err == nil {
		err = mind.CheckFoundations(e, find)
	}
	return proposal, err
}

// addProposal stores a proposal that no item is behind.
func addProposal(tx *store.Tx, e mind.Entry, p *mind.Proposal, by mind.Origin, reason string) (mind.Evidence, error) {
	ev := mind.Evidence{
		Key: e.Key, Label: mind.Challenged, Story: "proposal " + p.ID, Score: 1, FoundAt: tx.Now,
		Judge: mind.Origin{Kind: by.Kind, Name: by.Name}, Reason: secret.Mask(strings.TrimSpace(reason)), Proposal: p,
	}
	if isNew, err := tx.AddEvidence(ev); err != nil || isNew {
		return ev, err
	}
	open, err := openProposals(tx, e, p.ID)
	if err == nil && len(open) == 0 {
		err = fault.Refused(fmt.Sprintf("the holder of %q has already answered that proposal", e.Key), "propose again only with something new")
	}
	return ev, err
}

// openProposals returns an entry's unanswered proposals, or only those with an id.
func openProposals(tx *store.Tx, e mind.Entry, id string) ([]mind.Evidence, error) {
	stored, err := tx.UntrippedEvidence(e.Key)
	return without(stored, func(ev mind.Evidence) bool {
		return ev.Proposal == nil || e.Seen.Covers(ev) || (id != "" && ev.Proposal.ID != id)
	}), err
}

// Accept makes the revision that was proposed for an entry. It needs the
// proposal's id only if several are open.
func (a *App) Accept(ctx context.Context, key, id string, view *InView) (Changed, error) {
	if err := a.caller.Needs(AcceptProposals); err != nil {
		return Changed{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Changed, error) {
		e, err := a.find(tx, key)
		if err != nil {
			return Changed{}, err
		}
		open, err := openProposals(tx, e, id)
		if err != nil {
			return Changed{}, err
		}
		if len(open) == 0 {
			return Changed{}, fault.NotFound(fmt.Sprintf("%q has no such open proposal", key), "`why` shows what was proposed and answered")
		}
		if others := without(open, func(ev mind.Evidence) bool { return ev.Proposal.ID == open[0].Proposal.ID }); len(others) > 0 {
			return Changed{}, fault.Invalid(fmt.Sprintf("%q has %d open proposals", key, len(open)),
				fmt.Sprintf("add the id of one, such as %s; `why` lists them", open[0].Proposal.ID))
		}
		ev, origin := open[0], a.caller.Origin
		origin.Item, origin.Quote, origin.Source = ev.Item, ev.Quote, ev.Source
		reason := proposedBy + ev.Judge.Kind.Someone()
		if ev.Judge.Kind == mind.Agent && ev.Item == 0 && ev.Reason != "" { // other reasons may repeat outside text
			reason += ": " + ev.Reason
		}
		return a.apply(tx, mind.Change{Action: mind.Hold, Kind: e.Kind, Key: e.Key, Draft: ev.Proposal.Draft, Reason: reason, Origin: origin, Accepts: ev.ID()}, view, nil)
	})
}

// proposedBy starts the reason of a revision that accepts a proposal.
const proposedBy = "proposed by "
