package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

// Channels hold secret addresses and can run commands, so they stay out of exports.
const channelRecords store.RecordSet[storedChannel] = store.Local + "channel"

// What a channel takes.
const (
	takesAlerts = "alerts"
	takesBrief  = "brief"
	takesBoth   = "both"
)

type storedChannel struct {
	Name   string         `json:"name"`
	Takes  string         `json:"takes"`
	Added  time.Time      `json:"added"`
	To     notify.Channel `json:"to"`
	Ledger notify.Ledger  `json:"ledger"`
}

func (c storedChannel) put(tx *store.Tx) error {
	return channelRecords.Put(tx, store.Tag{ID: strings.ToLower(c.Name)}, c)
}

// A Channel is a place that notifications go to, as it is shown.
type Channel struct {
	Name   string      `json:"name"`
	Kind   notify.Kind `json:"kind"`
	Target string      `json:"target"` // without any secret part
	Takes  string      `json:"takes"`  // alerts, brief or both
	notify.Health
}

func (c storedChannel) view() Channel {
	return Channel{Name: c.Name, Kind: c.To.Kind, Target: c.To.Shown(), Takes: c.Takes, Health: c.Ledger.Health}
}

// Channels returns every channel, oldest first.
func (a *App) Channels(ctx context.Context) ([]Channel, error) {
	if err := a.caller.Needs(ManageChannels); err != nil {
		return nil, err
	}
	stored, err := read(ctx, a, channelRecords.All)
	views := make([]Channel, len(stored))
	for i, c := range stored {
		views[i] = c.view()
	}
	return views, err
}

// AddChannel adds a channel and sends nothing. The name and takes may be empty. Giving a
// channel's name or destination again updates it, and it is not told again what it has been.
func (a *App) AddChannel(ctx context.Context, name, takes string, to notify.Channel) (Channel, error) {
	if err := a.caller.Needs(ManageChannels); err != nil {
		return Channel{}, err
	}
	to, err := notify.Settle(to)
	if err != nil {
		return Channel{}, err
	}
	if takes = cmp.Or(strings.ToLower(takes), takesBoth); !slices.Contains([]string{takesAlerts, takesBrief, takesBoth}, takes) {
		return Channel{}, fault.Invalid(fmt.Sprintf("a channel cannot take %q", takes), "use alerts, brief or both")
	}
	return write(ctx, a, func(tx *store.Tx) (Channel, error) {
		stored, err := channelRecords.All(tx)
		if err != nil {
			return Channel{}, err
		}
		c := placeChannel(stored, display.Short(name, 60), to, tx.Now)
		c.To, c.Takes, c.Ledger.Health = to, takes, notify.Health{LastSent: c.Ledger.LastSent}
		return c.view(), c.put(tx)
	})
}

// placeChannel returns the stored channel that is meant, or a new one with a free name.
func placeChannel(stored []storedChannel, name string, to notify.Channel, now time.Time) storedChannel {
	taken := map[string]bool{}
	for _, c := range stored {
		same := c.To.Kind == to.Kind && c.To.Target == to.Target && c.To.URL == to.URL
		if strings.EqualFold(c.Name, name) || (same && name == "") {
			return c
		}
		taken[strings.ToLower(c.Name)] = true
	}
	name = cmp.Or(name, string(to.Kind))
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(to.Kind, "-", n)
	}
	return storedChannel{Name: name, Added: now}
}

// findChannel does not repeat the name, since a secret address is easily typed in its place.
func findChannel(tx *store.Tx, name string) (storedChannel, error) {
	c, err := channelRecords.Get(tx, strings.ToLower(name))
	if c == nil {
		return storedChannel{}, cmp.Or(err, fault.NotFound("there is no channel of that name", "`notify list` shows them"))
	}
	return *c, nil
}

// RemoveChannel removes a channel, and returns the keyring account that it used, if any.
func (a *App) RemoveChannel(ctx context.Context, name string) (removed Channel, keyring string, err error) {
	if err := a.caller.Needs(ManageChannels); err != nil {
		return removed, "", err
	}
	removed, err = write(ctx, a, func(tx *store.Tx) (Channel, error) {
		c, err := findChannel(tx, name)
		if err != nil {
			return Channel{}, err
		}
		keyring = cmp.Or(c.To.URL.Keyring, c.To.Password.Keyring)
		return c.view(), channelRecords.Delete(tx, strings.ToLower(name))
	})
	return removed, keyring, err
}

// TestChannel sends a test message whatever the hour or mode. If it arrives, any back-off ends.
func (a *App) TestChannel(ctx context.Context, name string) error {
	if err := a.caller.Needs(ManageChannels); err != nil {
		return err
	}
	c, err := read(ctx, a, func(tx *store.Tx) (storedChannel, error) { return findChannel(tx, name) })
	if err != nil {
		return err
	}
	test := notify.Message{Title: "A test from Mindful Harness", Body: "This channel works.\n\n" + item.Signoff, Date: a.Now()}
	if err := c.To.Send(ctx, test); err != nil {
		return err
	}
	return a.amendLedger(ctx, c, func(l *notify.Ledger, now time.Time) { l.Sent(now, nil) })
}

// amendLedger changes a channel's ledger as it now stands, unless the channel has been removed.
func (a *App) amendLedger(ctx context.Context, was storedChannel, amend func(*notify.Ledger, time.Time)) error {
	return a.store.Write(ctx, a.now(), func(tx *store.Tx) error {
		c, err := channelRecords.Get(tx, strings.ToLower(was.Name))
		if c == nil || !c.Added.Equal(was.Added) {
			return err
		}
		amend(&c.Ledger, tx.Now)
		return c.put(tx)
	})
}
