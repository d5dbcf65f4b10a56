package app

import "context"

// consultModel has the person's model judge the waiting pairs, if they have turned it on.
func (a *App) consultModel(context.Context) (failures []string, err error) { return nil, nil }
