package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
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

// ChosenMeaning is MeaningSet for a command that needs no Mind, and makes none.
// Where none can be read from here, the environment or the default decides.
func ChosenMeaning(ctx context.Context, o Options) (set meaning.Set, on bool, err error) {
	p := &patient{options: o}
	if _, err := checkStatePath(ctx, p); err == nil {
		_, _ = checkSchema(ctx, p) // opens the Mind if it can
	}
	if p.app != nil {
		defer p.app.Close()
	}
	return p.meaningSet(ctx)
}

func (p *patient) meaningSet(ctx context.Context) (set meaning.Set, on bool, err error) {
	if p.app == nil {
		return meaningSetIn(nil)
	}
	return p.app.MeaningSet(ctx)
}
