package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/suggest"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Suggest has a model propose what an entry lacks, and stores nothing. It also
// returns the entry as h would leave it, which need not pass the locks yet.
func (a *App) Suggest(ctx context.Context, h Holding, model string) (s suggest.Suggestion, c mind.Content, err error) {
	if err := a.mayAsk(model); err != nil {
		return s, c, err
	}
	c, err = read(ctx, a, func(tx *store.Tx) (c mind.Content, err error) {
		e, err := tx.Entry(h.Key)
		if e != nil && e.Status != mind.Undone {
			c = e.Content
		}
		return secret.MaskAll(h.Draft).Over(c, tx.Now), err
	})
	if err == nil && c.Value == "" {
		err = fault.Invalid("there is nothing to make suggestions for", "give the value as well as the key")
	}
	if err != nil {
		return s, c, err
	}
	m, err := a.model(ctx, model)
	if err != nil {
		return s, c, a.failureTold(err)
	}
	s, err = suggest.For(ctx, m, h.Kind, c)
	return secret.MaskAll(s), c, a.failureTold(err)
}
