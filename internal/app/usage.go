package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// Spending adds up calls.
type Spending struct {
	Calls        int            `json:"calls"`
	InputTokens  int            `json:"input_tokens"`
	OutputTokens int            `json:"output_tokens"`
	CostUSD      float64        `json:"cost_usd"`
	Outcomes     map[string]int `json:"outcomes"`
}

func (s *Spending) add(t store.CallTotal) {
	s.Calls += t.Calls
	s.InputTokens += t.InputTokens
	s.OutputTokens += t.OutputTokens
	s.CostUSD = inDollars(costOf(s.CostUSD) + t.Cost)
	s.Outcomes[t.Outcome] += t.Calls
}

// RoleUsage is what one role took of one model.
type RoleUsage struct {
	Role  string `json:"role"`
	Model string `json:"model"`
	Spending
}

// DayUsage is one local day's calls.
type DayUsage struct {
	Date string `json:"date"`
	Spending
	Roles []RoleUsage `json:"roles"`
}

// Usage is what models have been asked lately, and the caps.
type Usage struct {
	DailyCalls   int        `json:"daily_calls"`
	DailyCostUSD float64    `json:"daily_cost_usd"`
	Today        DayUsage   `json:"today"`
	Earlier      []DayUsage `json:"earlier"` // the days that had calls, newest first
}

// Usage adds up the calls of the last few days, today included.
func (a *App) Usage(ctx context.Context, days int) (Usage, error) {
	if err := a.caller.Needs(SeeSpending); err != nil {
		return Usage{}, err
	}
	if days < 1 || days > 3660 {
		return Usage{}, fault.Invalid(fmt.Sprintf("%d is not a number of days", days), "give a whole number from 1 to 3660")
	}
	return read(ctx, a, func(tx *store.Tx) (Usage, error) {
		settings, err := tx.Settings()
		if err != nil {
			return Usage{}, err
		}
		u := Usage{Earlier: []DayUsage{}}
		u.DailyCalls, u.DailyCostUSD = capsIn(settings)
		u.Today, err = usageOn(tx, 0)
		for ago := 1; ago < days && err == nil; ago++ {
			var day DayUsage
			if day, err = usageOn(tx, ago); day.Calls > 0 {
				u.Earlier = append(u.Earlier, day)
			}
		}
		return u, err
	})
}

func capsIn(settings config.Values) (calls int, dollars float64) {
	return settings.Int(config.DailyCalls), settings.Float(config.DailyCost)
}

func hourOn(now time.Time, daysAgo, hour int) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, hour, 0, 0, 0, now.Location())
}

func usageOn(tx *store.Tx, daysAgo int) (DayUsage, error) {
	totals, err := tx.CallTotals(hourOn(tx.Now, daysAgo, 0), hourOn(tx.Now, daysAgo-1, 0))
	day := DayUsage{Date: hourOn(tx.Now, daysAgo, 12).Format(time.DateOnly), Spending: Spending{Outcomes: map[string]int{}}, Roles: []RoleUsage{}}
	for i, t := range totals {
		if i == 0 || t.Role != totals[i-1].Role || t.Model != totals[i-1].Model {
			day.Roles = append(day.Roles, RoleUsage{Role: t.Role, Model: t.Model, Spending: Spending{Outcomes: map[string]int{}}})
		}
		day.add(t)
		day.Roles[len(day.Roles)-1].add(t)
	}
	return day, err
}

// outcomeUnfinished is that of a call which is running, or whose process was killed.
const outcomeUnfinished = "unfinished"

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
		err := c.CheckPrice()
		if err != nil {
			return llm.Reply{}, jobs.Halt{Cause: err}
		}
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
	call.Model, call.Outcome = u.Model, jobs.OutcomeOf(err)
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
		if _, capped := errors.AsType[jobs.Halt](err); !capped {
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
	return jobs.Halt{Cause: fault.Failed(cause, "wait until tomorrow, or raise it with `config "+key+" N`")}
}
