package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// The outcomes of a call, besides each llm.Kind.
const (
	outcomeOK          = "ok"
	outcomeFailed      = "failed"
	outcomeInterrupted = "interrupted"
	outcomeUnfinished  = "unfinished" // it is running, or its process was killed
)

func costOf(dollars float64) store.Cost {
	if dollars > 0 { // and so not NaN
		return store.Cost(math.Round(min(dollars, 1e6) * 1e6))
	}
	return 0
}

func inDollars(c store.Cost) float64 { return float64(c) / 1e6 }

// A metered model reserves each call against the day's caps, and settles it afterwards.
type metered struct {
	app      *App
	settings config.Values
	provider llm.Config
	name     string
}

func (m *metered) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	c := m.provider
	c.Model = cmp.Or(m.name, modelFor(m.settings, r.Role))
	c.MaxCostUSD = c.MostCost(r)
	model := m.app.given
	if model == nil {
		var err error
		if model, err = llm.New(c); err != nil {
			return llm.Reply{}, err
		}
	}
	call := store.Call{Role: string(r.Role), Model: c.Model, Outcome: outcomeUnfinished, Cost: costOf(c.MaxCostUSD)}
	done, err := m.app.reserveInTurn(ctx, &call)
	if err != nil {
		return llm.Reply{}, err
	}
	defer done()
	reply, err := model.Complete(ctx, r)
	reply.Model = cmp.Or(reply.Model, c.Model)
	settled := m.app.store.Aside(context.WithoutCancel(ctx), m.app.now(), func(tx *store.Tx) error {
		return tx.SettleCall(settle(call, reply.Usage, err))
	})
	return reply, cmp.Or(err, settled)
}

// settle keeps the reservation of a call that may have been charged for and did not say how much.
func settle(call store.Call, u llm.Usage, err error) store.Call {
	call.Model, call.Outcome = u.Model, outcomeOf(err)
	call.InputTokens, call.OutputTokens = max(u.InputTokens, 0), max(u.OutputTokens, 0)
	switch kind := llm.KindOf(err); {
	case kind == llm.Timeout, kind == llm.Flood, kind == "" && err != nil: // we stopped listening
		call.Cost = max(call.Cost, costOf(u.CostUSD))
	default:
		call.Cost = costOf(u.CostUSD)
	}
	return call
}

type callersKey struct{}

// withCallers lets the calls made under ctx wait for each other to settle.
func withCallers(ctx context.Context) context.Context {
	return context.WithValue(ctx, callersKey{}, new(sync.RWMutex))
}

// reserveInTurn tries again by itself if it is refused, since the calls in flight
// usually cost far less than was reserved for them. Call done once it is settled.
func (a *App) reserveInTurn(ctx context.Context, call *store.Call) (done func(), err error) {
	callers, ok := ctx.Value(callersKey{}).(*sync.RWMutex)
	if !ok {
		return func() {}, a.reserve(ctx, call)
	}
	for _, turn := range []sync.Locker{callers.RLocker(), callers} {
		turn.Lock()
		if err = a.reserve(ctx, call); err == nil {
			return turn.Unlock, nil
		}
		turn.Unlock()
		if _, capped := errors.AsType[halt](err); !capped {
			break
		}
	}
	return nil, err
}

func (a *App) reserve(ctx context.Context, call *store.Call) error {
	return a.store.Write(ctx, a.atHome(), func(tx *store.Tx) error {
		settings, err := tx.Settings()
		if err != nil {
			return err
		}
		made, spent, err := tx.Spent(hourOn(tx.Now, 0, 0), hourOn(tx.Now, -1, 0))
		switch calls, dollars := capsIn(settings); {
		case err != nil:
			return err
		case made >= calls:
			return capReached(fmt.Sprintf("the daily cap on model calls (%d) is reached", calls), config.DailyCalls)
		case spent+call.Cost > costOf(dollars):
			return capReached(fmt.Sprintf("the daily cap on cost ($%.2f) leaves no room for the most that the next call could cost", dollars), config.DailyCost)
		}
		return tx.AddCall(call)
	})
}

func capReached(cause, key string) error {
	return halt{fault.Failed(cause, "wait until tomorrow, or raise it with `config "+key+" N`")}
}
