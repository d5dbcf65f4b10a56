package app

import (
	"context"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// Settings returns the Mind's settings.
func (a *App) Settings(ctx context.Context) (config.Values, error) {
	if err := a.needs(Admin, "read the settings"); err != nil {
		return nil, err
	}
	return a.settings(ctx)
}

func (a *App) settings(ctx context.Context) (config.Values, error) {
	return read(ctx, a, func(tx *store.Tx) (config.Values, error) { return tx.Settings() })
}

// Configure changes one setting.
func (a *App) Configure(ctx context.Context, key, value string) (config.Setting, error) {
	setting, err := config.Values{}.Find(key)
	if err != nil {
		return setting, err
	}
	setting.Value = strings.TrimSpace(value)
	if err := setting.Check(setting.Value); err != nil {
		return setting, err
	}
	if err := a.maySet(key); err != nil {
		return setting, err
	}
	return write(ctx, a, func(tx *store.Tx) (config.Setting, error) {
		if err := tx.SetSetting(key, setting.Value); err != nil {
			return setting, err
		}
		return setting, tx.Resume() // it may be the cap or the provider that the jobs wait for
	})
}

// Reset deletes everything in the Mind, for good.
func (a *App) Reset(ctx context.Context) error {
	if err := a.needsPerson(Admin, "reset the Mind"); err != nil {
		return err
	}
	if err := a.store.Write(ctx, a.now(), a.clear); err != nil {
		return err
	}
	return a.store.Scrub(ctx)
}

// SchemaVersion returns the version of the stores that this build writes.
func SchemaVersion() int { return store.SchemaVersion() }
