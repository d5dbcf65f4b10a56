package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// Settings returns the Mind's settings.
func (a *App) Settings(ctx context.Context) (config.Values, error) {
	if err := a.caller.Needs(ReadSettings); err != nil {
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
	if err := a.caller.Needs(ResetMind); err != nil {
		return err
	}
	if err := a.store.Write(ctx, a.now(), a.clear); err != nil {
		return err
	}
	return a.store.Scrub(ctx)
}

// SchemaVersion returns the version of the stores that this build writes.
func SchemaVersion() int { return store.SchemaVersion() }

// clear empties the Mind. A holder's reset spares what is the operator's: model settings,
// the calls that count towards the caps, channels, and their sources with their places.
func (a *App) clear(tx *store.Tx) error {
	if a.caller.IsOperator() {
		return clearMind(tx)
	}
	settings, settingsErr := tx.Settings()
	channels, channelsErr := channelRecords.All(tx)
	sources, sourcesErr := sourceRecords.All(tx)
	if err := cmp.Or(settingsErr, channelsErr, sourcesErr); err != nil {
		return err
	}
	var restore []func(*store.Tx) error
	for key, value := range settings {
		if config.GovernsModels(key) {
			restore = append(restore, func(tx *store.Tx) error { return tx.SetSetting(key, value) })
		}
	}
	for _, c := range channels {
		restore = append(restore, c.put)
	}
	for _, s := range without(sources, func(s storedSource) bool { return s.PublicOnly }) {
		id := strings.ToLower(s.Name)
		cursor, err := cursorRecords.Get(tx, id)
		if err != nil {
			return err
		}
		if restore = append(restore, s.put); cursor != nil {
			restore = append(restore, func(tx *store.Tx) error { return cursorRecords.Put(tx, store.Tag{ID: id}, *cursor) })
		}
	}
	err := clearMind(tx, "calls", "call_tallies")
	for _, put := range restore {
		if err == nil {
			err = put(tx)
		}
	}
	return err
}
