package app

import (
	"context"
	"fmt"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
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
