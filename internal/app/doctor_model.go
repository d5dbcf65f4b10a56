package app

import (
	"context"
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// checkModel makes no call. Having no model is no fault, since the Mind works without one.
func checkModel(ctx context.Context, p *patient) (d Diagnosis, err error) {
	var settings config.Values
	if p.app != nil {
		if settings, err = p.app.Settings(ctx); err != nil {
			return d, err
		}
	}
	c, err := providerFor(settings)
	if known, ok := errors.AsType[*fault.Error](err); ok && errors.Is(err, llm.ErrUnavailable) {
		return Diagnosis{Verdict: VerdictSkipped, Detail: known.Cause, Remedy: known.Remedy}, nil
	}
	where := c.Provider
	if c.BaseURL != "" && c.Provider != llm.Claude {
		where += " at " + c.BaseURL
	}
	return healthy("%s, with %s for items and %s for the Hands; no call was made", where, c.Model, modelFor(settings, llm.Worker)), err
}
