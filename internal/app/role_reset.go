package app

import (
	"cmp"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// clear empties the Mind. A holder's reset spares what is the operator's: model settings,
// the calls that count towards the caps, channels, and their sources with their places.
func (a *App) clear(tx *store.Tx) error {
	if a.holder == nil {
		return clearMind(tx)
	}
	settings, settingsErr := tx.Settings()
	channels, channelsErr := channelShelf.All(tx)
	sources, sourcesErr := sourceShelf.All(tx)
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
		cursor, err := cursorShelf.Get(tx, id)
		if err != nil {
			return err
		}
		if restore = append(restore, s.put); cursor != nil {
			restore = append(restore, func(tx *store.Tx) error { return cursorShelf.Put(tx, store.Tag{ID: id}, *cursor) })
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
