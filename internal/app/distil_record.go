package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const distillations store.Shelf[Distillation] = "distillation"

// The paths that a distillation can take. Both go through the verifier.
const (
	FastPath   = "fast"
	WholeStack = "whole"
)

// A Distillation is the record of what a model made of one version of an item.
type Distillation struct {
	Item    int64     `json:"item"`
	Version int       `json:"version"`
	Title   string    `json:"title"`
	Source  string    `json:"source"`
	At      time.Time `json:"at"`
	Model   string    `json:"model"`
	Why     string    `json:"why"` // it was worth a call
	Parts   int       `json:"parts"`
	Unread  string    `json:"unread,omitempty"` // why no model was called, if none was

	Framework    string                `json:"framework"`
	BlindSpots   []string              `json:"blind_spots"`
	GivesOrders  bool                  `json:"gives_orders"`
	Distinctions []distill.Distinction `json:"distinctions"`
	Applied      []Effect              `json:"applied"`
	Rejections   []distill.Rejection   `json:"rejections"`

	Path    string `json:"path"`
	PathWhy string `json:"path_why"`
	Hands   int    `json:"hands_started"`

	// Beside has the other items whose words the model was shown, and so may have repeated.
	Beside []int64 `json:"beside,omitempty"`
	// Redacted says that one of those was forgotten, and the model's remarks with it.
	Redacted bool `json:"redacted,omitempty"`
}

// An Effect is one thing that a distillation did to an entry.
type Effect struct {
	Key  string    `json:"key"`
	Kind mind.Kind `json:"kind"`
	// Did is made, revised, answered, merged, proposed, or an evidence label.
	Did   string `json:"did"`
	Text  string `json:"text,omitempty"`
	Quote string `json:"quote,omitempty"`
}

const (
	didMake    = "made"
	didRevise  = "revised"
	didAnswer  = "answered"
	didMerge   = "merged"
	didPropose = "proposed"
)

func versionID(item int64, version int) string { return fmt.Sprintf("%d.%d", item, version) }

// distilled reports whether that version of an item has been distilled.
func distilled(tx *store.Tx, item int64, version int) (bool, error) {
	d, err := distillations.Get(tx, versionID(item, version))
	return d != nil, err
}

// Distillation returns the record for an item as it now stands.
func (a *App) Distillation(ctx context.Context, itemRef string) (Distillation, error) {
	if err := a.personOnly("read a distillation"); err != nil {
		return Distillation{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (none Distillation, err error) {
		it, err := findItem(tx, itemRef)
		if err != nil {
			return none, err
		}
		d, err := distillations.Get(tx, versionID(it.ID, it.Version))
		if err != nil {
			return none, err
		}
		if d == nil {
			return none, fault.NotFound(fmt.Sprintf("item %d has not been distilled", it.ID), fmt.Sprintf("`distill %d` has a model read it", it.ID))
		}
		return *d, nil
	})
}

// Distillations returns the latest records, newest first.
func (a *App) Distillations(ctx context.Context, limit int) ([]Distillation, error) {
	if err := a.personOnly("read a distillation"); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Distillation, error) {
		latest, err := distillations.Latest(tx, limit)
		return append([]Distillation{}, latest...), err
	})
}

// Rejections returns the records in which something was rejected, newest first.
func (a *App) Rejections(ctx context.Context) ([]Distillation, error) {
	if err := a.personOnly("read a distillation"); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Distillation, error) {
		all, err := distillations.All(tx)
		slices.Reverse(all)
		return without(all, func(d Distillation) bool { return len(d.Rejections) == 0 }), err
	})
}
