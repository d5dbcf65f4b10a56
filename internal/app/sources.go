package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Sources can read files and run commands, so they stay out of exports.
const (
	sourceShelf store.Shelf[storedSource]    = store.Local + "source"
	cursorShelf store.Shelf[json.RawMessage] = store.Local + "cursor"
)

// The states of a source.
const (
	sourceOK     = "ok"
	sourceNew    = "new"
	sourceBroken = "broken"
	sourcePaused = "paused"
)

type storedSource struct {
	source.Spec
	Every   time.Duration `json:"every"`
	AddedBy string        `json:"added_by,omitempty"` // a token's name, or empty for the operator
	Health
}

// Health is how reading a source has gone.
type Health struct {
	Paused      bool      `json:"paused"`
	Gone        bool      `json:"gone"`
	LastRead    time.Time `json:"last_read,omitzero"`
	Failures    int       `json:"failures"` // in a row
	Cause       string    `json:"cause,omitempty"`
	BrokenSince time.Time `json:"broken_since,omitzero"`
	Due         time.Time `json:"due,omitzero"`
	NotBefore   time.Time `json:"not_before,omitzero"` // as the server asked
}

func (s storedSource) state() string {
	switch {
	case s.Paused:
		return sourcePaused
	case s.Failures > 0:
		return sourceBroken
	case s.LastRead.IsZero():
		return sourceNew
	}
	return sourceOK
}

func (s storedSource) put(tx *store.Tx) error {
	return sourceShelf.Put(tx, store.Tag{ID: strings.ToLower(s.Name), State: s.state()}, s)
}

// A Source is a source as it is shown, without any secret part of its address.
type Source struct {
	Name     string      `json:"name"`
	Kind     source.Kind `json:"kind"`
	Location string      `json:"location"`
	State    string      `json:"state"` // new, ok, broken or paused
	Every    string      `json:"every"`
	AddedBy  string      `json:"added_by,omitempty"`
	// PublicOnly marks one that a holder added. Holders can use no other.
	PublicOnly bool `json:"public_only,omitempty"`
	Health
}

func (s storedSource) view() Source {
	return Source{
		Name: s.Name, Kind: s.Kind, Location: source.Shown(s.Location), State: s.state(), Every: s.Every.String(),
		AddedBy: s.AddedBy, PublicOnly: s.PublicOnly, Health: s.Health,
	}
}

// Sources returns every source, oldest first.
func (a *App) Sources(ctx context.Context) ([]Source, error) {
	return read(ctx, a, func(tx *store.Tx) ([]Source, error) {
		stored, err := sourceShelf.All(tx)
		views := make([]Source, len(stored))
		for i, s := range stored {
			if views[i] = s.seen(a.holder != nil).view(); a.origin.Kind == mind.Agent {
				views[i].Cause = "" // it may repeat what a server said
			}
		}
		return views, err
	})
}

func findSource(tx *store.Tx, name string) (storedSource, error) {
	s, err := sourceShelf.Get(tx, strings.ToLower(name))
	if s == nil {
		return storedSource{}, cmp.Or(err, fault.NotFound(fmt.Sprintf("there is no source %q", name), "`source list` shows them"))
	}
	return *s, nil
}

// PauseSource stops reading a source, or takes it up again at once.
func (a *App) PauseSource(ctx context.Context, name string, paused bool) (Source, error) {
	return a.changeSource(ctx, name, func(tx *store.Tx, s *storedSource) error {
		s.Paused, s.Gone, s.Due = paused, false, time.Time{}
		return s.put(tx)
	})
}

// RemoveSource stops reading a source for good. Its items stay.
func (a *App) RemoveSource(ctx context.Context, name string) (removed Source, keyring string, err error) {
	removed, err = a.changeSource(ctx, name, func(tx *store.Tx, s *storedSource) error {
		keyring = s.Password.Keyring
		return cmp.Or(cursorShelf.Delete(tx, strings.ToLower(name)), sourceShelf.Delete(tx, strings.ToLower(name)))
	})
	return removed, keyring, err
}

func (a *App) changeSource(ctx context.Context, name string, change func(*store.Tx, *storedSource) error) (Source, error) {
	if err := a.needsPerson(Member, "change a source"); err != nil {
		return Source{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Source, error) {
		s, err := a.usableSource(tx, name)
		if err == nil {
			err = change(tx, &s)
		}
		return s.view(), err
	})
}
