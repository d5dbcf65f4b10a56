// Command eval measures recall and related evidence on labelled sets, through
// the real app, beside plain FTS5 BM25 from the same run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// An evaluation is one run's settings.
type evaluation struct {
	out         io.Writer
	scratch     string
	state       string // a PostgreSQL address, or empty for files in scratch
	mail        string // a pattern
	keepSpeaker bool
	meaning     bool
	claims      int
	model       string
	pairs       int
	maxCost     float64
}

// modes are the things that can be measured. Each prints one table.
func (e *evaluation) modes() map[string]func(context.Context, []set) error {
	return map[string]func(context.Context, []set) error{"recall": e.recall, "related": e.related, "stance": e.stance}
}

func main() {
	e := &evaluation{out: os.Stdout}
	data := flag.String("data", "../shared/data", "a `folder` with items.jsonl and queries.jsonl, or with such folders below it")
	modes := flag.String("mode", "recall,related", "what to measure: recall, related, or stance, which calls a model; or noticing alone")
	flag.StringVar(&e.state, "state", "", "the `address` of a spare PostgreSQL database, to measure recall and related on that; each group adds a Mind to it")
	flag.StringVar(&e.mail, "mail", "", "a `pattern` for mail that has nothing to do with the claims (default DATA/mail/r-*.mbox)")
	flag.BoolVar(&e.keepSpeaker, "keep-speaker", true, `leave "Speaker: " in the text of a turn`)
	flag.BoolVar(&e.meaning, "meaning", false, "use the local models for recall and related")
	flag.IntVar(&e.claims, "claims", 0, "for related, hold only this `many` claims of each set, of those that a passage refutes")
	flag.StringVar(&e.model, "model", "", "the `model` for stance, if not the ingestion model")
	flag.IntVar(&e.pairs, "pairs", 20, "pairs of each label from each set, for stance")
	flag.Float64Var(&e.maxCost, "max-cost", 5, "the most `dollars` that stance may spend")
	noticing := noticingFlags(os.Stdout)
	flag.Parse()
	if e.mail == "" {
		e.mail = filepath.Join(*data, "mail", "r-*.mbox")
	}
	var err error
	if *modes == "noticing" {
		err = noticing.run(context.Background(), *data)
	} else {
		err = e.run(context.Background(), *data, strings.Split(*modes, ","))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (e *evaluation) run(ctx context.Context, data string, modes []string) error {
	if e.state != "" && !app.IsPostgres(e.state) {
		return errors.New("-state takes an address that starts with postgres://")
	}
	sets, err := findSets(data)
	if err != nil {
		return err
	}
	if e.scratch, err = os.MkdirTemp("", "eval"); err != nil {
		return err
	}
	defer os.RemoveAll(e.scratch)
	for _, name := range modes {
		mode, ok := e.modes()[name]
		if !ok {
			return fmt.Errorf("there is no mode %q; use recall, related or stance", name)
		}
		if err := mode(ctx, sets); err != nil {
			return err
		}
	}
	return nil
}
