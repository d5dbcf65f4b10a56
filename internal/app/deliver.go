package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

// sendGrace lets a send finish when the process is asked to stop, so that it need not be repeated.
const sendGrace = 2 * time.Second

// Delivered says what one round of delivery did.
type Delivered struct {
	Sent   int      `json:"sent"` // messages
	Held   int      `json:"held"` // alerts and briefs that wait, counted for each channel
	Errors []string `json:"errors"`
}

// Deliver sends each new alert, and the daily brief if it is due, once to each channel.
// It claims channels in one transaction, sends with none open, and then settles.
// With nothing new it only reads.
func (a *App) Deliver(ctx context.Context) (Delivered, error) {
	result := Delivered{Errors: []string{}}
	if err := a.caller.Needs(ManageChannels); err != nil {
		return result, err
	}
	round, err := read(ctx, a, a.planRound)
	if err == nil && slices.ContainsFunc(round, func(d dispatch) bool { return d.changed }) {
		round, err = write(ctx, a, a.claimRound)
	}
	if err != nil {
		return result, err
	}
	sent, refusals, errs := make([]int, len(round)), make([]error, len(round)), make([]error, len(round))
	var sending sync.WaitGroup
	for i, d := range round {
		if len(d.parcels) > 0 {
			sending.Go(func() {
				sent[i], refusals[i] = d.send(ctx)
				errs[i] = a.settleDispatch(ctx, d, sent[i], refusals[i])
			})
		}
	}
	sending.Wait()
	for i, d := range round {
		result.Sent, result.Held = result.Sent+sent[i], result.Held+d.held
		if refusals[i] != nil {
			result.Errors = append(result.Errors, d.channel.Name+": "+refusals[i].Error())
		}
	}
	return result, errors.Join(errs...)
}

// claimRound plans afresh, since another process may have claimed in the meantime.
func (a *App) claimRound(tx *store.Tx) ([]dispatch, error) {
	round, err := a.planRound(tx)
	for _, d := range round {
		if d.changed && err == nil {
			err = d.channel.put(tx)
		}
	}
	return round, err
}

// send stops at the first failure.
func (d dispatch) send(ctx context.Context) (sent int, err error) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(sendGrace, cancel) })()
	for i, p := range d.parcels {
		if err := d.channel.To.Send(graceful, p.Message); err != nil {
			return i, err
		}
	}
	return len(d.parcels), nil
}

func (a *App) settleDispatch(ctx context.Context, d dispatch, sent int, refusal error) error {
	return a.amendLedger(context.WithoutCancel(ctx), d.channel, func(l *notify.Ledger, now time.Time) {
		for _, p := range d.parcels[:sent] {
			if l.Sent(now, p.tells); p.tells == nil {
				l.Briefed = p.Date
			}
		}
		if refusal != nil && ctx.Err() == nil {
			l.Failed(now, refusal)
		}
		if l.Claimed.Equal(d.channel.Ledger.Claimed) {
			l.Claimed = time.Time{}
		}
	})
}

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
	channels, err := channelRecords.All(tx)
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

const (
	brokenAWhile = time.Hour
	toldInFull   = 3
)

// A notice is an open alert or a broken source, which each channel is told once.
type notice struct {
	id     string
	under  string // the id of the notice whose message names this one
	alert  mind.Alert
	outage *mind.Outage
}

// noticeID is a hash, so that a ledger holds nothing that `forget` must find.
func noticeID(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:10])
}

// alertID changes with each answer to an entry, and not with more evidence.
func alertID(s mind.State, key, restsOn string) string {
	e, _ := s.Entry(key)
	return noticeID(key, e.Born.Seq, e.Seen.Seq, e.Snoozed.Seq, restsOn)
}

// noticesIn returns what is worth telling, most pressing first, and the ids that ledgers must keep.
func noticesIn(s mind.State) (notices []notice, open map[string]bool) {
	open = map[string]bool{}
	for _, alert := range s.Alerts() {
		quiet := alert.Kind == mind.AlertDrift || alert.Kind == mind.AlertCertainty
		if quiet && !alert.CannotTell {
			continue
		}
		n := notice{id: alertID(s, alert.Key, alert.Cause), alert: alert}
		if alert.Kind == mind.AlertDependency && len(alert.Evidence) > 0 {
			n.under = alertID(s, alert.Cause, "")
		}
		if open[n.id] = true; !quiet { // a silence that an unread source hides is the same one when it shows again
			notices = append(notices, n)
		}
	}
	for _, o := range s.Outages() {
		if s.Now.Sub(o.Since) >= brokenAWhile {
			n := notice{id: noticeID(o.Source, o.Since.UnixMicro()), outage: &o}
			notices, open[n.id] = append(notices, n), true
		}
	}
	return notices, open
}

// alertMessage words notices as a brief does, so that it is known for our own if it comes back.
func alertMessage(s mind.State, notices []notice) notify.Message {
	b := brief.Brief{Date: s.Now, Watching: len(notices)}
	var about []string
	for _, n := range notices {
		switch {
		case n.outage != nil:
			b.Broken, about = append(b.Broken, *n.outage), append(about, n.outage.Source)
		case len(b.Needs) < toldInFull:
			b.Needs, about = append(b.Needs, brief.PointOf(s, n.alert)), append(about, n.alert.Key)
		default:
			b.Waiting = append(b.Waiting, n.alert.Key)
		}
	}
	if len(notices) > toldInFull {
		about = append(about[:toldInFull], "…")
	}
	m := messageOf(b, strings.Join(about, ", "))
	m.Urgent = notices[0].alert.Kind == mind.AlertTripped
	return m
}

func messageOf(b brief.Brief, about string) notify.Message {
	headline, body, _ := strings.Cut(b.Text(display.Style{}), "\n")
	return notify.Message{Title: headline + " (" + about + ")", Body: strings.TrimSpace(body), HTML: b.HTML(), Date: b.Date}
}

// worthSending is false on a quiet day. Meetings alone are no news.
func worthSending(b brief.Brief) bool {
	points := len(b.Broken) + len(b.Needs) + len(b.Passages) + len(b.Questions) + len(b.HeldUp)
	for _, m := range b.Meetings {
		points += len(m.Questions)
	}
	return points > 0 || b.Aged != nil || b.Stray != nil
}
