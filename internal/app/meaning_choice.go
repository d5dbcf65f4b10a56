package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/config"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/meaning"
)

// MeaningSet returns the local models that the Mind is set to use, whether or
// not they have been downloaded. on is false if it is set to use none.
func (a *App) MeaningSet(ctx context.Context) (set meaning.Set, on bool, err error) {
	settings, err := a.settings(ctx)
	if err != nil {
		return set, false, err
	}
	return meaningSetIn(settings)
}

func meaningSetIn(settings config.Values) (set meaning.Set, on bool, err error) {
	setting, err := settings.Find(config.Meaning)
	// A mistyped "off" must not pass for the default.
	if given := setting.Override(); err == nil && given != "" {
		if err := setting.Check(given); err != nil {
			return set, false, fault.Invalid(setting.Variable+": "+err.Error(), "")
		}
	}
	set, on = meaning.Named(setting.Value)
	return set, on, err
}
