package app

import "context"

// Delivered says what one round of delivery did.
type Delivered struct {
	Sent   int      `json:"sent"`
	Held   int      `json:"held"`
	Errors []string `json:"errors"`
}

// Deliver sends each new alert, and the daily brief if it is due, once to each channel.
func (a *App) Deliver(ctx context.Context) (Delivered, error) { return Delivered{}, nil }
