package app

import "context"

// Path returns the Mind's file.
func (a *App) Path() string {
	if !a.caller.IsOperator() {
		return a.MindName() // where it is kept is the operator's business
	}
	return a.store.Path()
}

// StartDueHands queues, within the budget, a Hand for each thing that calls for one, and says how many.
func (a *App) StartDueHands(ctx context.Context) (int, error) {
	if err := a.caller.Needs(AskModel); err != nil {
		return 0, err
	}
	return write(ctx, a, a.startDueHands)
}
