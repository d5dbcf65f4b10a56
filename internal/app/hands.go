package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The states of a run.
const (
	HandWaiting   = "waiting"
	HandDone      = "done"
	HandCancelled = "cancelled" // never stored: it is waiting, and has no job
	HandDropped   = "dropped"   // its entry closed first
	HandForgotten = "forgotten" // it had read an item that was forgotten
)

// A HandName identifies a run. It has no words of a model's or an item's.
type HandName struct {
	ID      string      `json:"id"`
	Cause   hands.Cause `json:"cause"`
	State   string      `json:"state"`
	Started time.Time   `json:"started"`
}

// A Hand is one run, with its trail once it is done.
type Hand struct {
	HandName
	Key       string    `json:"key"`
	Requested bool      `json:"requested"`
	Parent    string    `json:"parent,omitempty"` // the run whose question this is
	Depth     int       `json:"depth"`
	Problem   string    `json:"problem,omitempty"` // why the last try failed
	Matter    string    `json:"matter,omitempty"`
	Stakes    string    `json:"stakes,omitempty"`
	Finished  time.Time `json:"finished,omitzero"`

	Trail     *hands.Trail   `json:"trail,omitempty"`
	Examined  bool           `json:"examined"`
	Proposals []HandProposal `json:"proposals,omitempty"`
	Questions []HandQuestion `json:"questions,omitempty"`
}

// A handRecord is a run as it is stored, so its fields may be added to but never renamed.
type handRecord struct {
	Hand
	Covers  []string      `json:"covers,omitempty"`  // the causes that need no other run
	Items   []int64       `json:"items,omitempty"`   // whose words may be in it, at any remove
	Replies []earlierCall `json:"replies,omitempty"` // until it is done
}

const handShelf store.Shelf[handRecord] = "hands"

func (r handRecord) put(tx *store.Tx) error {
	return handShelf.Put(tx, store.Tag{ID: r.ID, State: r.State, Key: r.Key}, r)
}

const handPrefix = "Hand "

// origin marks what a run wrote. It names no source, so the veil hides it unless all are open.
func (h HandName) origin() mind.Origin { return mind.Origin{Kind: mind.Model, Name: handPrefix + h.ID} }

// handBehind returns the run that wrote something, or nil.
func handBehind(tx *store.Tx, o mind.Origin) (*handRecord, error) {
	if id, ok := strings.CutPrefix(o.Name, handPrefix); ok && o.Kind == mind.Model {
		return handShelf.Get(tx, id)
	}
	return nil, nil
}

func allHands(tx *store.Tx) ([]handRecord, error) {
	records, err := handShelf.All(tx)
	for i := 0; i < len(records) && err == nil; i++ {
		err = records[i].noteCancelled(tx)
	}
	return records, err
}

// Hands lists the runs, newest first.
func (a *App) Hands(ctx context.Context, limit int) ([]Hand, error) {
	if err := a.personOnly("read what the Hands wrote"); err != nil {
		return nil, err
	}
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Hand, error) {
		records, err := allHands(tx)
		slices.Reverse(records)
		slices.SortStableFunc(records, func(a, b handRecord) int { return b.Started.Compare(a.Started) })
		runs := []Hand{}
		for _, r := range records[:min(limit, len(records))] {
			r.Problem = a.causeTold(r.Problem)
			runs = append(runs, r.Hand)
		}
		return runs, err
	})
}

// Hand returns one run.
func (a *App) Hand(ctx context.Context, id string) (Hand, error) {
	if err := a.personOnly("read what the Hands wrote"); err != nil {
		return Hand{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (Hand, error) {
		r, err := handShelf.Get(tx, strings.ToLower(strings.TrimSpace(id)))
		if err != nil {
			return Hand{}, err
		}
		if r == nil {
			return Hand{}, fault.NotFound(fmt.Sprintf("there is no run %q", id), "`hands` lists them")
		}
		r.Problem = a.causeTold(r.Problem)
		err = r.noteCancelled(tx)
		return r.Hand, err
	})
}

// handsAbout names the runs about an entry that had started by now.
func handsAbout(tx *store.Tx, key string) (names []HandName, err error) {
	records, err := handShelf.About(tx, key)
	for _, r := range records {
		if err := r.noteCancelled(tx); err != nil {
			return nil, err
		}
		if !r.Started.After(tx.Now) {
			names = append(names, r.HandName)
		}
	}
	return names, err
}
