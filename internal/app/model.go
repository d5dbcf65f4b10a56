package app

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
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
		if m.provider, err = providerFor(ctx, settings); err != nil {
			return nil, jobs.Halt{Cause: err}
		}
	}
	return m, nil
}

// providerFor checks that calls could be made, and makes none.
func providerFor(ctx context.Context, settings config.Values) (c llm.Config, err error) {
	if err := config.CheckEnvironment(); err != nil {
		return c, err
	}
	c, err = llm.FromEnvironment(llm.Config{
		Provider: settings.Text(config.Provider), BaseURL: settings.Text(config.BaseURL), Model: modelFor(settings, llm.Distiller),
		InputPrice: settings.Float(config.InputPrice), OutputPrice: settings.Float(config.OutputPrice),
		Priced: settings[config.InputPrice] != "" && settings[config.OutputPrice] != "",
	})
	if err == nil && c.Key == "" && c.Provider != llm.Claude {
		c.Key, err = modelKey(ctx, settings)
	}
	if err == nil {
		_, err = llm.New(c)
	}
	return c, cmp.Or(err, c.CheckPrice())
}

// KeyringForModel is where `model.key keyring` keeps a provider's key.
func KeyringForModel(settings config.Values) credential.Ref {
	return credential.Ref{Keyring: "model-" + settings.Text(config.Provider)}
}

// modelKeys spares a password manager from being asked for each job.
var modelKeys = sync.OnceValue(func() *expirable.LRU[credential.Ref, string] {
	return expirable.NewLRU[credential.Ref, string](4, nil, 5*time.Minute)
})

// modelKey fetches the key for a process that has none in its environment, such as a service.
func modelKey(ctx context.Context, settings config.Values) (string, error) {
	from := credential.Ref{Command: settings.Text(config.KeyCommand)}
	if from.Command == "" && settings.Text(config.KeyFrom) == config.InKeyring {
		from = KeyringForModel(settings)
	}
	if from == (credential.Ref{}) {
		return "", nil
	}
	if key, known := modelKeys().Get(from); known {
		return key, nil
	}
	key, err := from.Fetch(ctx)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return "", fault.Failed("the model's key cannot be had: "+failure.Cause, "check `config model.key_command`, or run `config model.key keyring` again")
	}
	modelKeys().Add(from, key)
	return key, err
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
