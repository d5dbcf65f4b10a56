package app

import (
	"context"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// ModelOffer says what a person's own model would add, cost and be sent. Every first run shows it before asking.
const ModelOffer = "Your own model is a far better judge: on test mail it caught nine events in ten, where the local models catch half. " +
	"It would be sent what you hold, and the passages that may bear on it with their senders and subjects; never the whole mailbox. " +
	"Judging 1,000 messages took about 17 calls and 120,000 tokens, which is cents with a small hosted model, and it stops at $2 a day. " +
	"With Ollama it is free, and nothing leaves this machine."

// UseModel has a model judge new passages from now on. It is Claude Code's, or else the one with this name in Ollama.
func (a *App) UseModel(ctx context.Context, ollamaModel string) error {
	settings := [][2]string{{config.Provider, llm.Claude}}
	if ollamaModel != "" {
		settings = [][2]string{{config.IngestionModel, ollamaModel}, {config.HandsModel, ollamaModel}, {config.Provider, llm.OpenAI}, {config.BaseURL, "http://localhost:11434/v1"}}
	}
	for _, setting := range append(settings, [2]string{config.ModelJudge, "on"}) {
		if _, err := a.Configure(ctx, setting[0], setting[1]); err != nil {
			return err
		}
	}
	return nil
}

// ReadRecent adds mail that is on this machine, and reads its last weeks. An archive that has nothing so recent is read whole.
func (a *App) ReadRecent(ctx context.Context, spec source.Spec) (read Synced, err error) {
	for _, spec.Since = range []time.Time{a.Now().AddDate(0, 0, -source.RecentDays), {}} {
		added, err := a.AddSource(ctx, spec, 0)
		if err != nil {
			return read, err
		}
		if read, err = a.SyncSource(ctx, added[0].Name); err != nil || read.Failure != "" || read.Added+read.Updated+read.Known > 0 {
			return read, err
		}
	}
	return read, nil
}
