package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

// A site is one Mind with its pages. Changes come through an App of their own,
// as they would from a command, so the pages learn of them only from the store.
type site struct {
	name, from     string
	items, beliefs int

	reader, writer *app.App
	handler        http.Handler
	changes        int
}

func (s *site) open(ctx context.Context, dir string) (err error) {
	o := app.Options{State: filepath.Join(dir, s.name+".db"), Actor: mind.Human}
	if _, missing := os.Stat(o.State); missing != nil && s.from != "" {
		if err := rig.Copy(s.from, o.State); err != nil {
			return err
		}
	}
	if s.writer, err = app.Open(ctx, o); err != nil {
		return err
	}
	if err := s.fill(ctx, filepath.Join(dir, s.name+".mbox")); err != nil {
		return err
	}
	if s.reader, err = app.Open(ctx, o); err != nil {
		return err
	}
	s.handler = gate.As(s.reader, web.New(web.Options{Now: s.reader.Now, Vibe: vibe.Options{Dir: filepath.Join(dir, "vibe")}}))
	status, err := s.writer.Status(ctx)
	fmt.Printf("%s: %d items, %d beliefs, %d alerts, %d passages awaiting\n", s.name, status.Counts["items"], status.Counts["beliefs"], status.Alerts, status.Awaiting)
	return err
}

func (s *site) close() {
	for _, a := range []*app.App{s.reader, s.writer} {
		if a != nil {
			_ = a.Close() // the figures are already out
		}
	}
}

func (s *site) fill(ctx context.Context, mbox string) error {
	status, err := s.writer.Status(ctx)
	if err != nil || status.Counts["beliefs"] == s.beliefs {
		return err
	}
	if status.Counts["items"] < s.items {
		if _, err := corpus.WriteFile(mbox, corpus.Mbox, 1, corpus.Size{Messages: s.items}); err != nil {
			return err
		}
		if _, err := s.writer.Ingest(ctx, app.Ingestion{Paths: []string{mbox}}); err != nil {
			return err
		}
	}
	for i := range s.beliefs {
		if _, err := s.writer.Hold(ctx, belief(i)); err != nil {
			return err
		}
	}
	for i := 1; i < s.beliefs; i += 25 {
		if err := s.read(ctx, fmt.Sprintf("We have found a zorblax%d.\n\nThe widget%d outlasts no gizmo%[2]d in the sprocket%[2]d.", i, i+2)); err != nil {
			return err
		}
	}
	return nil
}

// belief makes, of each 25, one that an item trips, one that rests on that, and one
// with a related passage. Only the first has the mail's words, so that holding them is quick.
func belief(i int) app.Holding {
	h := app.Holding{Kind: mind.Belief, Key: fmt.Sprint("k", i), Draft: mind.Draft{
		Value: new(fmt.Sprintf("The widget%d outlasts gizmo%[1]d in the sprocket%[1]d", i)), Alternatives: []string{"flange", "grommet"},
	}}
	switch {
	case i == 0:
		h.Draft.Value = new("The team meeting")
	case i%25 == 1:
		h.Draft.IfMentions = []string{fmt.Sprint("zorblax", i)}
	case i%25 == 2:
		h.Draft.RestsOn = []string{fmt.Sprint("k", i-1)}
	}
	return h
}

func (s *site) read(ctx context.Context, text string) error {
	_, err := s.writer.IngestText(ctx, "note", strings.NewReader(text))
	return err
}

// ingest reads a new item that trips a belief.
func (s *site) ingest(ctx context.Context) error {
	return s.read(ctx, fmt.Sprintf("Sighting %d was of a zorblax26.", time.Now().UnixNano()))
}

// revise changes the confidence of a belief, taking a different one each time.
func (s *site) revise(ctx context.Context) error {
	s.changes++
	key := fmt.Sprint("k", 25*(s.changes/20%(s.beliefs/25))+5+s.changes%20)
	_, err := s.writer.Hold(ctx, app.Holding{Kind: mind.Belief, Key: key, Draft: mind.Draft{Confidence: new(0.3 + float64(s.changes%499)/1000)}})
	return err
}
