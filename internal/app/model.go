package app

import (
	"cmp"
	"context"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// model returns the configured model, which records each call and keeps to the
// daily caps. It picks the model's name by each request's role, unless name is given.
func (a *App) model(ctx context.Context, name string) (llm.Model, error) {
	settings, err := a.settings(ctx)
	if err != nil {
		return nil, err
	}
	m := &metered{app: a, settings: settings, name: name}
	if a.given == nil {
		if m.provider, err = providerFor(settings); err != nil {
			return nil, jobs.Halt{Cause: err}
		}
	}
	return m, nil
}

// providerFor checks that calls could be made, and makes none.
func providerFor(settings config.Values) (c llm.Config, err error) {
	if err := config.CheckEnvironment(); err != nil {
		return c, err
	}
	c, err = llm.FromEnvironment(llm.Config{
		Provider: settings.Text(config.Provider), BaseURL: settings.Text(config.BaseURL), Model: modelFor(settings, llm.Distiller),
		InputPrice: settings.Float(config.InputPrice), OutputPrice: settings.Float(config.OutputPrice),
	})
	if err == nil {
		_, err = llm.New(c)
	}
	return c, err
}

func modelFor(settings config.Values, role llm.Role) string {
	switch role {
	case llm.Worker, llm.Advocate, llm.Questioner:
		return settings.Text(config.HandsModel)
	case llm.Verifier:
		return cmp.Or(settings.Text(config.VerifierModel), settings.Text(config.IngestionModel))
	default:
		return settings.Text(config.IngestionModel)
	}
}

// WithModel returns a view that calls m in place of the configured provider.
func (a *App) WithModel(m llm.Model) *App {
	with := *a
	with.given = m
	return &with
}
