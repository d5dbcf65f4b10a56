package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A trial is one command to time, with what it must print. An empty want means silence.
type trial struct {
	name, command, event, prompt, tool, goMod, want string
}

func (b *bench) trials() []trial {
	leaning := fmt.Sprintf("Swap the widget%[1]d for a gizmo%[1]d", 2*b.projects)
	return []trial{
		{name: "version", command: "version", want: "mindful-harness"},
		{name: "SessionStart", command: "hook", event: "SessionStart", want: "IN DOUBT"},
		{name: "UserPromptSubmit, silent", command: "hook", event: "UserPromptSubmit", prompt: "Please fix the failing test in the parser and run the linter"},
		{name: "UserPromptSubmit, leaning", command: "hook", event: "UserPromptSubmit", prompt: leaning, want: "IN DOUBT"},
		{name: "PostToolUse, trips", command: "hook", event: "PostToolUse", tool: "Edit", goMod: "go 1.26\n", want: "Resting on it"},
		{name: "PostToolUse, mends", command: "hook", event: "PostToolUse", tool: "Edit", goMod: goMod},
		{name: "PostToolUse, Bash", command: "hook", event: "PostToolUse", tool: "Bash"},
		{name: "Stop", command: "hook", event: "Stop"},
		{name: "statusline", command: "statusline", want: "doubts"},
	}
}

// compare runs the trials in turn, so that a busy moment slows them alike.
func (b *bench) compare(ctx context.Context, title string) error {
	trials := b.trials()
	costs := make([][]measure.Cost, len(trials))
	for run := range b.runs {
		session := fmt.Sprint(title, run)
		if err := b.converse(session); err != nil {
			return err
		}
		for i, t := range trials {
			cost, err := b.once(ctx, t, session)
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			costs[i] = append(costs[i], cost)
		}
	}
	fmt.Printf("\n| %s | Wall | Ratio | CPU | Ratio | Target |\n|---|--:|--:|--:|--:|---|\n", title)
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	base := measure.Median(costs[0])
	for i, t := range trials {
		cost, verdict := measure.Median(costs[i]), ""
		if t.command == "hook" {
			verdict = b.Verdict(cost.Wall <= mostRatio*base.Wall)
		}
		fmt.Printf("| %s | %.1f | %.2f | %.1f | %.2f | %s |\n",
			t.name, ms(cost.Wall), ms(cost.Wall)/ms(base.Wall), ms(cost.CPU), ms(cost.CPU)/ms(base.CPU), verdict)
	}
	return nil
}

// once checks the answer too, since a hook that gives up is quick.
func (b *bench) once(ctx context.Context, t trial, session string) (cost measure.Cost, err error) {
	file := filepath.Join(b.project(0), "go.mod")
	if t.goMod != "" {
		if err := os.WriteFile(file, []byte(t.goMod), 0o600); err != nil {
			return cost, err
		}
	}
	event, err := json.Marshal(map[string]any{
		"hook_event_name": t.event, "session_id": session, "cwd": b.project(0),
		"prompt": t.prompt, "last_assistant_message": reply(0),
		"tool_name": t.tool, "tool_input": map[string]string{"file_path": file},
	})
	if err != nil {
		return cost, err
	}
	cmd := b.command(ctx, t.command)
	cmd.Stdin = bytes.NewReader(event)
	out, cost, err := measure.Run(cmd)
	if err != nil {
		return cost, err
	}
	if complaint := fmt.Sprint(cmd.Stderr); complaint != "" || !bytes.Contains(out, []byte(t.want)) || (t.want == "") != (len(out) == 0) {
		return cost, fmt.Errorf("want %q, got %q and on stderr %q", t.want, out, complaint)
	}
	return cost, nil
}
