package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/store"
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
	if err := a.needsPerson(Operator, "send notifications"); err != nil {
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
