package main

import (
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

// A cache remembers the models' answers, so that fitting again takes seconds.
type cache struct {
	Vectors map[string][]float32
	Odds    map[meaning.Pair]meaning.Odds

	models *meaning.Models
	path   string
}

func openCache(path string, models *meaning.Models) (*cache, error) {
	c := &cache{Vectors: map[string][]float32{}, Odds: map[meaning.Pair]meaning.Odds{}, models: models, path: path}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return c, gob.NewDecoder(file).Decode(c)
}

func (c *cache) save() error {
	file, err := os.Create(c.path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(c), file.Close())
}

func (c *cache) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return recall(ctx, c.Vectors, texts, c.models.Embed)
}

func (c *cache) Entail(ctx context.Context, pairs []meaning.Pair) ([]meaning.Odds, error) {
	return recall(ctx, c.Odds, pairs, c.models.Entail)
}

func recall[Q comparable, A any](ctx context.Context, known map[Q]A, questions []Q, ask func(context.Context, []Q) ([]A, error)) ([]A, error) {
	missing := slices.DeleteFunc(slices.Clone(questions), func(q Q) bool {
		_, has := known[q]
		return has
	})
	answers, err := ask(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, q := range missing {
		known[q] = answers[i]
	}
	answers = make([]A, len(questions))
	for i, q := range questions {
		answers[i] = known[q]
	}
	return answers, nil
}
