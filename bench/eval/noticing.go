package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A noticing run replays labelled mail through the binary, and scores what it noticed.
type noticing struct {
	out      io.Writer
	binary   string
	streams  string
	judge    string
	prompts  string
	oneBatch bool
	bare     bool
	verbose  bool
}

// Who answers when the product calls a model.
const (
	byNobody      = "none"
	byEnvironment = "env"
	byLabels      = "labels"
	byFiles       = "files"
)

func noticingFlags(out io.Writer) *noticing {
	n := &noticing{out: out}
	flag.StringVar(&n.binary, "binary", "", "the `program` that noticing drives (default: one built now)")
	flag.StringVar(&n.streams, "streams", "*", "`patterns`, with commas between, for the folders in DATA/noticing to replay")
	flag.StringVar(&n.judge, "judge", byNobody, "`who` answers distill for noticing: none, env (the configured model), labels (a script that knows them) or files")
	flag.StringVar(&n.prompts, "prompts", "", "for -judge files, the `folder` where each NAME.txt is written and its answer NAME.json is looked for")
	flag.BoolVar(&n.oneBatch, "one-batch", false, "for noticing, hold every entry and then read each stream at once, not by weeks")
	flag.BoolVar(&n.bare, "bare", false, "for noticing, hold each entry as an assumption, with no alternatives or triggers")
	flag.BoolVar(&n.verbose, "verbose", false, "for noticing, print each miss and false alert")
	return n
}

// run prints a line for each stream, and then their total as JSON.
func (n *noticing) run(ctx context.Context, data string) error {
	folders, err := n.folders(data)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "noticing")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if n.binary == "" {
		if n.binary, err = measure.Build(ctx, scratch); err != nil {
			return err
		}
	}
	total := figures{}
	for _, folder := range folders {
		score, err := n.measureStream(ctx, folder, scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		fmt.Fprintln(n.out, score.describe(filepath.Base(folder)))
		total.add(score)
	}
	return json.NewEncoder(n.out).Encode(total)
}

func (n *noticing) folders(data string) (folders []string, err error) {
	for pattern := range strings.SplitSeq(n.streams, ",") {
		found, err := filepath.Glob(filepath.Join(data, "noticing", pattern, "entries.jsonl"))
		if err != nil || found == nil {
			return nil, errors.Join(err, fmt.Errorf("no stream in %s matches %q", filepath.Join(data, "noticing"), pattern))
		}
		for _, path := range found {
			folders = append(folders, filepath.Dir(path))
		}
	}
	return folders, nil
}

func (n *noticing) measureStream(ctx context.Context, folder, scratch string) (figures, error) {
	s, err := loadStream(folder)
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(scratch, "home")
	if err != nil {
		return nil, err
	}
	p, err := newProduct(n.binary, home, n.judge != byNobody)
	if err != nil {
		return nil, err
	}
	answer, err := n.answerer(s)
	if err != nil {
		return nil, err
	}
	model := &standIn{answer: answer}
	if answer != nil {
		defer model.serve(p)()
	}
	r := newReplay(p, s)
	if p.bare = n.bare; n.oneBatch {
		r.inOneBatch(ctx)
	} else {
		r.byWeeks(ctx)
	}
	details := io.Discard
	if n.verbose {
		details = n.out
	}
	score := r.score(ctx, details)
	score.add(model.used())
	return score, errors.Join(p.err, model.err)
}

// answerer returns nil if no stand-in for a model is needed.
func (n *noticing) answerer(s stream) (answerer, error) {
	switch n.judge {
	case byNobody, byEnvironment:
		return nil, nil
	case byLabels:
		return labelsOf(s).answer, nil
	case byFiles:
		if n.prompts == "" {
			return nil, errors.New("-judge files needs -prompts")
		}
		folder := filepath.Join(n.prompts, s.name)
		return promptFolder(folder).answer, os.MkdirAll(folder, 0o700)
	}
	return nil, fmt.Errorf("there is no judge %q; use none, env, labels or files", n.judge)
}
