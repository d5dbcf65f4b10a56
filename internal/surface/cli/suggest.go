package cli

import (
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/suggest"
)

// An offer is what a model suggests for one flag.
type offer struct {
	flag, label   string
	held, offered []string
	field         *[]string
}

func offersFor(h *app.Holding, c mind.Content, s suggest.Suggestion) []offer {
	alternatives := offer{"alt", "Could also be", c.Alternatives, s.Alternatives, &h.Draft.Alternatives}
	if h.Kind == mind.Decision {
		alternatives.flag, alternatives.label = "over", "Passed over"
	}
	return []offer{
		alternatives,
		{"cue", "Also look for", c.Cues, s.Cues, &h.Draft.Cues},
		{"if-mentions", "Trip on", c.IfMentions, s.IfMentions, &h.Draft.IfMentions},
		{"if-number", "Trip when", c.IfNumber, s.IfNumber, &h.Draft.IfNumber},
		{"revise-if", "Revise if", c.ReviseIf, s.ReviseIf, &h.Draft.ReviseIf},
	}
}

// holdSuggested holds an entry with the suggestions that a person takes. With
// nobody to ask, it holds only what was typed, and prints the rest as a command.
func (c *cli) holdSuggested(ctx context.Context, a *app.App, verb string, h app.Holding, model string) error {
	s, content, err := a.Suggest(ctx, h, model)
	if err != nil && content.Value != "" && ctx.Err() == nil {
		c.warn("no suggestions: " + err.Error())
		return c.holdAndPrint(ctx, a, h) // what was typed is not lost
	}
	if err != nil {
		return err
	}
	offers := offersFor(&h, content, s)
	if c.interactive() {
		c.tell("The model reads it as: " + s.Framework)
		for _, o := range offers {
			for _, text := range o.offered {
				if c.confirm(o.label + ": " + display.Line(text) + "?") {
					o.held = append(slices.Clone(o.held), text)
					*o.field = o.held
				}
			}
		}
		return c.holdAndPrint(ctx, a, h)
	}
	changed, err := a.Hold(ctx, h)
	if err != nil && fault.MissingFrom(err) == nil {
		return err
	}
	held := err == nil
	command := suggestedCommand(verb, h.Key, content.Value, offers)
	return c.result(map[string]any{"key": h.Key, "stored": held, "suggestion": s, "command": command}, func(p *page) {
		if held {
			p.held(changed, a.Now())
			p.gap()
		}
		p.line("A model suggests, reading it as: %s", s.Framework)
		p.detail("Which leaves out:", s.BlindSpots...)
		for _, o := range offers {
			p.detail(o.label+":", o.offered...)
		}
		if !held {
			p.line("Nothing is stored yet, since the entry is not complete without them; repeat your other flags too.")
		}
		p.line("To accept them, edit and run:")
		p.next(command)
	})
}

func suggestedCommand(verb, key, value string, offers []offer) string {
	var flags string
	for _, o := range offers {
		if len(o.offered) > 0 {
			for _, text := range slices.Concat(o.held, o.offered) {
				flags += " --" + o.flag + "=" + display.ShellWord(text)
			}
		}
	}
	return display.Command(verb+flags, key, value)
}
