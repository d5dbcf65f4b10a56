package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A product is the command line, with a scratch home, a set clock and the caller's model cache.
// After its first error it runs nothing more, so a replay checks once, at its end.
type product struct {
	binary, home string
	env          []string
	distils      bool
	bare         bool // it holds assumptions
	day          time.Time

	cpu  time.Duration
	peak int64
	err  error
}

func newProduct(binary, home string, distils bool) (*product, error) {
	callersHome, err := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(callersHome, ".cache"))
	p := &product{binary: binary, home: home, distils: distils}
	p.env = append([]string{"HF_HOME=" + filepath.Join(cache, "huggingface")}, os.Environ()...)
	p.env = append(p.env, "XDG_CACHE_HOME="+cache, "TZ=UTC", "HOME="+home, "MINDFUL_HARNESS_STATE="+filepath.Join(home, "mind.db"))
	if !distils {
		p.env = append(p.env, "CLAUDE_BINARY=/bin/false")
	}
	return p, err
}

// try runs a command that may fail, and returns its JSON.
func (p *product) try(ctx context.Context, args ...string) (reply map[string]any, failure error) {
	if p.err != nil {
		return nil, nil //nolint:nilerr // p.err is reported when the replay ends
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.binary, append(args, "--json")...)
	cmd.Env = append(slices.Clone(p.env), "MINDFUL_HARNESS_NOW="+p.day.Format(time.RFC3339))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		failure = fmt.Errorf("%s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	if cmd.ProcessState != nil {
		cost := measure.Ended(cmd, 0)
		p.cpu, p.peak = p.cpu+cost.CPU, max(p.peak, cost.Peak)
	}
	if stdout.Len() > 0 {
		p.err = json.Unmarshal(stdout.Bytes(), &reply)
	}
	return reply, failure
}

func (p *product) ask(ctx context.Context, args ...string) map[string]any {
	reply, failure := p.try(ctx, args...)
	p.err = cmp.Or(failure, p.err)
	return reply
}

func (p *product) hold(ctx context.Context, e labelledEntry) {
	args, alternative := []string{"believe", e.Key, e.Value}, "--alt"
	if e.Kind == "decision" {
		args = []string{"decide", e.Key, e.Value, "--revise-if", cmp.Or(e.ReviseIf, "circumstances change"), "--next", "carry on"}
		alternative = "--over"
	}
	if p.bare {
		args, e.Alternatives = []string{"assume", e.Key, e.Value}, nil
	}
	for _, text := range e.Alternatives {
		args = append(args, alternative, text)
	}
	p.ask(ctx, args...)
}

// read ingests mail. A message that cannot be read, or a model that fails, shows in the figures and ends nothing.
func (p *product) read(ctx context.Context, mbox []byte) {
	path := filepath.Join(p.home, "week.mbox")
	p.err = cmp.Or(p.err, os.WriteFile(path, mbox, 0o600))
	commands := [][]string{{"ingest", path}}
	if p.distils {
		commands = append(commands, []string{"distill"})
	}
	for _, args := range commands {
		if _, failure := p.try(ctx, args...); failure != nil {
			fmt.Fprintf(os.Stderr, "%s: %.300s\n", p.day.Format(time.DateOnly), failure)
		}
	}
}

type quotes map[citation]string

// quotesIn returns every quote of a message for an entry, anywhere in a command's JSON.
func quotesIn(node any) quotes {
	found := quotes{}
	switch node := node.(type) {
	case map[string]any:
		key, hasKey := node["key"].(string)
		message, hasMessage := node["external_id"].(string)
		if quote, hasQuote := node["quote"].(string); hasKey && hasMessage && hasQuote {
			return quotes{{key, message}: oneLine(quote)}
		}
		for _, child := range node {
			maps.Copy(found, quotesIn(child))
		}
	case []any:
		for _, child := range node {
			maps.Copy(found, quotesIn(child))
		}
	}
	return found
}

func (q quotes) has(c citation) bool {
	_, has := q[c]
	return has
}
