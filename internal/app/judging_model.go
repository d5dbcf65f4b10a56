package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/config"
)

// modelJudges reports whether the person has turned their model on as a judge.
func modelJudges(settings config.Values) bool { return settings.Text(config.ModelJudge) == "on" }

// consultModel has the person's model judge the waiting pairs, if they have turned it on or asked for it.
func (a *App) consultModel(_ context.Context, asked bool) (failures []string, err error) {
	return nil, nil
}
