package app

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// exportMarkdown writes the entries with their history and evidence, for a person to read.
func (a *App) exportMarkdown(tx *store.Tx, w io.Writer) (counts archive.Counts, err error) {
	s, err := a.state(tx)
	if err != nil {
		return counts, err
	}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "# Mind\n")
	for _, kind := range mind.Kinds {
		for i, e := range s.Where(func(e mind.Entry) bool { return e.Kind == kind }) {
			if name := kind.Plural(); i == 0 {
				fmt.Fprintf(out, "\n## %s%s\n", strings.ToUpper(name[:1]), name[1:])
			}
			why, err := a.why(tx, s, e.Key)
			if err != nil {
				return counts, err
			}
			writeMarkdownEntry(out, why)
			counts.Entries++
			counts.Revisions += len(why.Revisions)
			counts.Evidence += len(why.Evidence)
		}
	}
	fmt.Fprintf(out, "\n%s\n", item.Signoff)
	return counts, out.Flush()
}

func writeMarkdownEntry(w io.Writer, e Why) {
	fmt.Fprintf(w, "\n### %s\n\n%s\n\n", display.Markdown(e.Key), display.Markdown(e.Value))
	field := func(name string, texts ...string) {
		if text := display.Markdown(strings.Join(texts, "; ")); text != "" {
			fmt.Fprintf(w, "- **%s:** %s\n", name, text)
		}
	}
	field("Status", strings.ReplaceAll(string(e.Status), "_", " "))
	if e.Held {
		field("Confidence", fmt.Sprintf("%.2f (unexamined)", *e.Confidence))
	} else if e.Confidence != nil {
		field("Confidence", fmt.Sprintf("%.2f", *e.Confidence))
	}
	if e.Outcome != nil {
		field("Came out", fmt.Sprint(*e.Outcome))
	}
	field("Needs repair", e.Repair)
	field("Answer", e.Answer)
	field("Alternatives", e.Alternatives...)
	field("Framing", e.Framing)
	field("Revise if", e.ReviseIf...)
	field("Tripwires", e.Tripwires...)
	field("Next", e.Next)
	field("Cites", e.Cites...)
	field("Rests on", e.RestsOn...)
	field("Connects", e.Connects...)
	field("Enables", e.Enables)
	field("Routed to", e.RoutedTo)
	field("Project", e.Project)
	fmt.Fprint(w, "\nHistory:\n\n")
	for _, r := range e.Revisions {
		step := fmt.Sprintf("%s, %s by %s: %s", r.Time.Format(time.DateOnly), r.Action, r.Origin.Kind.Someone(), r.Value)
		if r.Confidence != nil {
			step += fmt.Sprintf(" (%.2f)", *r.Confidence)
		}
		if r.Action == mind.Answer {
			step += ", with the answer " + r.Answer
		} else if r.Action == mind.Settle && r.Outcome != nil {
			step += fmt.Sprintf(", as %t", *r.Outcome)
		}
		if r.Reason != "" {
			step += ", because " + r.Reason
		}
		fmt.Fprintf(w, "- %s\n", display.Markdown(step))
	}
	for i, ev := range e.Evidence {
		if i == 0 {
			fmt.Fprint(w, "\nEvidence:\n\n")
		}
		fmt.Fprintf(w, "- **%s:** “%s” (%s, %s)\n", ev.Label, display.Markdown(ev.Quote),
			display.Markdown(cmp.Or(ev.Author, ev.Source, ev.Rule)), ev.When().Format(time.DateOnly))
	}
}
