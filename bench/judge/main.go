// Command judge fits the local judge's weights on labelled mail.
//
// For each stream it also fits weights on the others alone, prints how those do on it, and writes
// an overlay with which `go build -overlay` makes a program that has never seen that stream.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

const weightsFile = "internal/model/localjudge/weights.json"

var thresholds = []float64{0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8}

func main() {
	data := flag.String("data", "../shared/data/noticing", "a `folder` of streams, each with mail.mbox and entries.jsonl")
	out := flag.String("out", filepath.Join(os.TempDir(), "judge"), "a `folder` for the overlays, and the models' remembered answers")
	flag.Parse()
	if err := run(context.Background(), *data, *out); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, data, out string) (err error) {
	set := meaning.English
	labels, _ := filepath.Glob(filepath.Join(data, "*", "entries.jsonl")) // the pattern is sound
	if len(labels) < 2 || !set.Installed() {
		return errors.New("this needs two or more streams in -data, and `mindful-harness meaning fetch`")
	}
	if err := os.MkdirAll(out, 0o700); err != nil {
		return err
	}
	models, err := openCache(filepath.Join(out, set.EmbedderName()+"+"+set.JudgeName()+".gob"), meaning.Open(set))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, models.save()) }()
	var streams []*stream
	for _, path := range labels {
		s, err := readStream(ctx, filepath.Dir(path), models)
		if err != nil {
			return err
		}
		streams = append(streams, s)
	}
	if err := holdOutEach(ctx, streams, models, out); err != nil {
		return err
	}
	w, err := fit(ctx, streams, models)
	if err != nil {
		return err
	}
	return writeJSON(weightsFile, w)
}

func holdOutEach(ctx context.Context, streams []*stream, models *cache, out string) error {
	curve := make([]tally, len(thresholds))
	for i, s := range streams {
		w, err := fit(ctx, slices.Delete(slices.Clone(streams), i, i+1), models)
		if err != nil {
			return err
		}
		read, err := readLikely(ctx, s.pairs, w.Meaning, models)
		if err != nil {
			return err
		}
		t := replay(read, w, localjudge.AlertAt)
		fmt.Printf("%s, held out: %d pairs read in %d messages; %d clear events alerted, %d right and %d false alerts\n",
			s.name, len(read), s.messages, t.alerted, t.rightAlerts, t.falseAlerts)
		if err := models.save(); err != nil {
			return err
		}
		weights := filepath.Join(out, s.name+".weights.json")
		overlay := map[string]any{"Replace": map[string]string{weightsFile: weights}}
		if err := errors.Join(writeJSON(weights, w), writeJSON(filepath.Join(out, s.name+".overlay.json"), overlay)); err != nil {
			return err
		}
		for j, at := range thresholds {
			curve[j].add(replay(read, w, at))
		}
	}
	fmt.Println("\nThreshold  Alerted  Right  False")
	for j, at := range thresholds {
		fmt.Printf("%9.2f  %7d  %5d  %5d\n", at, curve[j].alerted, curve[j].rightAlerts, curve[j].falseAlerts)
	}
	return nil
}

func writeJSON(path string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o600)
}
