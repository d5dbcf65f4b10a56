package app

import (
	"context"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// keepModelsFor is how long a process that lives on keeps the models in memory after their last use.
const keepModelsFor = 30 * time.Second

// processModels are shared by every Mind that the process opens, since a set takes over a gigabyte.
var processModels = localModels{bySet: map[string]*localJudge{}}

// localModels are the sets that have been used. Nil stands for a caller that wants none.
type localModels struct {
	mu    sync.Mutex
	bySet map[string]*localJudge
}

// chosenIn returns the models that the settings name, or nil if those are off or not downloaded. It loads nothing.
func (l *localModels) chosenIn(settings config.Values) (*localJudge, error) {
	if l == nil {
		return nil, nil
	}
	set, on, err := meaningSetIn(settings)
	if !on || !set.Installed() {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bySet[set.Name] == nil {
		models := meaning.Open(set)
		l.bySet[set.Name] = &localJudge{set: set, models: models, release: time.AfterFunc(keepModelsFor, models.Release)}
	}
	return l.bySet[set.Name], nil
}

// A localJudge is one set of models, which leave memory when they are idle.
type localJudge struct {
	set     meaning.Set
	models  *meaning.Models
	release *time.Timer
}

func (j *localJudge) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	defer j.inUse()()
	return j.models.Embed(ctx, texts)
}

func (j *localJudge) Entail(ctx context.Context, pairs []meaning.Pair) ([]meaning.Odds, error) {
	defer j.inUse()()
	return j.models.Entail(ctx, pairs)
}

func (j *localJudge) inUse() (done func()) {
	j.release.Stop()
	return func() { j.release.Reset(keepModelsFor) }
}

// hasJudge reports whether this process would judge the Mind.
func (a *App) hasJudge(settings config.Values) bool {
	local, _ := a.local.chosenIn(settings) // a mistyped setting is reported by the commands that judge
	return local != nil || modelJudges(settings)
}

// embedQuery returns the vector of a text and the name of its embedder, or nil if the local models cannot give one.
// A search does without, and `doctor` and the commands that judge say why.
func (a *App) embedQuery(ctx context.Context, text string) (vector []float32, embedder string) {
	settings, err := a.settings(ctx)
	if err != nil {
		return nil, ""
	}
	local, _ := a.local.chosenIn(settings)
	if local == nil {
		return nil, ""
	}
	vectors, err := local.Embed(ctx, []string{text})
	if err != nil {
		return nil, ""
	}
	return vectors[0], local.set.EmbedderName()
}
