package app

import "context"

func (a *App) distil(ctx context.Context, j job) error { return nil }
