package app

import (
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

// A parcel is one message for one channel.
type parcel struct {
	notify.Message
	tells []string // the ids of its notices; none for the daily brief
}

// A dispatch is what one round has for a channel, whose ledger it has brought up to date.
type dispatch struct {
	channel storedChannel
	parcels []parcel
	held    int
	changed bool // so the ledger is to be stored
}

// A planner works out one round from one view of the Mind.
type planner struct {
	state    mind.State
	settings config.Values
	notices  []notice
	open     map[string]bool
	allowed  func() rhythm.Alerts
}

// planRound changes nothing in the store.
func (a *App) planRound(tx *store.Tx) (round []dispatch, err error) {
	channels, err := channelShelf.All(tx)
	if len(channels) == 0 {
		return nil, err
	}
	var p planner
	if p.settings, err = tx.Settings(); err != nil {
		return nil, err
	}
	if p.state, err = a.state(tx); err != nil {
		return nil, err
	}
	p.notices, p.open = noticesIn(p.state)
	p.allowed = sync.OnceValue(func() rhythm.Alerts { return allowedAt(tx.Now, p.settings) })
	for _, c := range channels {
		d := dispatch{channel: c, changed: c.Ledger.Prune(p.open, tx.Now)}
		if c.Takes != takesBrief {
			p.addAlerts(&d)
		}
		if p.briefDue(c) {
			if err := a.addBrief(tx, p, &d); err != nil {
				return nil, err
			}
		}
		if len(d.parcels) > 0 {
			d.channel.Ledger.Claimed, d.changed = tx.Now, true
		}
		round = append(round, d)
	}
	return round, nil
}

// allowedAt says what may be sent. A working mode counts only while its session is live.
func allowedAt(now time.Time, settings config.Values) rhythm.Alerts {
	if settings.QuietAt(now) {
		return rhythm.Alerts{}
	}
	if v, err := vibe.Open(vibe.Options{Now: func() time.Time { return now }}); err == nil {
		if status, err := v.Peek(); err == nil && status.Interactions > 0 {
			return status.Mode.Profile().Alerts
		}
	}
	return rhythm.Alerts{Tripped: true, All: true}
}

func (p planner) addAlerts(d *dispatch) {
	ledger, now := &d.channel.Ledger, p.state.Now
	var due []notice
	var tells []string
	for _, n := range p.notices { // an alert comes before those that rest on it
		switch {
		case ledger.Knows(n.id):
		case n.under != "" && ledger.Knows(n.under):
			ledger.Note(n.id)
			d.changed = true
		case n.under != "":
			if slices.Contains(tells, n.under) {
				tells = append(tells, n.id)
			}
		case ledger.Free(now) && !ledger.Spent(now) && (p.allowed().All || p.allowed().Tripped && n.alert.Kind == mind.AlertTripped):
			due, tells = append(due, n), append(tells, n.id)
		default:
			d.held++
		}
	}
	if len(due) > 0 {
		d.parcels = append(d.parcels, parcel{alertMessage(p.state, due), tells})
	}
}

func (p planner) briefDue(c storedChannel) bool {
	now := p.state.Now
	at, on := p.settings.BriefOn(now)
	doneToday := when.Midnight(c.Ledger.Briefed.In(now.Location())).Equal(when.Midnight(now))
	return on && c.Takes != takesAlerts && !now.Before(at) && !c.Added.After(at) && !doneToday
}

// addBrief covers the time since the channel's own last brief, and leaves alone what the person's `brief` covers.
func (a *App) addBrief(tx *store.Tx, p planner, d *dispatch) error {
	ledger := &d.channel.Ledger
	if !ledger.Free(tx.Now) || !p.allowed().All {
		d.held++
		return nil
	}
	since := ledger.Briefed
	if since.IsZero() || since.After(tx.Now) {
		since = tx.Now.AddDate(0, 0, -1)
	}
	b, err := a.compose(tx, p.state, since)
	if worthSending(b) {
		d.parcels = append(d.parcels, parcel{Message: messageOf(b, "daily brief")})
	} else {
		ledger.Briefed, d.changed = tx.Now, true
	}
	return err
}
