package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

const (
	entriesEach = 50
	goMod       = "module example\n\ngo 1.22\n"
)

// prepare makes the Mind: the items, and then entries dealt out among the projects.
func (b *bench) prepare(ctx context.Context) error {
	if b.from != "" {
		if err := rig.Copy(b.from, b.state()); err != nil {
			return err
		}
	}
	a, err := app.Open(ctx, app.Options{State: b.state(), Actor: mind.Human})
	if err != nil {
		return err
	}
	defer a.Close()
	if b.from == "" {
		mbox := filepath.Join(b.Dir, "first.mbox")
		if _, err := corpus.WriteFile(mbox, corpus.Mbox, 1, corpus.Size{Messages: b.items}); err != nil {
			return err
		}
		if _, err := a.Ingest(ctx, app.Ingestion{Paths: []string{mbox}}); err != nil {
			return err
		}
	}
	for p := range b.projects {
		if err := os.MkdirAll(filepath.Join(b.project(p), ".git"), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(b.project(p), "go.mod"), []byte(goMod), 0o600); err != nil {
			return err
		}
	}
	for i := range entriesEach * b.projects {
		if _, err := a.Hold(ctx, b.entry(i)); err != nil {
			return err
		}
	}
	note := filepath.Join(b.Dir, "note.md")
	if err := os.WriteFile(note, []byte("We have found a zorblax.\n"), 0o600); err != nil {
		return err
	}
	_, err = a.Ingest(ctx, app.Ingestion{Paths: []string{note}})
	return err
}

// entry makes, of each 50 entries in a project, 5 that watch go.mod, 10 decisions
// that rest on the belief before them, and 2 that an item trips. Their words
// are not in the mail, so that holding them is quick.
func (b *bench) entry(i int) app.Holding {
	project, nth := b.project(i%b.projects), i/b.projects
	h := app.Holding{Kind: mind.Belief, Key: fmt.Sprint("k", i), Draft: mind.Draft{
		Value:        new(fmt.Sprintf("The widget%d outlasts every gizmo%d in the sprocket%d", i, i, i)),
		Alternatives: []string{"flange", "grommet"}, Project: &project,
	}}
	switch {
	case nth%10 == 0:
		h.Draft.Dir, h.Draft.IfLacks = &project, []string{"go.mod:go 1.22"}
	case nth%5 == 1:
		h.Kind, h.Draft.RestsOn = mind.Decision, []string{fmt.Sprint("k", i-b.projects)}
		h.Draft.ReviseIf, h.Draft.Next = []string{"a trunnion"}, new("a gudgeon")
	case nth%25 == 2:
		h.Draft.IfMentions = []string{"zorblax"}
	}
	return h
}
